import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genlab.common.errors import GenlabError
from genlab.music.events import EVENTS, START, Note, decode, encode


def names(notes):
    return ", ".join(EVENTS[index] for index in encode(notes))


def play(events):
    return decode([EVENTS.index(event) for event in events.split(", ")])


def test_the_vocabulary_is_in_the_usual_order():
    assert len(EVENTS) == len(set(EVENTS)) == START == 388
    landmarks = {
        0: "on C-1",
        61: "on C#4",
        127: "on G9",
        128: "off C-1",
        255: "off G9",
        256: "wait 10 ms",
        355: "wait 1000 ms",
        356: "velocity 1",
        357: "velocity 4",
        387: "velocity 124",
    }
    assert {index: EVENTS[index] for index in landmarks} == landmarks


def test_middle_c():
    assert encode([Note(60, 83, 0, 0.25)]) == [376, 60, 280, 188]
    assert decode([START, 376, 60, 280, 188, START]) == [Note(60, 80, 0, 0.25)]


def test_notes_end_before_others_begin_and_go_from_low_to_high():
    notes = [Note(64, 80, 0.5, 1), Note(64, 80, 0, 0.5), Note(60, 80, 0, 0.5), Note(48, 40, 0.5, 1)]
    assert names(notes) == (
        "velocity 80, on C4, on E4, wait 500 ms, off C4, off E4, "
        "velocity 40, on C3, velocity 80, on E4, wait 500 ms, off C3, off E4"
    )


def test_a_long_rest_is_several_waits():
    ids = encode([Note(60, 80, 2.5, 2.6)])
    assert ids == [355, 355, 305, 376, 60, 265, 188]
    assert decode([START, *ids])[-1].end == 2.6


def test_rounding_does_not_add_up():
    notes = [Note(60, 80, 0.014 * n, 0.014 * (n + 1)) for n in range(5001)]
    assert decode(encode(notes))[-1].start == 70


def test_a_key_sounds_once_at_a_time():
    doubled = [Note(60, 40, 0, 2), Note(60, 80, 0.002, 1)]
    assert decode(encode(doubled)) == [Note(60, 80, 0, 2)]
    overlapping = [Note(60, 80, 0, 2), Note(60, 40, 1, 3)]
    assert decode(encode(overlapping)) == [Note(60, 80, 0, 1), Note(60, 40, 1, 3)]


def test_the_shortest_and_softest_note_survives():
    assert decode(encode([Note(60, 3, 1, 1)])) == [Note(60, 1, 1, 1.01)]


def test_a_models_mistakes_still_play():
    assert play("off C4, wait 10 ms") == []
    assert play("on C4, wait 500 ms, on C4, wait 500 ms") == [
        Note(60, 64, 0, 0.5),
        Note(60, 64, 0.5, 1),
    ]


@pytest.mark.parametrize("index", [-1, 389, 60.0, "60", "a\nb", None, True, [60]])
def test_what_is_not_an_index_is_refused(index):
    with pytest.raises(GenlabError, match=r"ids must be|run from 0 to 388"):
        decode([60, index])


def test_numpy_indexes_are_indexes():
    assert decode(np.array([376, 60, 280, 188])) == [Note(60, 80, 0, 0.25)]


@st.composite
def crowded_notes(draw):
    start = draw(st.floats(0, 0.1) | st.floats(0, 30))
    end = start + draw(st.floats(0, 3))
    return Note(draw(st.sampled_from([0, 60, 61, 127])), draw(st.integers(1, 127)), start, end)


@given(st.lists(crowded_notes(), max_size=30))
def test_every_note_comes_back_or_merges_with_a_louder_one(notes):
    ids = encode(notes)
    loudest = {}
    for note in sorted(notes, key=lambda note: note.velocity):
        loudest[round(note.start * 100) / 100, note.pitch] = note.velocity // 4
    heard = [((note.start, note.pitch), note.velocity // 4) for note in decode(ids)]
    assert heard == sorted(loudest.items())
    assert encode(decode(ids)) == encode(reversed(notes)) == ids
