"""MIDI files, alone or zipped, to event indexes and back."""

import io
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.wording import count
from genlab.common.zips import is_clutter, is_zip, list_files, open_zip, read_member
from genlab.corpus import read_paths
from genlab.music.events import OFF, Note, decode, encode
from genlab.music.midi_repair import find_midi, repair

SUFFIXES = (".mid", ".midi", ".rmi", ".kar")

PIECE_BYTES = 2 * limits.MB  # an hour of recorded piano is about 0.5 MB
PIECE_HOURS = 3  # each second costs an event, and a few bytes can claim a rest of years
TOTAL_BYTES = 30 * limits.MB
TOTAL_EVENTS = 5_000_000

LONGEST_DELTA = 2**28 - 1  # the most ticks that MIDI allows between two messages

DRUM_CHANNEL = 9  # channel 10, as musicians count
PEDAL = 64  # controller numbers
ALL_NOTES_OFF = (120, 123)
DEFAULT_TEMPO = 500_000  # microseconds a beat

Timeline = list[tuple[float, Any]]  # each of mido's messages, with its time in seconds


@dataclass(frozen=True)
class Piece:
    name: str
    ids: tuple[int, ...]  # without START
    notes: int  # how many the indexes play
    report: tuple[str, ...]  # what was left out or changed; empty if nothing was


def read_piece(name: str, data: bytes) -> Piece:
    """One MIDI file as events, with every instrument on one keyboard."""
    if len(data) > PIECE_BYTES:
        raise GenlabError(
            f"{name} is over {PIECE_BYTES // limits.MB} MB, the limit for one MIDI file. "
            "Split it into shorter pieces."
        )
    notes, report = play(name, data)
    if max(note.end for note in notes) > PIECE_HOURS * 3600:
        raise GenlabError(
            f"{name} lasts more than the limit of {PIECE_HOURS} hours. "
            "Split it, or shorten its rests."
        )
    ids = encode(notes)
    kept = sum(index < OFF for index in ids)
    if merged := len(notes) - kept:
        report.append(f"Merged {count(merged, 'note')} doubling another's pitch and onset.")
    return Piece(name, tuple(ids), kept, tuple(report))


def read_midi_paths(paths: Iterable[Path]) -> list[tuple[str, bytes]]:
    """Read each file, and the MIDI files anywhere inside each folder."""
    files = []
    for path in paths:
        inside = sorted(file for file in path.rglob("*") if file.suffix.lower() in SUFFIXES)
        if path.is_dir() and not inside:
            raise GenlabError(f"{path} holds no .mid or .midi file.")
        files += read_paths(inside or [path])
    return files


def read_pieces(files: Sequence[tuple[str, bytes]]) -> tuple[list[Piece], list[str]]:
    """The pieces in MIDI files and zips of them, and a sentence on each file that was skipped."""
    pieces: list[Piece] = []
    skipped: list[str] = []
    size = events = 0
    for name, data in _midi_files(files, skipped):
        size += len(data)
        if size > TOTAL_BYTES or events >= TOTAL_EVENTS:
            skipped.append(
                f"{name} and the files after it were left out: reading stops at "
                f"{TOTAL_EVENTS:,} events or {TOTAL_BYTES // limits.MB} MB of MIDI."
            )
            break
        try:
            pieces.append(read_piece(name, data))
            events += len(pieces[-1].ids)
        except GenlabError as error:
            skipped.append(str(error))
    if not pieces:
        if len(skipped) > 1:
            raise GenlabError(f"None of the files can be used. The first: {skipped[0]}")
        raise GenlabError(
            skipped[0] if skipped else "Choose .mid or .midi files, or a zip of them."
        )
    return pieces, skipped


def report_on(pieces: Sequence[Piece]) -> list[str]:
    """A sentence on all the pieces, and one on each that had something left out or changed."""
    notes, events = sum(piece.notes for piece in pieces), sum(len(piece.ids) for piece in pieces)
    total = f"Read {count(len(pieces), 'piece')}: {count(notes, 'note')}, {count(events, 'event')}."
    return [total, *(f"{piece.name}: {' '.join(piece.report)}" for piece in pieces if piece.report)]


