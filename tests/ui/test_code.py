import threading
from contextlib import contextmanager

import pytest

from genlab.common.folders import DEMOS, PACKAGE
from genlab.export.sharing import export_run
from genlab.runs.run import Run
from genlab.ui.components.code import snippet


@pytest.mark.parametrize("demo", ["word-100", "translation", "music"])
def test_the_snippet_opens_the_download(demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run = Run(DEMOS / demo)
    (tmp_path / "it's.genlab").write_bytes(export_run(run))
    exec(snippet(run.info().kind, "it's.genlab"), {})
    assert capsys.readouterr().out.strip() or (tmp_path / "tune.mid").read_bytes()[:4] == b"MThd"


def folds(app):
    """Each fold's step, with its shapes and its blocks of code."""
    found = [each for each in [*app.at.expander, *app.at.status] if "The code: " in each.label]
    return {
        fold.label.removeprefix("The code: "): (fold.markdown[0].value, list(fold.code.values))
        for fold in found
    }


@contextmanager
def functions_called():
    """Gathers the qualified names of the functions that run, in any thread."""
    names = set()

    def note(frame, event, _):
        if event == "call":
            names.add(frame.f_code.co_qualname)

    threading.setprofile(note)
    try:
        yield names
    finally:
        threading.setprofile(None)


def test_each_step_shows_short_functions_that_really_ran(app, run):
    app.open("inside").set("text_input", "A sentence", "Nell saw the boat and the sea.")
    shown = {}
    with functions_called() as called:
        for step in app.widget("segmented_control", "Step").options:
            shown |= folds(app.set("segmented_control", "Step", step))
        app.press("Take a step")
    assert "**T** = 8 tokens" in shown["attention"][0]
    check_blocks(shown, {*called, "train"})  # which made the run


def test_the_vocabularys_steps_show_their_code(app):
    app.upload("ferry.txt", b"Then the old ferry came in late. " * 40)
    with functions_called() as called:
        shown = folds(app.open("vocabulary").set("segmented_control", "What is an entry", "char"))
    assert list(shown) == ["splitting", "counting and sorting", "encoding", "decoding"]
    assert "splits into 8 words and marks" in shown["splitting"][0]
    check_blocks(shown, called)


def check_blocks(shown, called):
    for _, blocks in shown.values():
        for block in blocks:
            title, source = block.split("\n", 1)
            name, file = title.removeprefix("# ").split(", in ")
            assert name in called
            assert len(source.splitlines()) <= 32
            assert "".join(source.split()) in "".join(
                (PACKAGE.parent / file).read_text("utf-8").split()
            )
