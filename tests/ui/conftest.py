import json

import pytest
from streamlit.testing.v1 import AppTest

from genlab.folders import APP
from genlab.hosting.queue import JobQueue
from genlab.kinds import make_dataset
from genlab.runs.recording import train_run
from genlab.training.config import Budget


class App:
    """AppTest, with widgets found by their labels. Training happens when a test says so."""

    def __init__(self, home):
        self.at, self.line = AppTest.from_file(APP, default_timeout=120).run(), JobQueue(home)

    def open(self, page):
        self.at.switch_page(f"genlab/ui/screens/{page}.py")
        return self.settle()

    def settle(self):
        assert not self.at.run().exception
        return self

    def widget(self, kind, label):
        return next(each for each in getattr(self.at, kind) if each.label.startswith(label))

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.settle()

    def press(self, label):
        self.widget("button", label).click()
        return self.settle()

    def upload(self, name, data):
        self.at.file_uploader[0].clear().upload(name, data)
        return self.settle()

    def tab(self, key, title):
        self.at.session_state[key] = title
        return self.settle()

    def metric(self, label):
        return self.widget("metric", label).value

    def view(self, key):
        [view] = [v for v in self.at.get("bidi_component") if v.proto.id.endswith(key)]
        return json.loads(view.proto.json)

    def train(self):
        self.line.serve(lambda run: train_run(run, make_dataset, Budget(steps=5, device="cpu")))
        return self.settle()

    @property
    def errors(self):
        return " ".join(error.value for error in self.at.error)


@pytest.fixture
def app(home, monkeypatch):
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    return App(home)


@pytest.fixture
def story(app):
    return app.press("Use the bundled story")
