"""tiny_gpt.py stands alone, and is held to genlab. The notebook is the same file in cells."""

import json
import re
import runpy
import sys
from types import SimpleNamespace

import pytest
import torch
from torch.testing import assert_close

import genlab
from genlab import tiny_gpt
from genlab.export.notebook import BOOK, TINY_GPT, notebook
from genlab.model.config import ModelConfig
from genlab.training.config import PRESETS
from tests.helpers import STORY, book_text, randomised
from tests.test_layout import imports


@pytest.fixture
def small(monkeypatch):
    for name, value in {"LAYERS": 1, "WIDTH": 32, "CONTEXT": 8, "DEVICE": "cpu"}.items():
        monkeypatch.setattr(tiny_gpt, name, value)


def test_it_is_short_and_needs_only_torch():
    assert len(TINY_GPT.read_text("utf-8").splitlines()) <= 220
    assert {library for library, *_ in imports(TINY_GPT)} - sys.stdlib_module_names == {"torch"}


def assert_same_vocabulary(text):
    ours, theirs = tiny_gpt.Vocabulary(tiny_gpt.split(text)), genlab.build_vocabulary(text=text)
    assert dict(enumerate(ours.entries)) == theirs.index_to_token
    assert ours.encode(tiny_gpt.split(tiny_gpt.PROMPT)) == theirs.encode(tiny_gpt.PROMPT)


def test_the_vocabulary_is_genlabs():
    assert_same_vocabulary(STORY)


def test_the_vocabulary_of_a_real_novel_is_genlabs(corpora):
    assert_same_vocabulary(book_text(corpora / "en" / "pride-and-prejudice_1342-0.txt"))


def test_decoding_undoes_encoding_but_for_capitals_and_unknown_words():
    text = "“Don’t go,” said the well-read man (twice). Why?"
    vocabulary = tiny_gpt.Vocabulary(tiny_gpt.split(text))
    assert vocabulary.decode(vocabulary.encode(tiny_gpt.split(text))) == text.lower()
    assert vocabulary.decode(vocabulary.encode(["the", "cat", "."])) == "the <UNK>."


@torch.no_grad()
def test_the_logits_are_the_textbook_presets():
    theirs = randomised(ModelConfig(vocab_size=50, **PRESETS["textbook"]))
    ours = tiny_gpt.GPT(vocab_size=50).eval()
    ours.load_state_dict(theirs.state_dict())
    ids = torch.randint(50, (1, theirs.config.context))
    assert_close(ours.double()(ids), theirs.double()(ids))


def test_it_learns_a_pattern_and_writes_it(small):
    torch.manual_seed(0)
    model, ids = tiny_gpt.GPT(vocab_size=5), torch.arange(200) % 4
    assert tiny_gpt.perplexity(model.eval(), ids) > 3
    tiny_gpt.train(model, ids, steps=100)
    assert tiny_gpt.perplexity(model, ids) < 1.3
    assert tiny_gpt.generate(model, [2], temperature=0.1)[:6] == [2, 3, 0, 1, 2, 3]
    assert tiny_gpt.generate(model, [2], temperature=50, top_k=1)[:6] == [2, 3, 0, 1, 2, 3]


def test_perplexity_scores_each_token_once(small):
    def model(ids):  # gives entry 0 a half, and each of the other two a quarter
        return torch.tensor([0.5, 0.25, 0.25]).log().expand(*ids.shape, 3)

    ids = torch.tensor([2] + [0] * 8 + [1] * 2)
    assert tiny_gpt.perplexity(model, ids) == pytest.approx(2 ** (12 / 10))


def test_the_script_and_the_notebook_print_the_same(tmp_path, monkeypatch, capsys):
    text = STORY[:1_400]
    monkeypatch.chdir(tmp_path)
    script = tmp_path / TINY_GPT.name
    narrow = re.sub(r"(?m)^WIDTH = \d+", "WIDTH = 16", TINY_GPT.read_text("utf-8"))
    script.write_text(re.sub(r"(?m)^DEVICE = .*", "DEVICE = 'cpu'", narrow), "utf-8")
    monkeypatch.setattr("genlab.export.notebook.TINY_GPT", script)
    # As on Colab, which has no genlab, and asks for the book.
    colab = SimpleNamespace(files=SimpleNamespace(upload=lambda: {"mine.txt": text.encode()}))
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setitem(sys.modules, "genlab", None)
    names = {}
    for cell in json.loads(notebook())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    in_cells = capsys.readouterr().out

    monkeypatch.setattr(sys, "argv", [script.name, BOOK])
    runpy.run_path(script.name, run_name="__main__")
    assert capsys.readouterr().out == in_cells
    assert re.search(r"(?s)Vocabulary: \d+ entries.*Decoded: .*<UNK>.*perplexity: \d", in_cells)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (None, [], "cannot read"),
        ("café".encode("latin-1"), [], "UTF-8"),
        (b"Too short.", [], "has only 3"),
        (b"word " * 300, ["--steps", "0"], "1 or more"),
    ],
    ids=["no file", "another encoding", "short", "no steps"],
)
def test_a_mistake_is_explained(data, options, message, tmp_path, monkeypatch, capsys):
    if data:
        (tmp_path / BOOK).write_bytes(data)
    monkeypatch.setattr(sys, "argv", ["tiny_gpt.py", str(tmp_path / BOOK), *options])
    with pytest.raises(SystemExit) as ending:
        runpy.run_path(str(TINY_GPT), run_name="__main__")
    assert message in f"{ending.value} {capsys.readouterr().err}"
