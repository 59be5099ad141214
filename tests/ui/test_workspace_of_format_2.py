"""A home folder of format 2: its uploads, choices, trash, sweep and waiting job."""

import json
import shutil
import time
from pathlib import Path

import pytest

from genlab.runs.run import Run

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-2" / "workspace"


@pytest.fixture(autouse=True)
def old_home(home):
    shutil.copytree(FIXTURE, home)
    for path in home.glob(".line/*.ticket"):  # a ticket holds its run's full path
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"folder": str(home / "first")}))
    for path in home.glob(".trash/*/deleted.json"):  # or it would have expired
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"deleted": time.time()}))


def test_the_chosen_encoding_stays_with_its_file(app):
    assert app.selected("Read as") == "Cyrillic (Windows-1251)"
    app.widget("button_group", "What new files do").set_value(True)
    app.settle().upload("more.txt", "Déjà l’été était là, à côté.".encode())
    assert app.view("ends")["texts"][1]["spans"][0].endswith("Déjà l’été était là, à côté.")
    assert app.selected("Read as") == "Cyrillic (Windows-1251)"
    assert app.select("File", "more.txt").selected("Read as") == "Best guess"


def test_the_other_choices_open(app):
    assert app.open("vocabulary").metric("Entries") == "40"
    assert app.widget("toggle", "Keep capitals").value
    app.open("translate").tab("translation_tab", "Train your own")
    assert app.selected("From").startswith("5:")


def test_the_trash_the_waiting_job_and_the_sweep_go_on(app, home):
    app.open("models").press("Undo")
    assert Run(home / "deleted").checkpoint().steps == 2
    label = Run(home / "sweep" / "word-20-seed-0").info().sweep
    app.open("compare").select("Comparison", f"{label} · head start")
    app.press("Finish the sweep")
    assert not app.errors
    app.queue.stop(Run(home / "first"))
    app.train(briefly=False)
    assert Run(home / "sweep" / "word-20-seed-0").checkpoint().steps == 3


def test_the_waiting_job_keeps_its_terms(app, home):
    app.train(briefly=False)
    assert Run(home / "first").checkpoint().steps == 3 + 4
