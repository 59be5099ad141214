import io
import struct
import zipfile
from collections import defaultdict
from pathlib import Path

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genlab.common.errors import GenlabError
from genlab.music import midi
from genlab.music.events import START, Note, decode, encode
from genlab.music.midi import read_piece, read_pieces, write_midi

TUNES = Path(__file__).parents[2] / "data" / "tunes"
SCALE = [60, 62, 64, 65, 67, 69, 71, 72]


def on(pitch, wait=0, velocity=80, channel=0):
    return mido.Message("note_on", note=pitch, velocity=velocity, time=wait, channel=channel)


def off(pitch, wait=0, channel=0):
    return mido.Message("note_off", note=pitch, time=wait, channel=channel)


def control(number, value, wait=0, channel=0):
    return mido.Message("control_change", control=number, value=value, time=wait, channel=channel)


def file_of(*tracks, kind=1, division=50):
    """At the default tempo and division, 100 ticks are a second."""
    stream = io.BytesIO()
    mido.MidiFile(type=kind, ticks_per_beat=division, tracks=list(tracks)).save(file=stream)
    return stream.getvalue()


def zip_of(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, data in members.items():
            archive.writestr(path, data)
    return stream.getvalue()


def heard(data):
    return [(note.pitch, note.start, note.end) for note in decode(read_piece("a.mid", data).ids)]


MIDDLE_C = file_of([on(60), off(60, 25)])


def test_a_piece():
    assert read_piece("a.mid", MIDDLE_C) == midi.Piece("a.mid", (376, 60, 280, 188), 1, ())


def test_a_tempo_change_in_one_track_times_the_others():
    slower = mido.MetaMessage("set_tempo", tempo=1_000_000, time=100)
    data = file_of([slower], [on(60), off(60, 150)], [on(64, 200), off(64, 50)])
    assert heard(data) == [(60, 0, 2), (64, 3, 4)]


def test_type_2_tracks_follow_one_another():
    data = file_of([on(60), off(60, 100)], [on(64), off(64, 100)], kind=2)
    assert heard(data) == [(60, 0, 1), (64, 1, 2)]


def test_time_in_frames_ignores_the_tempo():
    track = [mido.MetaMessage("set_tempo", tempo=1), on(60, 500), off(60, 1000)]
    assert heard(file_of(track, division=-25 * 256 + 40)) == [(60, 0.5, 1.5)]


@pytest.mark.parametrize(
    "track",
    [
        [on(60), off(60, 100), on(60), off(60, 100)],
        [on(60), on(60, 100, velocity=0), on(60), on(60, 100, velocity=0)],
        [on(60), on(60, 100), off(60), off(60, 100)],
        [on(60), on(60, 100), off(60, 10), off(60, 90)],
        [on(60), on(60, 100), off(60, 100), control(7, 0, 500)],
        [off(60), on(60), off(60, 100), off(60), on(60), off(60, 100)],
        [on(60), on(60, 100), control(123, 0, 100), control(7, 0, 500)],
    ],
    ids=["plain", "velocity 0", "on first", "overlap", "one off", "stray offs", "all notes off"],
)
def test_a_repeated_note(track):
    assert heard(file_of(track)) == [(60, 0, 1), (60, 1, 2)]


def test_the_pedal_holds_its_channel_until_it_lifts_or_the_key_is_struck_again():
    track = [control(64, 127), on(60), on(48, channel=1), off(60, 10), off(48, channel=1)]
    track += [on(60, 90), on(64), off(60, 10), control(64, 90), control(64, 20, 90), off(64, 100)]
    assert heard(file_of(track)) == [(48, 0, 0.1), (60, 0, 1), (60, 1, 2), (64, 1, 3)]


def test_the_report_counts_what_changed():
    melody = [on(60), off(60, 100), on(62), control(7, 0, 100)]
    unison = [on(60, channel=1), off(60, 50, channel=1)]
    drums = [on(36, channel=9), on(38, channel=9)]
    piece = read_piece("a.mid", file_of(melody, unison, drums))
    assert decode(piece.ids) == [Note(60, 80, 0, 1), Note(62, 80, 1, 2)]
    assert piece.notes == 2
    assert piece.report == (
        "Left out 2 drum notes: drums have no pitch.",
        "Ended 1 note that the file never releases.",
        "Merged 1 note doubling another's pitch and onset.",
    )


@pytest.mark.parametrize("meta_type", [0x08, 0x54, 0x59, 0x60])
def test_an_odd_meta_message_keeps_its_time(meta_type):
    odd = mido.UnknownMetaMessage(meta_type, data=(99, 99), time=100)
    assert heard(file_of([odd, on(60), off(60, 100)])) == [(60, 1, 2)]


def chunk(kind, body):
    return kind + struct.pack(">I", len(body)) + body


def after_first_note(event):
    """Two notes in running status, with this event between them."""
    track = b"\x00\x90\x3c\x50\x32\x3c\x00" + b"\x32" + event + b"\x00\x3e\x50\x64\x3e\x00"
    return MIDDLE_C[:14] + chunk(b"MTrk", track + b"\x00\xff\x2f\x00")


TWO_NOTES = after_first_note(b"\x40\x00")
RIFF = b"RIFF\0\0\0\0RMIDdata" + struct.pack("<I", len(TWO_NOTES)) + TWO_NOTES + b"LIST\4\0\0\0INFO"


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(RIFF, id="RIFF wrapper"),
        pytest.param(TWO_NOTES[:14] + chunk(b"XFKM", b"MTrk") + TWO_NOTES[14:], id="chunk first"),
        pytest.param(TWO_NOTES + chunk(b"XFIH", b"abc") + b"\x1a" * 11, id="chunk and padding"),
        pytest.param(after_first_note(b"\xf7\x01\xfa"), id="escape"),
        pytest.param(after_first_note(b"\xf0\x03\x43\x90\xf7"), id="system exclusive"),
        pytest.param(after_first_note(b"\xf2\x01\x02"), id="song position"),
        pytest.param(after_first_note(b"\xff\x58\x01\x04"), id="short time signature"),
    ],
)
def test_what_does_not_affect_the_notes_is_passed_over(data):
    assert heard(data) == [(60, 0, 0.5), (62, 1, 2)]


