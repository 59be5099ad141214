"""MIDI files as programs write them -> the plain form that mido reads without loss.

mido refuses a RIFF wrapper, an unknown chunk, an escape event and an odd key signature. It drops
the time of an unknown meta event, and misreads running status after a system-exclusive message.
None of these affects the notes, so they are taken out before mido sees the file.
"""

import io
import struct
from collections.abc import Iterator

HEADER, TRACK = b"MThd", b"MTrk"
META, SET_TEMPO = 0xFF, 0x51
SYSTEM_EXCLUSIVE = (0xF0, 0xF7)
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # other system messages have none
EMPTY_TEXT = b"\xff\x01\x00"  # stands in for an unused event, and keeps its time
LARGEST_VALUE = 127
LONGEST_NUMBER = 8  # bytes; the standard allows 4


def find_midi(data: bytes) -> bytes | None:
    """The standard MIDI file that `data` is, or that it wraps as a .rmi file does."""
    if data.startswith(b"RIFF") and data[8:12] == b"RMID" and HEADER in data:
        return data[data.index(HEADER) :]
    return data if data.startswith(HEADER) else None


def repair(data: bytes) -> tuple[bytes, int]:
    """The file with only its channel messages and tempos, and how many values were lowered to 127.

    Raises ValueError or EOFError if the file is damaged.
    """
    (_, header), *chunks = _chunks(data)
    tracks = [body for kind, body in chunks if kind == TRACK]
    if len(tracks) != int.from_bytes(header[2:4]):
        raise ValueError("The header miscounts the tracks")
    file, clipped = bytearray(_chunk(HEADER, header)), 0
    for track in tracks:
        events = bytearray()
        for delta, message in _events(track):
            if message[0] != META and message[-1] > LARGEST_VALUE:
                message = message[:-1] + bytes([LARGEST_VALUE])
                clipped += 1
            events += delta + message
        file += _chunk(TRACK, bytes(events))
    return bytes(file), clipped


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each whole chunk's type and body. Padding after the last one is ignored."""
    start = 0
    while start + 8 <= len(data):
        kind, size = struct.unpack_from(">4sI", data, start)
        start += 8 + size
        if start <= len(data):
            yield kind, data[start - size : start]


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">4sI", kind, len(body)) + body


def _events(track: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each event's delta time as written, and its message with the status byte in full."""
    stream = io.BytesIO(track)
    running_status = None
    while (start := stream.tell()) < len(track):
        _read_number(stream)
        delta = track[start : stream.tell()]
        [status] = _read(stream, 1)
        if status < 0x80:  # running status: this is the first data byte
            if running_status is None:
                raise ValueError("A message has no status")
            status = running_status
            stream.seek(-1, io.SEEK_CUR)
        if status < 0xF0:
            running_status = status
        yield delta, _read_message(stream, status)


def _read_message(stream: io.BytesIO, status: int) -> bytes:
    if status < 0xF0:
        has_one_data_byte = 0xC0 <= status < 0xE0  # program change and channel pressure
        return bytes([status]) + _read(stream, 1 if has_one_data_byte else 2)
    if status == META:
        [kind] = _read(stream, 1)
        contents = _read(stream, _read_number(stream))
        if kind == SET_TEMPO:
            if len(contents) < 3:
                raise ValueError("A tempo is incomplete")
            return bytes([META, SET_TEMPO, 3]) + contents[:3]
    elif status in SYSTEM_EXCLUSIVE:
        _read(stream, _read_number(stream))
    else:
        _read(stream, SYSTEM_DATA_BYTES.get(status, 0))
    return EMPTY_TEXT


def _read_number(stream: io.BytesIO) -> int:
    """A variable-length quantity: seven bits a byte, with the top bit set on all but the last."""
    number = 0
    for _ in range(LONGEST_NUMBER):
        [byte] = _read(stream, 1)
        number = (number << 7) | (byte & 0x7F)
        if byte < 0x80:
            return number
    raise ValueError("A number never ends")


def _read(stream: io.BytesIO, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
