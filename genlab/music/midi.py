"""MIDI files, alone or zipped, to event indexes and back."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from genlab import limits
from genlab.errors import GenlabError
from genlab.music.events import OFF, decode, encode
from genlab.music.midi_repair import find_midi
from genlab.music.playback import DEFAULT_TEMPO, play
from genlab.wording import count
from genlab.zips import is_clutter, is_zip, list_files, open_zip, read_member

SUFFIXES = (".mid", ".midi", ".rmi", ".kar")

PIECE_BYTES = 2 * limits.MB  # an hour of recorded piano is about 0.5 MB
PIECE_HOURS = 3  # each second costs an event, and a few bytes can claim a rest of years
TOTAL_BYTES = 30 * limits.MB
TOTAL_EVENTS = 5_000_000

LONGEST_DELTA = 2**28 - 1  # the most ticks that MIDI allows between two messages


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
