"""A small piano made of sine waves, so that a browser can play notes with no synthesiser."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from genlab.music.events import Note

SAMPLE_RATE = 32_000  # enough for the highest MIDI pitch, 12.5 kHz
AUDIO_SECONDS = 180  # the sound stops here, however long the piece

RING_SECONDS = 5.0  # by then a held string has all but died away
RELEASE_SECONDS = 0.15
PARTIALS = (1.0, 0.55, 0.3, 0.2, 0.11, 0.07, 0.03, 0.02)  # loudness, from the fundamental up


def synthesise(notes: Iterable[Note]) -> np.ndarray:
    """The notes as samples, at any loudness. No notes give a moment of silence."""
    heard = [note for note in notes if note.start < AUDIO_SECONDS]
    by_pitch = defaultdict(list)
    for note in heard:
        by_pitch[note.pitch].append(note)

    damper = np.linspace(1, 0, _samples(RELEASE_SECONDS), dtype=np.float32) ** 3
    length = max((_samples(note.start) + _length(note) for note in heard), default=len(damper))
    mix = np.zeros(length, dtype=np.float32)
    for pitch, same_pitch in by_pitch.items():
        string = _string(pitch, max(map(_length, same_pitch)))
        for note in same_pitch:
            sound = string[: _length(note)] * (note.velocity / 127) ** 1.5
            sound[-len(damper) :] *= damper
            start = _samples(note.start)
            mix[start : start + len(sound)] += sound

    mix = mix[: _samples(AUDIO_SECONDS)]
    mix[-len(damper) :] *= damper  # a piece that was cut short would end in a click
    return mix


def is_cut_off(notes: Iterable[Note]) -> bool:
    """Whether the sound stops before the piece has ended."""
    return any(min(note.end, note.start + RING_SECONDS) > AUDIO_SECONDS for note in notes)


def _samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def _length(note: Note) -> int:
    return _samples(min(note.end - note.start, RING_SECONDS)) + _samples(RELEASE_SECONDS)


def _string(pitch: int, length: int) -> np.ndarray:
    """A struck string left to ring. High notes and high partials fade first, as on a piano."""
    fundamental = 440 * 2 ** ((pitch - 69) / 12)
    time = np.arange(length, dtype=np.float32) / SAMPLE_RATE
    sound = np.zeros_like(time)
    for number, loudness in enumerate(PARTIALS, 1):
        stiffness = (1 + 0.0003 * (number**2 - 1)) ** 0.5  # a steel string's partials run sharp
        frequency = fundamental * number * stiffness
        if frequency < SAMPLE_RATE / 2:
            fade = np.exp(-(0.5 + frequency / 600) * time)
            sound += loudness * fade * np.sin(2 * np.pi * frequency * time)
    hammer = np.minimum(time / 0.004, 1) * (0.6 + 0.4 * np.exp(-8 * time))
    return sound * hammer
