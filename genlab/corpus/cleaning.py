"""One file's extracted words -> its tidy part of a book."""

from dataclasses import dataclass

from genlab.corpus.aozora import aozora_title, strip_aozora
from genlab.corpus.extract import Extract, Reading
from genlab.corpus.gutenberg import gutenberg_title, is_cut_short, strip_gutenberg
from genlab.corpus.sizes import check_text_size
from genlab.corpus.tidy import tidy_characters, tidy_lines, tidy_paragraphs
from genlab.corpus.titles import short_title
from genlab.errors import GenlabError
from genlab.wording import count


@dataclass(frozen=True, kw_only=True)
class Part:
    text: str
    lines: str  # with the file's own line breaks, whether or not `text` keeps them
    title: str  # empty if the file gives none
    report: list[str]
    warnings: list[str]
    extract: Extract  # what it was made from


def make_part(extract: Extract, reading: Reading) -> Part:
    name, clean, keep_lines = extract.name, reading.clean, reading.keep_lines
    check_text_size(name, len(extract.text.encode(errors="ignore")))
    whole = tidy_characters(extract.text)
    if not whole.strip():
        raise GenlabError(f"{name} is blank: there is no text in it. Use one with words in it.")

    text, removed = _strip_boilerplate(whole) if clean else (whole, [])
    lines = text
    if extract.lines is not None:
        lines = tidy_characters(extract.lines)
        if clean:
            lines, _ = _strip_boilerplate(lines)
    text = tidy_lines(lines) if keep_lines else tidy_paragraphs(text)
    if not text:
        raise GenlabError(f"{name} holds only boilerplate. Turn cleaning off to read it as it is.")

    warnings = list(extract.warnings)
    if extract.encoding_guess:
        warnings.append(extract.encoding_guess.warning)
    warnings += unreadable_characters(name, text)
    if is_cut_short(whole):
        warnings.append(
            f"{name} is cut short: it has Project Gutenberg's start line but no end line. "
            "Download it again to get the whole book."
        )
    summary = f"Read {name} as {extract.format}: {count(len(text), 'character')}."
    notes = extract.notes if keep_lines else extract.notes + extract.paragraph_notes
    titles = (gutenberg_title(whole), aozora_title(whole), extract.title)
    return Part(
        text=text,
        lines=lines,
        title=next(filter(None, map(short_title, titles)), ""),
        report=[summary, *notes, *removed],
        warnings=warnings,
        extract=extract,
    )


def unreadable_characters(name: str, text: str) -> list[str]:
    """A warning, if decoding left any."""
    if broken := text.count("\ufffd"):
        return [f"{name} has {count(broken, 'unreadable character')}, shown as \ufffd."]
    return []


def _strip_boilerplate(text: str) -> tuple[str, list[str]]:
    text, gutenberg_notes = strip_gutenberg(text)
    text, aozora_notes = strip_aozora(text)
    return text, gutenberg_notes + aozora_notes
