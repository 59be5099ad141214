"""Two tabs play random actions on one workspace. Each acts on a page that may be out of date.

The test keeps its own record of what should be on disk, and after every action checks that no
run has changed unless the action named it.
"""

import random
from dataclasses import dataclass, replace

import pytest

from genlab.export.sharing import export_run
from genlab.runs.run import find_runs
from genlab.vocab import VocabOptions
from genlab.workspace.selection import SELECTED
from genlab.workspace.settings import vocab_options
from genlab.workspace.workspace import Workspace
from tests.helpers import STORY
from tests.ui.conftest import train_briefly

ACTIONS = 69
OPTIONS = {"Keep capitals": "keep_case", "Keep paragraphs": "keep_paragraphs"}


@dataclass(frozen=True)
class Expected:
    name: str
    steps: int
    waiting: bool


class Game:
    def __init__(self, new_tab, home, file, rng):
        self.new_tab, self.home, self.file, self.rng = new_tab, home, file, rng
        first = new_tab().upload("tale.txt", STORY[:2_500].encode())
        first.open("train").set("selectbox", "Preset", "tiny")
        self.space = Workspace(home, first.queue)
        self.tabs = [first.open("models"), new_tab().open("models")]
        self.shown = {}  # each tab's run when it was last drawn
        self.runs, self.deleted, self.options = {}, {}, VocabOptions()

    def on_disk(self):
        waiting = self.space.queue.waiting()
        return {
            run: Expected(
                run.info().name, run.checkpoint().steps if run.checkpoint() else 0, run in waiting
            )
            for run in find_runs(self.home)
        }

    def play(self, action):
        """Returns whether the tab's page offered the action."""
        tab = self.rng.choice(self.tabs)
        chosen = self.space.choices.get(SELECTED)
        if getattr(self, action)(tab, self.shown.get(tab)) is False:
            return False
        assert self.on_disk() == self.runs, action
        assert vocab_options(self.space.choices) == self.options, action
        assert len({each.name for each in self.runs.values()}) == len(self.runs)
        assert {each.name for each in self.space.trash.contents()} == set(self.deleted.values())
        if action in ("finish", "stop", "rename", "option", "reload"):
            assert self.space.choices.get(SELECTED) == chosen, action
        if tab in self.tabs:
            self.note(tab)
        return True

    def note(self, tab):
        by_name = {each.name: run for run, each in self.runs.items()}
        self.shown[tab] = by_name.get(tab.selected("Run"))

    def offers(self, tab, *labels):
        return next((each for each in tab.at.button if each.label.startswith(labels)), None)

    def press(self, tab, run, *labels):
        """Returns False if there is no such button, and None if its run has gone."""
        if not (button := self.offers(tab, *labels)):
            return False
        button.click()
        tab.settle()
        if run not in self.runs:
            assert "has been deleted" in tab.says
            return None
        return True

    def expect_new(self, steps, waiting):
        [new] = self.on_disk().keys() - self.runs.keys()
        self.runs[new] = Expected(new.info().name, steps, waiting)

    # The actions

    def train(self, tab, run):
        tab.open("train").set("number_input", "Seed", self.rng.randrange(10**6))
        tab.press("Train").press("Train").open("models")
        self.expect_new(steps=0, waiting=True)

    def finish(self, tab, run):
        self.space.queue.serve(train_briefly)
        for each, expected in self.runs.items():
            if expected.waiting:
                self.runs[each] = replace(expected, steps=expected.steps + 5, waiting=False)
        tab.settle()

    def pick(self, tab, run):
        names = [name for name in tab.widget("selectbox", "Run").options if "Demo" not in name]
        return bool(names) and tab.select("Run", self.rng.choice(names))

    def stop(self, tab, run):
        if pressed := self.press(tab, run, "Cancel"):
            self.runs[run] = replace(self.runs[run], waiting=False)
        return pressed

    def resume(self, tab, run):
        if pressed := self.press(tab, run, "Continue training"):
            self.runs[run] = replace(self.runs[run], waiting=True)
        return pressed

    def rename(self, tab, run):
        if not self.offers(tab, "Save the name"):
            return False
        name = self.rng.choice(["X", "X (2)", "Y"])
        tab.widget("text_input", "New name").set_value(name)
        is_free = all(each.name != name for each in self.runs.values())
        if self.press(tab, run, "Save the name") and is_free:
            self.runs[run] = replace(self.runs[run], name=name)
        return True

    def delete(self, tab, run):
        if pressed := self.press(tab, run, "Delete it"):
            expected = replace(self.runs.pop(run), waiting=False)
            self.deleted[run, expected] = expected.name
        return pressed

    def undo(self, tab, run):
        if not self.offers(tab.settle(), "Undo"):
            return False
        (run, expected), _ = self.deleted.popitem()
        tab.press("Undo")
        if any(each.name == expected.name for each in self.runs.values()):
            assert run.info().name.startswith(f"{expected.name} (")
            expected = replace(expected, name=run.info().name)
        self.runs[run] = expected
        return True

    def upload(self, tab, run):
        tab.upload("model.genlab", self.file)
        self.expect_new(steps=120, waiting=False)

    def option(self, tab, run):
        """The other tab sets the size while this one still shows the old size."""
        other = self.tabs[self.tabs[0] is tab]
        label, size = self.rng.choice(list(OPTIONS)), self.rng.randrange(20, 60)
        value = not tab.open("vocabulary").widget("toggle", label).value
        self.note(other.open("vocabulary").set("number_input", "Exact size", size).open("models"))
        tab.set("toggle", label, value).open("models")
        self.options = replace(self.options, size=size, **{OPTIONS[label]: value})

    def reload(self, tab, run):
        before = tab.settle().selected("Run")
        self.tabs[self.tabs.index(tab)] = fresh = self.new_tab().open("models")
        assert fresh.selected("Run") == before
        self.note(fresh)


@pytest.mark.parametrize("seed", [0, 1])
def test_no_run_changes_unless_it_was_named(new_tab, home, trained, seed):
    rng = random.Random(seed)
    game = Game(new_tab, home, export_run(trained, with_text=True), rng)
    weights = {"train": 2, "finish": 1, "upload": 1, "option": 1, "reload": 1, "undo": 1}
    weights |= {"pick": 3, "stop": 4, "resume": 3, "rename": 3, "delete": 3}
    actions = rng.sample(list(weights), counts=[3 * n for n in weights.values()], k=ACTIONS)
    # Chance may never offer a way to stop or to undo, so the game ends by making sure of them.
    actions += ["train", *["pick", "stop", "delete", "undo"] * 4]
    played = {action for action in actions if game.play(action)}
    assert played == set(weights)


@pytest.mark.parametrize(
    ("page", "label"),
    [("text", "Train on"), ("train", "Train"), ("compare", "Train them all")],
)
def test_a_button_that_was_shown_for_another_book_starts_nothing(new_tab, home, page, label):
    stale = new_tab().upload("tale.txt", STORY[:2_500].encode()).open(page)
    if page == "compare":
        stale.press("New experiment")
    new_tab().upload("tale.txt", STORY[2_500:5_000].encode())
    assert "The book has changed meanwhile" in stale.press(label).says
    assert not find_runs(home)
