import json

import pytest
import torch

import genlab
from genlab.common.folders import DEMOS
from genlab.export.notebook import notebook, snippet
from genlab.export.sharing import export_run
from genlab.runs.run import Run
from tests.exported import random_run
from tests.helpers import STORY

BOOK = "Nell's book.txt"
SMALL = {"steps": 6, "device": "cpu", "progress": False}
OPTIONS = {
    "words": {"preset": "tiny", "size": 200, "keep_case": True, "marker": "a'\\{{b}}", "seed": 3},
    "textbook": {"preset": "textbook", "layers": 1, "width": 16, "kind": "subword", "size": 300},
    "list": {"preset": "tiny", "list": True, "share": 0.5},
    "head start": {"start": "base", "min_count": 2, "context": 16},
}


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_the_notebook_repeats_the_run(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("genlab.training.device_choice.available_devices", lambda: ["cpu"])
    original = genlab.train(text=STORY[:6_000], out="run", **SMALL, **options)
    run = Run(tmp_path / "run")
    (tmp_path / BOOK).write_text(run.text(), "utf-8")

    names = {}
    for cell in json.loads(notebook(run, BOOK))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["vocabulary"].index_to_token == original.vocabulary.index_to_token
    weights = names["model"].network.state_dict()
    assert all(torch.equal(weights[name], w) for name, w in original.network.state_dict().items())
    assert names["model"].curve[-1]["held_out"] == original.scores["perplexity"]


def test_a_name_cannot_add_code(tmp_path):
    usual = json.loads(notebook(random_run(tmp_path / "a"), "book.txt"))["cells"]
    run = random_run(tmp_path / "b", name="<b>x\n# %%\nimport os")
    cells = json.loads(notebook(run, "book.txt"))["cells"]
    assert cells[1:] == usual[1:]
    assert "<b>" not in cells[0]["source"][0]


@pytest.mark.parametrize("demo", ["word-100", "translation", "music"])
def test_the_snippet_opens_the_download(demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run = Run(DEMOS / demo)
    (tmp_path / "it's.genlab").write_bytes(export_run(run))
    exec(snippet(run, "it's.genlab"), {})
    assert capsys.readouterr().out.strip() or (tmp_path / "tune.mid").read_bytes()[:4] == b"MThd"


def test_the_notebook_keeps_the_boilerplate_that_the_run_kept(tmp_path):
    genlab.train(text=STORY[:2_000], no_clean=True, out=tmp_path / "run", **SMALL)
    assert "no_clean=True" in notebook(Run(tmp_path / "run"), BOOK)


def test_a_demos_notebook_says_how_to_install_and_where_its_book_is():
    contents = notebook(Run(DEMOS / "word-100"), BOOK)
    assert "gutenberg.org/ebooks/1342" in contents
    assert "pip" in contents
