"""One or more files -> one book: its clean text, its name, and a report of what was left out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, repeat
from pathlib import PurePath

from genlab.common.errors import GenlabError
from genlab.common.limits import check_text_size
from genlab.common.wording import count, left_out
from genlab.common.zips import without_compression
from genlab.corpus.clean import (
    aozora_title,
    gutenberg_title,
    indents_note,
    is_cut_short,
    one_line,
    strip_ao3,
    strip_aozora,
    strip_gutenberg,
    tidy_characters,
    tidy_lines,
    tidy_paragraphs,
    undo_notation,
)
from genlab.corpus.decode import WAY_OUT, among_others, check_encoding, unreadable_characters
from genlab.corpus.extract import DEFAULT_READING, Extract, Files, Reading, not_blank, with_rows
from genlab.corpus.files import PLAIN, read_texts, unpacked
from genlab.corpus.form import Form, suggest_form
from genlab.corpus.margins import strip_text_margins
from genlab.corpus.phrases import (
    GONE,
    ILLUSTRATION,
    close_gaps,
    drop_phrases,
    phrase_notes,
    recurring_lines,
    strip_addresses,
)
from genlab.corpus.stamps import MARK, Cleaned, strip_stamps

BETWEEN_FILES = "\n\n"
PASTED = "Pasted text"
SPECIAL_TOKEN = re.compile(r"<\|\w{1,40}\|>")  # as in <|endoftext|>
MOST_FOUND_MARKERS = 10
# Tidying would remove two characters that cleaning needs: the form feed at a page's end, and the
# invisible mark that an iPhone puts before its own words.
CLUES = re.compile(rf"(\f|{MARK}(?<=\s.)(?=<|[^\W\d]))")

LONGEST_TITLE = 60  # characters
LONGEST_WITH_SUBTITLE = 40
# "Frankenstein; or, The Modern Prometheus", "Emma, by Jane Austen", "The Ferry | My blog"
AFTER_TITLE = re.compile(r" ?; |[,:.] or\b|, by | \| ", re.IGNORECASE)
BEFORE_SUBTITLE = re.compile(r": | [-–—/] |—| \(")
# What programs write where nobody gave a title.
PLACEHOLDER = re.compile(
    r"""(?:untitled|unknown|(?:no|your|page|book)\ title|title|index|home|none|default
    |(?:new\ |word\ )?(?:document|page)|unbenannt|sans\ titre|sin\ título)
    (?:\ document|\ page|\ here)?[-\s\d]*
    | microsoft\ \w+\ -\ .*
    | .*\.(?:docx?|rtf|odt|pdf|txt|x?html?|epub|tex|dvi|ps|indd|qxd|pages|md)
    | (?:https?://|[a-z]:\\|/).*
    | [-\da-f]{16,} | \d{5,} | \W*""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Book:
    name: str  # its title, or else its file's name
    text: str  # NFC, with LF line ends; one blank line between paragraphs unless lines are kept
    report: tuple[str, ...]  # sentences: what was read and what was left out, file by file
    starts: tuple[int, ...] = (0,)  # where in `text` each file, or member of a zip, begins
    warnings: tuple[str, ...] = ()  # sentences that need attention; they are not in the report
    form: Form = "prose"  # judged with the files' own line breaks
    columns: tuple[str, ...] = ()  # the names of the first table's columns
    used_columns: tuple[str, ...] = ()  # those of them that were read
    recurring: tuple[tuple[str, int], ...] = ()  # lines and their counts, before any is dropped
    reading: Reading = DEFAULT_READING
    found_markers: tuple[str, ...] = ()  # such as <|endoftext|>, to offer as markers


def read_book(files: Files, reading: Reading = DEFAULT_READING) -> Book:
    """Join (file name, contents) pairs in order. A zip gives the texts in it, in natural order."""
    if not files:
        raise GenlabError(f"No file was given. {WAY_OUT}")
    if reading.encoding is not None:  # in a zip, a wrong name would only skip each member
        check_encoding(reading.encoding)
    names: list[str] = []
    parts: list[Extract] = []
    size = 0
    for file, encoding in zip(files, chain(reading.file_encodings, repeat(None)), strict=False):
        name, data = unpacked(*file)
        shared = reading if len(files) == 1 else among_others(data, reading)
        extracts = read_texts(name, data, replace(shared, encoding=encoding or shared.encoding))
        cleaned = [_cleaned(extract, reading) for extract in extracts]
        size += sum(len(part.text.encode()) for part in cleaned)
        check_text_size(f"With {name}, the book", size)
        is_one_text = cleaned[0].name == name
        names.append((is_one_text and cleaned[0].title) or file_stem(name))
        parts += cleaned
    name = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
    return _join(name, parts, reading)


def book_from_text(text: str, reading: Reading = DEFAULT_READING) -> Book:
    """Tidy text that came without a file. Markup in it stays as typed."""
    part = _cleaned(not_blank(Extract(name=PASTED, format=PLAIN, text=text)), reading)
    return _join(part.title or PASTED, [part], replace(reading, as_typed=True))


def _join(name: str, parts: list[Extract], reading: Reading) -> Book:
    report = [sentence for part in parts for sentence in part.notes]
    warnings = [sentence for part in parts for sentence in part.warnings]
    lines = BETWEEN_FILES.join(part.lines or "" for part in parts)
    columns = next((part.columns for part in parts if part.columns), {})
    parts = [part for part in parts if part.text]
    if not parts:
        if lines.strip():
            raise GenlabError(f"Nothing is left of {name} without those phrases. Drop fewer.")
        raise GenlabError(f"{name} holds only boilerplate. Turn cleaning off to read it as it is.")
    if reading.columns and not columns:
        raise GenlabError(
            f"There is no column “{one_line(reading.columns[0])}” to read in {name}. "
            "Choose a column only for a CSV, TSV, Excel or JSON Lines file that has it."
        )

    texts = [part.text for part in parts]
    if marker := _end_marker(parts, reading.markers):
        texts = [_with_marker(part, marker, reading) for part in parts]
        report.append(f"The marker {marker} follows each file or row.")
    # The end of each file is held out. So a file's marker counts as the start of the next file,
    # or training would never show it.
    ends = accumulate(len(text) + len(BETWEEN_FILES) for text in texts[:-1])
    starts = [end - len(marker + BETWEEN_FILES) if marker else end for end in ends]

    are_posts = all(part.are_posts for part in parts)
    form = suggest_form(lines, are_posts=are_posts)
    recurring = recurring_lines(lines, "verse" if are_posts else form)
    return Book(
        name=name,
        text=BETWEEN_FILES.join(texts),
        report=(*report, *phrase_notes(lines, reading.drop, recurring)),
        starts=(0, *starts),
        warnings=tuple(warnings),
        form=form,
        columns=tuple(columns),
        used_columns=tuple(name for name, is_used in columns.items() if is_used),
        recurring=recurring,
        reading=reading,
        found_markers=_found_markers(lines),
    )


def _found_markers(text: str) -> tuple[str, ...]:
    """The commonest special tokens. Those that end a text come first, to be put after each file."""
    common = Counter(SPECIAL_TOKEN.findall(text)).most_common(MOST_FOUND_MARKERS)
    return tuple(sorted((token for token, _ in common), key=lambda token: "end" not in token))


def _end_marker(parts: list[Extract], markers: Sequence[str]) -> str:
    """The marker to put after each of several files or rows, or "" for none.

    It is the first one that stands nowhere else. A marker inside the text has another meaning.
    """
    documents = [document for part in parts for document in part.rows or [part.text]]
    for marker in markers if len(documents) > 1 else ():
        if not any(marker in document.removesuffix(marker) for document in documents):
            return marker
    return ""


def _with_marker(part: Extract, marker: str, reading: Reading) -> str:
    """A file's text, with the marker after it or after each of its rows."""

    def ended(document: str) -> str:
        return document if document.endswith(marker) else f"{document} {marker}"

    if part.rows:
        part = _cleaned(with_rows(part, [ended(row) for row in part.rows]), reading)
    return ended(part.text)


def _cleaned(extract: Extract, reading: Reading) -> Extract:
    """A file's part of the book. Its `lines` are cleaned too, but keep the dropped phrases."""
    name = extract.name
    check_text_size(name, len(extract.text.encode(errors="ignore")))
    whole = _tidy(extract.text)
    paragraphs = _clean(whole, reading)
    lines = paragraphs if extract.lines is None else _clean(_tidy(extract.lines), reading)
    chosen = lines if reading.keep_lines else paragraphs
    text, _ = drop_phrases(chosen.text, reading.drop)
    text = tidy_lines(text) if reading.keep_lines or chosen.is_chat else tidy_paragraphs(text)

    opening = f"Read {name} as {extract.format}: {count(len(text), 'character')}."
    warnings = extract.warnings + unreadable_characters(name, text)
    if is_cut_short(whole):
        warnings.append(
            f"{name} is cut short: it has Project Gutenberg's start line but no end line. "
            "Download it again to get the whole book."
        )
    titles = (gutenberg_title(whole), aozora_title(whole), extract.title)
    notes = [opening, *left_out(extract.removed), *extract.notes, *chosen.notes]
    return replace(
        extract,
        text=text,
        lines=lines.text,
        title=next(filter(None, map(short_title, titles)), ""),
        notes=notes + indents_note(chosen.text),
        warnings=warnings,
        are_posts=extract.are_posts or lines.is_chat,
    )


def _tidy(text: str) -> str:
    """The text with tidy characters, and with the clues that `_clean` needs."""
    pieces = CLUES.split(text) if "\f" in text or MARK in text else [text]
    pieces[::2] = map(tidy_characters, pieces[::2])
    return "".join(pieces)


def _clean(text: str, reading: Reading) -> Cleaned:
    """Leave out what cannot be somebody's sentence."""
    if reading.no_clean:
        return Cleaned(text.replace("\f", "\n").replace(MARK, ""), [])
    text, notes = undo_notation(text, reading.markers)
    for strip in (strip_text_margins, strip_gutenberg, strip_aozora, strip_ao3):
        text, removed = strip(text)
        notes += removed
    text, stamps, is_chat = strip_stamps(text)
    text, pictures = ILLUSTRATION.subn(GONE, text.replace(MARK, ""))
    text, addresses = strip_addresses(text)
    notes += [*stamps, *left_out({"[Illustration] note": pictures}), *addresses]
    return Cleaned(close_gaps(text), notes, is_chat)


def short_title(title: str) -> str:
    """The title without its subtitle, author or site. Empty if it is not a real title."""
    title = one_line(title[:1_000])
    if PLACEHOLDER.fullmatch(title):
        return ""
    title = AFTER_TITLE.split(title)[0]
    if len(title) > LONGEST_WITH_SUBTITLE:
        title = BEFORE_SUBTITLE.split(title)[0]
    if len(title) > LONGEST_TITLE:
        title = title[:LONGEST_TITLE].rsplit(" ", 1)[0].rstrip(",") + "…"
    return title.strip(" ,:")


def file_stem(name: str) -> str:
    """The name without its folders and suffix. A folder's name ends in "/", and has no suffix."""
    if name.endswith("/"):
        return PurePath(name).name or "Untitled"
    # Not `stem`, which would cut "Dr. Jekyll" to "Dr".
    name = without_compression(PurePath(name).name)
    return re.sub(r"(?<=.)(?:\.(?:epub|fb2)\.zip|\.\w{1,8})$", "", name)