def test_a_value_over_127_is_lowered_and_reported():
    track = b"\x00\xb0\x07\xc8\x00\x90\x3c\xff\x64\x80\x3c\x00"
    piece = read_piece("a.mid", MIDDLE_C[:14] + chunk(b"MTrk", track))
    assert decode(piece.ids) == [Note(60, 124, 0, 1)]
    assert piece.report == ("Lowered 2 values to 127, the most that MIDI allows.",)


def test_a_long_rest_is_kept_and_silence_at_the_end_is_dropped():
    track = [on(60, 60_000), off(60, 100), control(7, 0, 2**28 - 1)]
    assert heard(file_of(track)) == [(60, 600, 601)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is not a MIDI file"),
        (b"<html>Not found</html>", "is not a MIDI file"),
        (MIDDLE_C[:-6], "is cut short"),
        (MIDDLE_C + MIDDLE_C[14:], "breaks the MIDI format"),
        (MIDDLE_C[:22] + b"\xff" * 1_000_000, "breaks the MIDI format"),
        (file_of([on(60)], division=0), "breaks the MIDI format"),
        (after_first_note(b"\x90\x90\x40"), "breaks the MIDI format"),
        (RIFF[:40], "is cut short"),
        (b"RIFF\0\0\0\0WAVEfmt ", "is not a MIDI file"),
        (file_of([]), "holds no notes"),
        (file_of([on(36, channel=9)]), "holds only drums"),
        (file_of([on(60), off(60, 2**28 - 1)], division=1), "lasts more than .* 3 hours"),
        (MIDDLE_C + bytes(midi.PIECE_BYTES), "is over 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(GenlabError, match=f"^a.mid .*{cause}.*$"):
        read_piece("a.mid", data)


@given(st.dictionaries(st.integers(4, 199), st.integers(0, 255), min_size=1, max_size=4))
def test_a_damaged_file_is_read_or_refused(damage):
    data = bytearray(write_midi(encode(Note(60, 80, n, n + 1) for n in range(20))))
    for position, byte in damage.items():
        data[position] = byte
    try:
        assert read_piece("a.mid", bytes(data)).notes
    except GenlabError as error:
        assert str(error).startswith("a.mid ")


def test_files_and_zips_are_read_and_the_rest_is_named():
    members = {"x/": b"", "x/b.MIDI": MIDDLE_C, "x/bad.mid": b"", "x/notes.txt": b""}
    clutter = {"__MACOSX/x/._b.MIDI": b"", "x/.DS_Store": b"", "Thumbs.db": b""}
    files = [("a.MID", MIDDLE_C), ("._a.MID", b""), ("set.ZIP", zip_of(members | clutter))]
    pieces, skipped = read_pieces([*files, ("cut.zip", b"PK"), ("song.mp3", b"")])
    assert [piece.name for piece in pieces] == ["a.MID", "set.ZIP/x/b.MIDI"]
    assert [sentence.split()[0] for sentence in skipped] == [
        "set.ZIP/x/bad.mid",
        "set.ZIP/x/notes.txt",
        "cut.zip",
        "song.mp3",
    ]


def test_a_damaged_member_is_named_and_the_rest_are_read():
    data = zip_of({"a.mid": MIDDLE_C, "b.mid": TWO_NOTES, "c.rmi": RIFF})
    pieces, skipped = read_pieces([("set.zip", data.replace(b"\x3e\x50", b"\x3e\x51", 1))])
    assert [piece.name for piece in pieces] == ["set.zip/a.mid", "set.zip/c.rmi"]
    assert skipped == ["set.zip/b.mid is truncated or damaged. Try a fresh copy."]


def test_a_midi_file_is_known_by_its_contents():
    [piece], skipped = read_pieces([("download", MIDDLE_C)])
    assert (piece.notes, skipped) == (1, [])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "Choose .mid or .midi files"),
        ([("a.zip", zip_of({"a.txt": b""}))], "a.zip holds no .mid or .midi file"),
        ([("a.mid", b""), ("b.mid", b"")], "None of the files .* a.mid is not a MIDI file"),
    ],
)
def test_having_no_usable_file_is_an_error(files, message):
    with pytest.raises(GenlabError, match=message):
        read_pieces(files)


