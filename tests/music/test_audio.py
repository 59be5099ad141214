import numpy as np
import pytest

from genlab.music import audio
from genlab.music.audio import SAMPLE_RATE, synthesise
from genlab.music.events import Note


def peak(sound, start, end):
    return np.abs(sound[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)]).max()


@pytest.mark.parametrize(("pitch", "hertz"), [(33, 55), (69, 440), (108, 4186), (127, 12544)])
def test_a_note_is_in_tune(pitch, hertz):
    spectrum = np.abs(np.fft.rfft(synthesise([Note(pitch, 80, 0, 1)])[:SAMPLE_RATE]))
    assert spectrum.argmax() == pytest.approx(hertz, abs=1)


def test_notes_sound_when_and_as_loud_as_they_are_played():
    sound = synthesise([Note(60, 120, 0.5, 1), Note(60, 30, 2, 2.5)])
    assert peak(sound, 0, 0.5) == peak(sound, 1.2, 2) == sound[-1] == 0
    assert peak(sound, 2, 2.5) / peak(sound, 0.5, 1) == pytest.approx(1 / 8, abs=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("notes", [[], [Note(60, 80, 1e9, 1e9 + 1)]])
def test_no_note_gives_a_moment_of_silence(notes):
    sound = synthesise(notes)
    assert len(sound) > 0
    assert not sound.any()


def test_a_long_piece_is_cut(monkeypatch):
    monkeypatch.setattr(audio, "AUDIO_SECONDS", 2)
    assert len(synthesise([Note(60, 80, 1, 1e9), Note(64, 80, 3, 4)])) == 2 * SAMPLE_RATE


def test_whether_the_sound_stops_early():
    assert not audio.is_cut_off([Note(60, 80, 1, 1e9), Note(60, 80, 178, 179)])
    assert audio.is_cut_off([Note(60, 80, 1, 2), Note(60, 80, 200, 201)])
