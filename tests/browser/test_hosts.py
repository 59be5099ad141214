"""Hosted platforms, with stand-ins on loopback for their proxy and their frame."""

import http.server
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

from tests.browser.driving import upload
from tests.helpers import STORY
from tests.server import serving


@contextmanager
def listening(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def cookie_dropping_proxy(url):
    """As on Streamlit Community Cloud, which forwards only the cookies that it knows."""

    def relay(source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                data = data.replace(b"genlab_visitor=", b"some_other_one=")
                target.sendall(data.replace(b"\r\nHost:", b"\r\nVia: 1.1 proxy\r\nHost:"))
            target.shutdown(socket.SHUT_WR)

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as app:
                threading.Thread(target=relay, args=(app, self.request), daemon=True).start()
                relay(self.request, app)

    return listening(Proxy)


def framing_site(url):
    """As a Hugging Face Space. To a browser, localhost and 127.0.0.1 are different sites."""

    class Site(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{url}" width="1200" height="900"></iframe>'.encode())

    return listening(Site)


def check_an_upload_outlives_a_reload(page, app):
    expect(app.get_by_text("private to this browser")).to_be_visible()
    upload(app, "qzx.txt", STORY[:5_000].encode())
    expect(app.get_by_role("heading", name="qzx")).to_be_visible()
    page.reload()
    expect(app.get_by_role("heading", name="qzx")).to_be_visible()


def test_community_cloud(browser, home, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text("GENLAB_SHARED = true")
    with (
        serving(home, cwd=tmp_path) as (url, _),
        cookie_dropping_proxy(url) as port,
        browser.new_page() as page,
    ):
        page.goto(f"http://127.0.0.1:{port}")
        check_an_upload_outlives_a_reload(page, page)


def test_a_hugging_face_space(browser, home):
    with (
        serving(home, "--shared", SPACE_ID="someone/genlab") as (url, _),
        framing_site(url) as port,
        browser.new_page(viewport={"width": 1300, "height": 1000}) as page,
    ):
        page.goto(f"http://localhost:{port}")
        check_an_upload_outlives_a_reload(page, page.frame_locator("iframe"))
