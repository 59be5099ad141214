import gzip

import numpy as np
import pytest
import torch

from genlab import GenlabError
from genlab import pretraining as command
from genlab.pretraining import Pretrainer, read_list, typeset
from genlab.runs.base import Base
from genlab.vocab import VocabOptions, split_text
from tests.helpers import STORY

SMALL = "--entries 900 --layers 1 --width 16 --context 16 --epochs 1.2 --device cpu"


@pytest.fixture
def books(tmp_path):
    folder = tmp_path / "books"
    folder.mkdir()
    (folder / "one.txt").write_text(STORY[:30_000], "utf-8")
    (folder / "two.txt.gz").write_bytes(gzip.compress(STORY[30_000:50_000].encode()))
    return folder


def make(books, out, options=SMALL):
    command.make_base(command.parse([str(books), "--out", str(out), *options.split()]))
    return Base(out)


def test_typesetting():
    assert typeset('"Don\'t--\'tis so," he said.--"Go!"') == "“Don’t—‘tis so,” he said.—“Go!”"


@pytest.mark.parametrize(
    "typed",
    [
        "«Ja», rief er—«nein».\n",
        "»Ja«, rief er – »nein«.\n",
        "„Ja“, rief er -- „nein“.\n",
        "«\u202fJa\u00a0», rief er - « nein ».\n",
    ],
)
def test_each_countrys_marks_are_read_as_the_same_tokens(typed):
    book = split_text(typeset(typed), VocabOptions())
    assert [book.words[i] for i in book.stream] == [
        "“",
        "ja",
        "”",
        ",",
        "rief",
        "er",
        *"—“",
        "nein",
        *"”.",
    ]


def test_hyphens_that_open_speech_are_dashes_and_others_are_not():
    assert typeset("Calló.\n-¿Qué? -dijo Sainte-Foy...") == "Calló.\n—¿Qué? —dijo Sainte-Foy…"


def test_every_style_is_the_same_words(books):
    reading = read_list(books, 900)
    is_word = np.array([entry.isalpha() for entry in reading.entries])
    seen = set()
    for seed in range(12):
        ids = reading.restyled(np.random.default_rng(seed))
        words = [reading.entries[index].lower() for index in ids[is_word[ids]]]
        assert words == [reading.entries[i].lower() for i in reading.stream if is_word[i]]
        seen |= {reading.entries[index] for index in ids}
    assert {'"', "“", "\n", "The", "the"} <= seen
    assert "nell" in reading.names


def test_notes_are_not_read_and_one_books_name_gives_way_to_a_word_of_many(tmp_path):
    for number in range(4):
        text = "and so on " * 9 + "lamp[12] [Illustration: A lamp.] lamp"
        (tmp_path / f"{number}.txt").write_text(text + " Zorblat" * 16 * (number == 0), "utf-8")
    entries = read_list(tmp_path, 100).entries
    assert not {"illustration", "12", "["} & set(entries)
    assert entries.index("lamp") < entries.index("zorblat")


def test_a_second_base_goes_on_from_the_first_and_owns_up_to_its_reading(books, tmp_path):
    first = make(books, tmp_path / "first")
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "three.txt").write_text(STORY[50_000:70_000], "utf-8")
    options = f"--start {first.folder} --entries 800 --epochs 0.01 --device cpu"
    second = make(tmp_path / "more", tmp_path / "second", options)

    before, after = first.info(), second.info()
    assert (after.model.width, after.model.vocab_size) == (16, 800)
    assert after.reading_list == ["one", "two", "three"]
    assert after.tokens_read == before.tokens_read + command.PART_ROWS * 16
    for part in (STORY[:30_000], STORY[50_000:70_000]):
        assert second.fingerprints().cover_most(split_text(part, VocabOptions()))
    rows = [
        base.network().token_embedding.weight[base.info().entries.index("the")]
        for base in (first, second)
    ]
    assert torch.allclose(*rows, atol=0.002)


def test_a_long_list_gets_batches_of_several_parts(books, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "EPOCH_STEPS", 1)
    info = make(books, tmp_path / "base", f"{SMALL} --epochs 0.01").info()
    assert info.tokens_read == command.MOST_PARTS * command.PART_ROWS * 16


def test_a_stopped_training_is_taken_up_to_the_same_weights(books, tmp_path, monkeypatch):
    whole = make(books, tmp_path / "whole")
    assert whole.info().reading_list == ["one", "two"]
    assert whole.fingerprints().cover_most(split_text(STORY[:30_000], VocabOptions()))

    save = Pretrainer.save

    def save_and_stop(trainer, path):
        save(trainer, path)
        if trainer.position.steps == 20:
            raise KeyboardInterrupt

    monkeypatch.setattr(command, "SAVE_SECONDS", 0)
    monkeypatch.setattr(Pretrainer, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        make(books, tmp_path / "parts")
    with pytest.raises(GenlabError, match="other books, sizes or start"):
        make(books, tmp_path / "parts", f"{SMALL} --width 24")
    resumed = make(books, tmp_path / "parts").network().state_dict()
    assert all(torch.equal(resumed[name], w) for name, w in whole.network().state_dict().items())
