"""Downloads, from a server on loopback."""

import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from genlab.common import fetching, limits
from genlab.common.errors import GenlabError
from genlab.corpus import catalogue, read_book
from genlab.corpus.catalogue import Listing, download, read_catalogue
from genlab.vocab import gpt2

FERRY = Listing(7, "The Ferry", "A. Writer", "English")
EBOOK = (
    b"*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\r\n\r\nThe water was low.\r\n\r\n"
    b"*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***\r\n"
)


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, body, length = (404, b"", None) if "down" in self.path else self.server.reply
        self.send_response(status)
        if length:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every test gets it, so that none can reach the real site."""
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked, server.reply = [], (200, EBOOK, len(EBOOK))
        monkeypatch.setenv("GENLAB_GUTENBERG_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_bundled_catalogue():
    listings = read_catalogue(Path(__file__).parents[2] / "data" / "catalogue.json")
    assert Listing(84, "Frankenstein", "Mary Shelley", "English") in listings
    assert len({listing.number for listing in listings}) == len(listings)


def test_a_book_is_downloaded_once(server, tmp_path):
    file = download(FERRY, tmp_path / "cache")
    assert download(FERRY, tmp_path / "cache") == file == ("The Ferry.txt", EBOOK)
    assert server.asked == ["/cache/epub/7/pg7.txt"]
    book = read_book([file])
    assert (book.name, book.text) == ("The Ferry", "The water was low.")


@pytest.mark.parametrize(("mirror", "asked"), [("up", ["up"]), ("down", ["down", "main"])])
def test_the_main_site_is_asked_only_after_the_mirror(server, monkeypatch, tmp_path, mirror, asked):
    local = os.environ["GENLAB_GUTENBERG_URL"]
    monkeypatch.setattr(catalogue, "MIRROR_URL", local + mirror)
    monkeypatch.setattr(catalogue, "DEFAULT_URL", local + "main")
    monkeypatch.delenv("GENLAB_GUTENBERG_URL")
    assert download(FERRY, tmp_path)[1] == EBOOK
    assert server.asked == [f"/{site}/cache/epub/7/pg7.txt" for site in asked]


def test_a_cache_that_cannot_be_written_does_not_lose_the_book(tmp_path):
    (tmp_path / "a file").touch()
    assert download(FERRY, tmp_path / "a file")[1] == EBOOK


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_offline_points_to_the_bundled_story(monkeypatch, tmp_path, listening):
    monkeypatch.setattr(fetching, "SILENCE_SECONDS", 0.1)
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        if listening:
            dead_end.listen()
        monkeypatch.setenv("GENLAB_GUTENBERG_URL", f"http://127.0.0.1:{dead_end.getsockname()[1]}")
        with pytest.raises(GenlabError, match=r"download The Ferry: .*offline.*bundled story"):
            download(FERRY, tmp_path)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, b"", None), "error 404"),
        ((403, b"", None), "refused"),
        ((200, EBOOK[:70], len(EBOOK)), "cut short"),
        ((200, EBOOK[:70], None), "not the whole book"),
        ((200, b"<html>Sign in to the Wi-Fi</html>", None), "not the whole book"),
    ],
)
def test_a_failed_download_is_named_and_not_cached(server, tmp_path, reply, cause):
    server.reply = reply
    with pytest.raises(GenlabError, match=cause):
        download(FERRY, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [(limits, "TEXT_BYTES", "over the limit"), (fetching, "DOWNLOAD_SECONDS", "too slow")],
)
def test_a_download_stops_at_its_limits(monkeypatch, tmp_path, module, limit, cause):
    monkeypatch.setattr(module, limit, -1)
    with pytest.raises(GenlabError, match=cause):
        download(FERRY, tmp_path)


def test_the_base_address_must_be_a_web_address(monkeypatch, tmp_path):
    monkeypatch.setenv("GENLAB_GUTENBERG_URL", tmp_path.as_uri())
    with pytest.raises(GenlabError, match="must start with http"):
        download(FERRY, tmp_path)


def test_a_failed_handshake_is_not_called_offline(server, monkeypatch, tmp_path):
    plain = os.environ["GENLAB_GUTENBERG_URL"]
    monkeypatch.setenv("GENLAB_GUTENBERG_URL", plain.replace("http:", "https:"))
    with pytest.raises(GenlabError, match="not one that this computer trusts"):
        download(FERRY, tmp_path)


@pytest.fixture
def stand_in_hub(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", os.environ["GENLAB_GUTENBERG_URL"].rstrip("/"))
    monkeypatch.setattr(gpt2, "KEPT", tmp_path / "tokenizer.json")
    return gpt2.gpt2_tokenizer.__wrapped__


@pytest.mark.parametrize(
    ("reply", "cause"),
    [((503, b"", None), "error 503"), ((200, b"<html>", None), "not a tokenizer")],
)
def test_a_failed_fetch_of_gpt2_is_tried_once(stand_in_hub, server, reply, cause):
    server.reply = reply
    with pytest.raises(GenlabError, match=cause):
        stand_in_hub()
    assert (len(server.asked), gpt2.KEPT.exists()) == (1, False)


def test_a_fetch_gives_up_while_the_connection_still_hangs(stand_in_hub, monkeypatch, tmp_path):
    released = threading.Event()
    monkeypatch.setattr(fetching, "SILENCE_SECONDS", 0.05)
    monkeypatch.setattr(fetching, "urlopen", lambda *_, **__: released.wait())
    for hanging in (stand_in_hub, lambda: download(FERRY, tmp_path)):
        with pytest.raises(GenlabError, match="offline"):
            hanging()
    released.set()
