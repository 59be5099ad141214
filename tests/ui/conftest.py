import html
import json
import re
import secrets
from dataclasses import replace

import pytest
from streamlit.dataframe_util import convert_arrow_bytes_to_pandas_df
from streamlit.testing.v1 import AppTest

from genlab.common.folders import APP
from genlab.kinds import make_dataset
from genlab.runs.train import train_run
from genlab.workspace.queue import JobQueue


def train_briefly(run, budget):
    train_run(run, make_dataset, replace(budget, steps=5, device="cpu"))


class App:
    """AppTest, with widgets found by their labels. Training happens when a test says so."""

    def __init__(self, home):
        self.at, self.queue = AppTest.from_file(APP, default_timeout=120).run(), JobQueue(home)
        self.open_tabs = {}

    def open(self, page):
        self.at.switch_page(f"genlab/ui/screens/{page}.py")
        return self.settle()

    def settle(self):
        for key, title in self.open_tabs.items():  # AppTest forgets them
            self.at.session_state[key] = title
        assert not self.at.run().exception
        return self

    def widget(self, kind, label):
        return next(each for each in getattr(self.at, kind) if each.label.startswith(label))

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.settle()

    def select(self, label, shown):
        """Pick from a select box by what it shows."""
        self.widget("selectbox", label).select_index(
            self.widget("selectbox", label).options.index(shown)
        )
        return self.settle()

    def selected(self, label):
        box = self.widget("selectbox", label)
        return box.options[box.index]

    def press(self, label):
        self.widget("button", label).click()
        return self.settle()

    def upload(self, name, data, *more):
        self.at.file_uploader[0].upload(name, data)
        for other in more:
            self.at.file_uploader[0].upload(*other)
        return self.settle()

    def type(self, text, anew=False):
        """Replace the text of the Generate page's editor, or type it after New text."""
        editor = self.view("writing_view")["editor"]
        burst = {"id": secrets.token_hex(8), "keys": 1, "text": text, "after_caret": 0}
        typing = {"draft_id": editor["draft_id"], "base": editor["version_id"], "bursts": [burst]}
        if anew:
            typing |= {"draft_id": secrets.token_hex(8), "base": ["", 0]}
        self.at.session_state["writing_view"] = {"typing": {"id": burst["id"], "typings": [typing]}}
        return self.settle()

    @property
    def text(self):
        return self.view("writing_view")["editor"]["text"]

    def tab(self, key, title):
        self.open_tabs[key] = title
        return self.settle()

    def metric(self, label):
        return self.widget("metric", label).value

    def view(self, key):
        [view] = [v for v in self.at.get("bidi_component") if v.proto.id.endswith(key)]
        return json.loads(view.proto.json)

    def chart(self, number=0):
        """Its rows and its specification."""
        chart = self.at.get("vega_lite_chart")[number].proto
        return convert_arrow_bytes_to_pandas_df(chart.data.data), json.loads(chart.spec)

    @property
    def html(self):
        """The words of the page's own HTML."""
        bodies = [re.sub(r"(?s)<style>.*</style>", "", e.proto.body) for e in self.at.get("html")]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", " ".join(bodies))).split())

    def train(self, briefly=True):
        self.queue.serve(
            train_briefly if briefly else lambda run, budget: train_run(run, make_dataset, budget)
        )
        return self.settle()

    @property
    def errors(self):
        return " ".join(error.value for error in self.at.error)

    @property
    def says(self):
        kinds = ("error", "warning", "info", "success", "toast", "text", "caption", "markdown")
        said = " ".join(each.value for kind in kinds for each in getattr(self.at, kind))
        said += " ".join(each.label for each in self.at.expander)
        return said.replace("\u2060", "").replace("\\", "")


@pytest.fixture
def new_tab(home, monkeypatch):
    """Opens another tab on the same workspace, which is also what a reload does."""
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    monkeypatch.setattr(JobQueue, "warm_up", lambda _: None)
    return lambda: App(home)


@pytest.fixture
def app(new_tab):
    return new_tab()


@pytest.fixture
def story(app):
    return app.press("Use the bundled story")