def write_midi(ids: Sequence[int]) -> bytes:
    """Any sequence of indexes as a type 0 file for piano, in which a tick is a millisecond."""
    import mido

    notes = decode(ids)
    changes = [(round(note.end * 1000), "note_off", note.pitch, 0) for note in notes]
    changes += [(round(note.start * 1000), "note_on", note.pitch, note.velocity) for note in notes]

    tempo = mido.MetaMessage("set_tempo", tempo=DEFAULT_TEMPO)
    track = mido.MidiTrack([tempo, mido.Message("program_change", program=0)])
    now = 0
    for tick, kind, pitch, velocity in sorted(changes):  # "note_off" sorts before "note_on"
        fillers, delta = divmod(tick - now, LONGEST_DELTA)
        track += [tempo.copy(time=LONGEST_DELTA) for _ in range(fillers)]
        track.append(mido.Message(kind, note=pitch, velocity=velocity, time=delta))
        now = tick
    stream = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=DEFAULT_TEMPO // 1000, tracks=[track]).save(file=stream)
    return stream.getvalue()


def _midi_files(
    files: Sequence[tuple[str, bytes]], skipped: list[str]
) -> Iterator[tuple[str, bytes]]:
    """Each MIDI file, unzipped only when its turn comes. The others are noted in `skipped`."""
    for name, data in files:
        if is_clutter(PurePosixPath(name).name) and not find_midi(data):
            continue
        if is_zip(data) or name.lower().endswith(".zip"):
            try:
                yield from _unzip(name, data, skipped)
            except GenlabError as error:
                skipped.append(str(error))
        elif find_midi(data) or name.lower().endswith(SUFFIXES):
            yield name, data
        else:
            skipped.append(f"{name} is not a .mid, .midi or .zip file. Export the music as MIDI.")


def _unzip(name: str, data: bytes, skipped: list[str]) -> Iterator[tuple[str, bytes]]:
    with open_zip(name, data) as archive:
        members = list_files(archive)
        if not any(path.lower().endswith(SUFFIXES) for path in members):
            raise GenlabError(f"{name} holds no .mid or .midi file. Zip the MIDI files themselves.")
        for path in sorted(members):
            member_name = f"{name}/{path}"
            if not path.lower().endswith(SUFFIXES):
                skipped.append(f"{member_name} is not a .mid or .midi file.")
                continue
            try:
                yield member_name, read_member(member_name, archive, members[path], PIECE_BYTES + 1)
            except GenlabError as error:
                skipped.append(str(error))


def play(name: str, data: bytes) -> tuple[list[Note], list[str]]:
    """The file's notes, drums aside, and sentences on what was done to get them."""
    timeline, clipped = _read(name, data)
    strikes: dict[tuple[int, int], list[tuple[float, int]]] = defaultdict(list)  # by channel, pitch
    releases: dict[tuple[int, int], list[float]] = defaultdict(list)
    pedals: dict[int, list[float]] = defaultdict(list)  # by channel: down, up, down, up...
    silences: dict[int, list[float]] = defaultdict(list)
    drums = 0
    for time, message in timeline:
        is_struck = message.type == "note_on" and message.velocity > 0
        if message.type in ("note_on", "note_off"):
            key = (message.channel, message.note)
            if message.channel == DRUM_CHANNEL:
                drums += is_struck
            elif is_struck:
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
            sustained += heard_until > end
            notes.append(Note(pitch, velocity, start, heard_until))

    if not notes:
        cause = "only drums, which are left out" if drums else "no notes"
        raise GenlabError(f"{name} holds {cause}. Choose a file with a melody.")
    changes = [
        (drums, f"Left out {count(drums, 'drum note')}: drums have no pitch."),
        (sustained, f"The sustain pedal lengthened {count(sustained, 'note')}."),
        (unended, f"Ended {count(unended, 'note')} that the file never releases."),
        (clipped, f"Lowered {count(clipped, 'value')} to 127, the most that MIDI allows."),
    ]
    return notes, [sentence for times, sentence in changes if times]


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
