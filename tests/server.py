"""The real app on loopback, and a visitor who talks to it as a browser does."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

GENLAB_APP = (sys.executable, "-m", "genlab", "app", "--no-browser", "--port")


@contextmanager
def serving(home, *options, command=GENLAB_APP, cwd=None, **environment):
    """Yields the address and the process. Its workers are ended with it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {"GENLAB_HOME": str(home)} | environment
    arguments = [*map(str, command), str(port), *options]
    process = psutil.Popen(arguments, env=environment, cwd=cwd, stdout=subprocess.DEVNULL)
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(600):
            with suppress(requests.ConnectionError):
                if requests.get(f"{url}/_stcore/health", timeout=30).ok:
                    break
            time.sleep(0.1)
        yield url, process
    finally:
        with suppress(psutil.NoSuchProcess):
            for started in (*process.children(recursive=True), process):
                with suppress(psutil.NoSuchProcess):
                    started.kill()
        process.wait()


class Visitor:
    def __init__(self, url, token=None, host=None, headers=None):
        self.url, self.token, self.http = url, token or secrets.token_hex(16), requests.Session()
        self.http.get(f"{url}/_stcore/health", timeout=30)
        self.xsrf = self.http.cookies["_streamlit_xsrf"]
        port = int(url.rpartition(":")[2])
        self.socket = connect(
            f"ws://{host or '127.0.0.1'}:{port}/_stcore/stream",
            sock=socket.create_connection(("127.0.0.1", port)),
            subprotocols=["streamlit", self.xsrf],
            additional_headers={
                "Cookie": f"_streamlit_xsrf={self.xsrf}; genlab_visitor={self.token}",
                **(headers or {}),
            },
            max_size=None,
            max_queue=None,
        ).__enter__()
        self.elements, self.states, self.waits = {}, {}, []
        self.page, self.page_hash, self.fragment = "", "", None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def open(self, page):
        self.page, self.page_hash, self.states = page, "", {}
        self.update()

    def update(self, *pressed, fragment=""):
        """Ask for the page again, or for a part of it, and note how long that took."""
        request, began = BackMsg(), time.perf_counter()
        request.rerun_script.page_name, request.rerun_script.fragment_id = self.page, fragment
        request.rerun_script.page_script_hash = self.page_hash  # a part does not go by the name
        request.rerun_script.widget_states.widgets.extend([*self.states.values(), *pressed])
        self.socket.send(request.SerializeToString())
        while True:
            message = self._receive()
            match message.WhichOneof("type"):
                case "new_session":
                    self.session = message.new_session.initialize.session_id
                    if not message.metadata.run.fragment_ids:
                        self.elements, self.fragment = {}, None
                case "navigation":
                    shown = self.page_hash = message.navigation.page_script_hash
                    pages = message.navigation.app_pages
                    self.page = next(p.url_pathname for p in pages if p.page_script_hash == shown)
                case "auto_rerun":
                    self.fragment = message.auto_rerun
                case "delta" if message.delta.HasField("new_element"):
                    self.elements[tuple(message.metadata.delta_path)] = message.delta.new_element
                case "script_finished" if (
                    message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
                ):
                    return self.waits.append(time.perf_counter() - began)

    def find(self, kind, label=""):
        widgets = [getattr(e, kind) for e in self.elements.values() if e.HasField(kind)]
        found = [widget for widget in widgets if not label or widget.label.startswith(label)]
        alerts = [e.alert.body for e in self.elements.values() if e.HasField("alert")]
        assert found, f"no {kind} {label!r} on {self.page!r}, which says {alerts}"
        return found[0]

    def press(self, label):
        self.update(WidgetState(id=self.find("button", label).id, trigger_value=True))

    def fill(self, kind, label, **value):
        widget = self.find(kind, label).id
        self.states[widget] = WidgetState(id=widget, **value)
        self.update()

    def upload(self, name, data):
        request = BackMsg(file_urls_request={"session_id": self.session, "file_names": [name]})
        self.socket.send(request.SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        [place] = message.file_urls_response.file_urls
        self.http.put(
            self.url + place.upload_url,
            files={"file": (name, data)},
            headers={"X-Xsrftoken": self.xsrf},
        ).raise_for_status()
        file = {"name": name, "size": len(data), "file_id": place.file_id, "file_urls": place}
        self.fill("file_uploader", "", file_uploader_state_value={"uploaded_file_info": [file]})

    def follow(self):
        """Refresh the part of the page that asks for it, until none does."""
        while self.fragment:
            time.sleep(self.fragment.interval)
            self.update(fragment=self.fragment.fragment_id)

    def sees(self, text):
        return any(text.encode() in e.SerializeToString() for e in self.elements.values())

    def _receive(self):
        return ForwardMsg.FromString(self.socket.recv(timeout=300))
