"""A home folder that genlab 0.1 wrote, with its owner's work and one visitor's."""

import os
import shutil
from pathlib import Path

import pytest

from genlab.kinds import make_dataset
from genlab.runs.run import Run
from genlab.runs.train import train_run
from genlab.workspace.queue import JobQueue

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1" / "workspace"
WRITTEN_AT = b"/genlab-home/"  # a ticket holds its run's full path


@pytest.fixture(autouse=True)
def old_home(home):
    shutil.copytree(FIXTURE, home)
    for ticket in home.glob(".line/*.ticket"):
        folder = home / os.fsdecode(ticket.read_bytes().removeprefix(WRITTEN_AT))
        ticket.write_bytes(os.fsencode(folder))


def test_the_owners_files_and_choices_open(app):
    assert "In use: one.txt In use: two.txt" in app.says
    assert not app.widget("toggle", "Leave out").value
    app.open("vocabulary").set("toggle", "Keep paragraphs", True)
    assert (app.metric("Entries"), app.selected("Hyphens")) == ("50", "drop")
    assert app.widget("toggle", "Keep capitals").value
    assert "mine.tsv: Read" in app.open("translate").tab("translation_tab", "Train your own").says
    app.open("music").tab("music_tab", "Note events")
    assert app.widget("selectbox", "Piece").options == ["tune.mid", "tune.mid (2)"]


def test_a_visitors_text_and_choices_open(app, monkeypatch):
    monkeypatch.setenv("GENLAB_SHARED", "1")
    app.at.session_state["visitor"] = "a" * 32
    assert app.settle().view("ends")["texts"][0]["spans"] == ["<p>The cat saw the dog.</p>"]
    assert app.open("vocabulary").widget("number_input", "Exact size").value == 300
    assert "behind 1 person" in app.open("train").at.get("progress")[0].proto.text


def test_the_waiting_jobs_are_trained_on_their_own_terms(home):
    JobQueue(home).serve(lambda run, budget: train_run(run, make_dataset, budget))
    runs = [Run(path.parent) for path in home.rglob("run.json")]
    steps = {run.info().name: run.checkpoint().steps for run in runs}
    assert steps == {"Mine, 30 words": 3, "Theirs, 20 words": 4}