@pytest.mark.parametrize(("limit", "value"), [("TOTAL_EVENTS", 8), ("TOTAL_BYTES", 80)])
def test_reading_stops_at_the_total(monkeypatch, limit, value):
    monkeypatch.setattr(midi, limit, value)
    pieces, [sentence] = read_pieces([(f"{name}.mid", MIDDLE_C) for name in "abcd"])
    assert len(pieces) == 2
    assert sentence.startswith("c.mid and the files after it were left out")


@given(st.lists(st.integers(0, START) | st.sampled_from([60, 188, 256, 356, START]), max_size=80))
def test_any_indexes_make_a_valid_file_with_no_stuck_note(ids):
    data = write_midi(ids)
    sounding = set()
    for message in mido.MidiFile(file=io.BytesIO(data)):
        if message.type == "note_on":
            assert message.velocity > 0 and message.note not in sounding
            sounding.add(message.note)
        elif message.type == "note_off":
            sounding.remove(message.note)
    assert not sounding
    if notes := decode(ids):
        assert decode(read_piece("a.mid", data).ids) == notes


def test_a_rest_too_long_for_one_message_is_split():
    file = mido.MidiFile(file=io.BytesIO(write_midi([60, *[355] * 270_000, 188])))
    assert max(message.time for message in file.tracks[0]) < 2**28
    assert file.length == pytest.approx(270_000)


def test_the_bundled_tunes():
    pieces, skipped = read_pieces([(path.name, path.read_bytes()) for path in TUNES.glob("*.mid")])
    assert (len(pieces), skipped) == (8, [])
    assert all(30 <= decode(piece.ids)[-1].end <= 60 and not piece.report for piece in pieces)


def format_test(corpora, name):
    return (corpora / "midi" / "format-tests" / f"test-{name}.mid").read_bytes()


@pytest.mark.parametrize(
    "name",
    [
        "c-major-scale",
        "running-status-metaevent",
        "running-status-sysex",
        "smpte-offset",
        "vlq-2-byte",
        "vlq-4-byte",
    ],
)
def test_real_spellings_of_a_scale(corpora, name):
    scale = [(pitch, beat / 2, (beat + 1) / 2) for beat, pitch in enumerate(SCALE)]
    assert heard(format_test(corpora, name)) == scale


def test_real_tracks_in_sequence_and_a_real_pedal(corpora):
    notes = heard(format_test(corpora, "2-tracks-type-2"))
    assert (len(notes), notes[-1][2]) == (16, 9)
    ends = [end for _, _, end in heard(format_test(corpora, "control-40-damper"))]
    assert ends == [0.5, 1, 1.5, 2, 7.5, 7.5, 7.5, 7.5]


def test_real_files_keep_every_note_and_survive_a_round_trip(corpora):
    paths = list((corpora / "midi").rglob("*.mid*"))
    pieces, skipped = read_pieces([(str(path), path.read_bytes()) for path in paths])
    assert len(pieces) == len(paths) - 1
    assert "test-all-gm-percussion.mid holds only drums" in " ".join(skipped)
    for piece in pieces:
        assert read_piece(piece.name, write_midi(piece.ids)).ids == piece.ids
        if piece.name.endswith("running-status-sysex.mid"):  # mido cannot read it alone
            continue
        file = mido.MidiFile(piece.name)
        if file.type == 2:  # mido cannot play these
            continue
        by_pitch = defaultdict(list)
        for note in decode(piece.ids):
            by_pitch[note.pitch].append(note)
        now, struck, bins = 0.0, 0, defaultdict(list)
        for message in file:
            now += message.time
            if message.type == "note_on" and message.velocity:
                struck += 1
                note = min(by_pitch[message.note], key=lambda note: abs(note.start - now))
                assert abs(note.start - now) < 0.00501, piece.name
                bins[note].append(message.velocity // 4)
        assert len(bins) == piece.notes
        assert all(note.velocity // 4 == max(found) for note, found in bins.items())
        merged = [int(text.split()[1]) for text in piece.report if text.startswith("Merged")]
        assert struck == piece.notes + sum(merged)
