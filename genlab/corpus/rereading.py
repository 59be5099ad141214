"""Every text that a run may have made of some files.

A run downloaded without its text knows only the text's hash, not the options it was read with.
"""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import product

from genlab.corpus.bundles import Contents, read_contents
from genlab.corpus.decoding import ENCODINGS, decode
from genlab.corpus.extract import Extract, ReadOptions
from genlab.corpus.reading import Files, join_contents, read_book
from genlab.errors import GenlabError


def possible_texts(files: Files) -> Iterator[str]:
    """Each distinct text once, likeliest first. Each is made only when it is asked for.

    If the files cannot be read in any way, the error is that of the default reading.
    """
    seen_readings: set[bytes] = set()
    seen_texts: set[bytes] = set()
    for reading in _readings(files):
        if not _is_new(_words_of(reading), seen_readings):
            continue
        for keep_lines, clean in product((False, True), (True, False)):
            with suppress(GenlabError):
                text = join_contents(reading, clean=clean, keep_lines=keep_lines).text
                if _is_new(text, seen_texts):
                    yield text
    if not seen_texts:
        read_book(files)


def _readings(files: Files) -> Iterator[list[Contents]]:
    """The files as each choice of encoding and column extracts them."""
    yield from _try_reading(files, ReadOptions())
    yield from _try_reading(files, ReadOptions(as_version_0_1=True))
    yield from _as_pasted(files)
    encodings = [] if all(data.startswith(b"%PDF-") for _, data in files) else list(ENCODINGS)
    for encoding in [None, *encodings]:
        columns: dict[str, None] = {}  # an ordered set
        # Asking for a column also reveals a table that is otherwise read as plain text.
        for column in (None, "1"):
            for reading in _try_reading(files, ReadOptions(encoding=encoding, column=column)):
                yield reading
                columns |= dict.fromkeys(_columns_of(reading))
        for column in columns:
            yield from _try_reading(files, ReadOptions(encoding=encoding, column=column))


def _try_reading(files: Files, options: ReadOptions) -> list[list[Contents]]:
    """One reading, or none if the files cannot be read with these options."""
    try:
        return [[read_contents(name, data, options) for name, data in files]] if files else []
    except GenlabError:
        return []


def _as_pasted(files: Files) -> Iterator[list[Contents]]:
    """Text that was pasted in, and saved to a file since, kept its markup."""
    if len(files) == 1:
        [(name, data)] = files
        with suppress(GenlabError):
            extract = Extract(name=name, format="plain text", text=decode(name, data).text)
            yield [Contents(name, [extract])]


def _columns_of(reading: list[Contents]) -> Iterator[str]:
    """Every way to ask for a column. With several tables, a name and a number may differ."""
    tables = [extract.columns for extract in _extracts(reading) if extract.columns]
    for table in tables:
        yield from (str(number) for number in range(1, len(table.names) + 1))
        if len(tables) > 1 or table.first_row != table.names:
            yield from filter(None, table.names + table.first_row)


def _extracts(reading: list[Contents]) -> list[Extract]:
    return [extract for contents in reading for extract in contents.extracts]


def _words_of(reading: list[Contents]) -> str:
    return "\0".join(f"{extract.text}\0{extract.lines}" for extract in _extracts(reading))


def _is_new(text: str, seen: set[bytes]) -> bool:
    digest = sha256(text.encode(errors="replace")).digest()
    is_new = digest not in seen
    seen.add(digest)
    return is_new
