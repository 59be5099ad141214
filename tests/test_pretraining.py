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
    with pytest.raises(GenlabError, match="other books or sizes"):
        make(books, tmp_path / "parts", f"{SMALL} --width 24")
    resumed = make(books, tmp_path / "parts").network().state_dict()
    assert all(torch.equal(resumed[name], w) for name, w in whole.network().state_dict().items())
