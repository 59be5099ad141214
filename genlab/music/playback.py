"""Playing through a MIDI file: its messages, in ticks, become notes, in seconds."""

import io
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import Any

from genlab.errors import GenlabError
from genlab.music.events import Note
from genlab.music.midi_repair import find_midi, repair
from genlab.wording import count

DRUM_CHANNEL = 9  # channel 10, as musicians count
PEDAL = 64  # controller numbers
ALL_NOTES_OFF = (120, 123)
DEFAULT_TEMPO = 500_000  # microseconds a beat

Timeline = list[tuple[float, Any]]  # each of mido's messages, with its time in seconds


def play(name: str, data: bytes) -> tuple[list[Note], list[str]]:
    """The file's notes, drums aside, and sentences on what was done to get them."""
    timeline, clipped = _read(name, data)
    strikes: dict[tuple[int, int], list[tuple[float, int]]] = defaultdict(list)  # by channel, pitch
    releases: dict[tuple[int, int], list[float]] = defaultdict(list)
    pedals: dict[int, list[float]] = defaultdict(list)  # by channel: down, up, down, up...
    silences: dict[int, list[float]] = defaultdict(list)
    drums = 0
    for time, message in timeline:
        if message.type in ("note_on", "note_off"):
            key = (message.channel, message.note)
            struck = message.type == "note_on" and message.velocity > 0
            if message.channel == DRUM_CHANNEL:
                if struck:
                    drums += 1
            elif struck:
                strikes[key].append((time, message.velocity))
            elif len(releases[key]) < len(strikes[key]):
                releases[key].append(time)
        elif message.is_cc(PEDAL):
            pedal = pedals[message.channel]
            was_down = len(pedal) % 2 == 1
            if (message.value >= 64) != was_down:
                pedal.append(time)
        elif message.is_cc() and message.control in ALL_NOTES_OFF:
            silences[message.channel].append(time)

    finish = timeline[-1][0] if timeline else 0.0
    notes, sustained, unended = [], 0, 0
    for (channel, pitch), key_strikes in strikes.items():
        ends = releases[channel, pitch]
        unended += len(key_strikes) - len(ends)
        for number, (start, velocity) in enumerate(key_strikes):
            if len(ends) == len(key_strikes):
                end = ends[number]  # in order, since a repeated note may begin before the last ends
            else:
                end = min(_next(ends, start, finish), _next(silences[channel], start, finish))
            heard_until = _sustain(pedals[channel], end, finish)
            if heard_until > end:
                sustained += 1
            notes.append(Note(pitch, velocity, start, heard_until))

    if not notes:
        cause = "only drums, which are left out" if drums else "no notes"
        raise GenlabError(f"{name} holds {cause}. Choose a file with a melody.")
    report = []
    if drums:
        report.append(f"Left out {count(drums, 'drum note')}: drums have no pitch.")
    if sustained:
        report.append(f"The sustain pedal lengthened {count(sustained, 'note')}.")
    if unended:
        report.append(f"Ended {count(unended, 'note')} that the file never releases.")
    if clipped:
        report.append(f"Lowered {count(clipped, 'value')} to 127, the most that MIDI allows.")
    return notes, report


def _next(times: list[float], after: float, default: float) -> float:
    position = bisect_right(times, after)
    return times[position] if position < len(times) else default


def _sustain(pedal: list[float], release: float, finish: float) -> float:
    """When a released key falls silent: at once, or when the pedal next comes up."""
    position = bisect_left(pedal, release)
    if position % 2 == 0:
        return release
    return pedal[position] if position < len(pedal) else finish


def _read(name: str, data: bytes) -> tuple[Timeline, int]:
    """The file's messages, and how many of their values were out of range."""
    import mido

    midi = find_midi(data)
    if midi is None:
        raise GenlabError(f"{name} is not a MIDI file. Export the music as a standard .mid file.")
    try:
        repaired, clipped = repair(midi)
        return _timeline(mido.MidiFile(file=io.BytesIO(repaired))), clipped
    except (EOFError, OSError, ValueError, LookupError, ArithmeticError) as error:
        raise GenlabError(
            f"{name} is cut short or breaks the MIDI format. Export it again from a music program."
        ) from error


def _timeline(file: Any) -> Timeline:
    """All tracks as one. mido's own merge knows neither type 2 nor time in frames."""
    ticked, tick = [], 0
    for track in file.tracks:
        if file.type != 2:  # type 2 plays its tracks one after another
            tick = 0
        for message in track:
            tick += message.time
            ticked.append((tick, message))
    ticked.sort(key=lambda pair: pair[0])

    division = file.ticks_per_beat
    in_frames = division < 0  # then its bytes are minus the frames a second, and ticks a frame
    if in_frames:
        frames = -(division >> 8)
        tick_seconds = 1 / ((29.97 if frames == 29 else frames) * (division & 0xFF))
    else:
        tick_seconds = DEFAULT_TEMPO / 1e6 / division

    timeline: Timeline = []
    tempo_tick, tempo_time = 0, 0.0  # when the tempo last changed
    for tick, message in ticked:
        time = tempo_time + (tick - tempo_tick) * tick_seconds
        timeline.append((time, message))
        if message.type == "set_tempo" and not in_frames:
            tempo_tick, tempo_time, tick_seconds = tick, time, message.tempo / 1e6 / division
    return timeline
