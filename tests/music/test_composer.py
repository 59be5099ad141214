import json

import pytest

from genlab import GenlabError
from genlab.common.folders import DATA
from genlab.music.composer import as_stream, pieces_as_text
from genlab.music.events import EVENTS, START
from genlab.music.midi import Piece
from tests.helpers import QUICK

TUNE = DATA / "tunes" / "lantern-waltz.mid"


def test_whole_pieces_are_held_out_and_a_duplicate_is_never_on_both_sides():
    pieces = [Piece("", (n, n, n), 3, ()) for n in range(20)]
    text = pieces_as_text(pieces * 2)
    ids, cut = as_stream(text)
    assert (len(ids), len(ids) - cut, ids[cut - 1]) == (81, 8, START)
    assert set(ids[:cut]) & set(ids[cut:]) == {START}
    assert text == pieces_as_text(pieces[::-1])


def test_one_piece_is_too_few():
    with pytest.raises(GenlabError, match="at least two"):
        as_stream("1 2 3")


def test_encoding_and_decoding_from_the_command_line(command, tmp_path):
    encoded = command("music", "encode", TUNE)
    assert encoded["vocab_size"] == 388
    (tmp_path / "ids.json").write_text(json.dumps(encoded["ids"]))
    command("music", "decode", tmp_path / "ids.json", "--out", tmp_path / "again.mid")
    assert command("music", "encode", tmp_path / "again.mid") == encoded


def test_training_and_composing(command, tmp_path):
    run, out = tmp_path / "run", tmp_path / "new.mid"
    assert command("music", "train", DATA / "tunes", "--out", run, *QUICK)["vocab_size"] == 388
    arguments = "music", "generate", run, "--out", out, "--seed", 1, "--tokens", 200
    piece = command(*arguments, "--prompt", TUNE)
    assert piece["events"] == [EVENTS[index] for index in piece["ids"]]
    assert command("music", "encode", out)["ids"][:50] == piece["prompt_ids"][:50]
    out.unlink()
    assert command(*arguments)["ids"] == command(*arguments)["ids"] != piece["ids"]


def test_decoding_never_overwrites_its_input(refusal, tmp_path):
    ids = tmp_path / "ids.json"
    ids.write_text("[376, 60, 280, 188]")
    assert "exists already" in refusal("music", "decode", ids, "--out", tmp_path / "." / "ids.json")
    assert ids.read_text() == "[376, 60, 280, 188]"
