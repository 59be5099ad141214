"""The 388 note events, and the way from notes to their indexes and back.

Middle C, struck at velocity 80 and held for a quarter of a second:

    velocity 80    on C4    wait 250 ms    off C4
    376            60       280            188
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from genlab.vocab.vocabulary import check_indexes

ON, OFF, WAIT, VELOCITY = 0, 128, 256, 356  # the first index of each kind of event
START = 388  # not an event: the marker that stands before and after each piece

STEPS_PER_SECOND = 100
LONGEST_WAIT = 100  # steps

_LETTERS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
PITCHES = tuple(f"{_LETTERS[pitch % 12]}{pitch // 12 - 1}" for pitch in range(128))
VELOCITIES = (1, *range(4, 128, 4))  # one for each bin; in MIDI, velocity 0 would end the note
DEFAULT_VELOCITY = 64  # until a sequence sets one

EVENTS: tuple[str, ...] = (
    *(f"on {pitch}" for pitch in PITCHES),
    *(f"off {pitch}" for pitch in PITCHES),
    *(f"wait {10 * steps} ms" for steps in range(1, LONGEST_WAIT + 1)),
    *(f"velocity {velocity}" for velocity in VELOCITIES),
)


@dataclass(frozen=True)
class Note:
    pitch: int  # 0 to 127; middle C is 60
    velocity: int  # 1 to 127
    start: float  # seconds
    end: float


class _Stroke(NamedTuple):
    """A note with its times in whole steps."""

    start: int
    pitch: int
    end: int
    velocity: int


def encode(notes: Iterable[Note]) -> list[int]:
    """The notes as indexes, without START. The order in which they are given does not matter."""
    # Rounding each time, not each gap, keeps rounding errors from adding up along the piece.
    strokes = _on_one_keyboard(
        _Stroke(_step(note.start), note.pitch, _step(note.end), note.velocity) for note in notes
    )
    # At one moment, notes end before notes begin, each from low to high.
    changes = [(stroke.end, False, stroke.pitch, 0) for stroke in strokes]
    changes += [(stroke.start, True, stroke.pitch, stroke.velocity // 4) for stroke in strokes]

    ids: list[int] = []
    now, current_bin = 0, None
    for step, begins, pitch, velocity_bin in sorted(changes):
        while now < step:
            wait = min(step - now, LONGEST_WAIT)
            ids.append(WAIT + wait - 1)
            now += wait
        if begins and velocity_bin != current_bin:
            ids.append(VELOCITY + velocity_bin)
            current_bin = velocity_bin
        ids.append((ON if begins else OFF) + pitch)
    return ids


def decode(ids: Iterable[int]) -> list[Note]:
    """The notes that any sequence of indexes plays, by start and then by pitch.

    A model makes mistakes: an "off" for a silent key is ignored, and a note with no "off" lasts
    until its key is struck again or the sequence ends.
    """
    strokes: list[_Stroke] = []
    held: dict[int, _Stroke] = {}
    now, velocity = 0, DEFAULT_VELOCITY
    for index in check_indexes(ids, START + 1):
        if index == START:
            continue
        if index >= VELOCITY:
            velocity = VELOCITIES[index - VELOCITY]
        elif index >= WAIT:
            now += index - WAIT + 1
        else:
            pitch = index % 128
            if pitch in held:
                strokes.append(held.pop(pitch)._replace(end=now))
            if index < OFF:
                held[pitch] = _Stroke(now, pitch, now, velocity)
    strokes += [stroke._replace(end=now) for stroke in held.values()]
    return [
        Note(pitch, velocity, start / STEPS_PER_SECOND, end / STEPS_PER_SECOND)
        for start, pitch, end, velocity in _on_one_keyboard(strokes)
    ]


def _step(time: float) -> int:
    return round(time * STEPS_PER_SECOND)


def _on_one_keyboard(strokes: Iterable[_Stroke]) -> list[_Stroke]:
    """Make each key sound once at a time, and for at least one step.

    Strokes that begin together on one key merge into one, as long as the longest and as loud as
    the loudest. A later stroke ends the one before it.
    """
    kept: list[_Stroke] = []
    latest: dict[int, int] = {}  # pitch -> the position of its last stroke in `kept`
    for start, pitch, end, velocity in sorted(strokes):
        end = max(end, start + 1)
        if pitch in latest:
            before = kept[latest[pitch]]
            if before.start == start:
                kept[latest[pitch]] = _Stroke(start, pitch, end, max(velocity, before.velocity))
                continue
            if before.end > start:
                kept[latest[pitch]] = before._replace(end=start)
        latest[pitch] = len(kept)
        kept.append(_Stroke(start, pitch, end, velocity))
    return kept
