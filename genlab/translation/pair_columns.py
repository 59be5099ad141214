"""Guessing a table's header, and which two of its columns hold the sentence pairs."""

import re

from genlab.corpus.tables.headings import TITLE_ROWS, labels_numbers
from genlab.corpus.tables.rows import Row, holds_words, sample_column
from genlab.errors import GenlabError

HEADINGS = re.compile(
    """(?x) source | target | src | tgt | trg | input | output | original | translation
    | sentences? | phrases? | words? | te?xt | lang | language | id | attribution | front | back
    | english | french | german | spanish | italian | portuguese | dutch | russian | polish | czech
    | swedish | danish | norwegian | finnish | greek | turkish | ukrainian | arabic | hebrew | hindi
    | chinese | japanese | korean | vietnamese | latin | anglais | fran[cç]ais | allemand | espagnol
    | deutsch | englisch | französisch | espa[nñ]ol | ingl[eéê]s | italiano | português | русский
    | cible | traduction | texte | quelle | ziel | übersetzung | origen | destino | traducción"""
)
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_]\w{2,4})?", re.IGNORECASE)
COMMON_CODE = re.compile(r"eng?|fr[ae]?|deu?|es|spa|ita?|pt|por|nld?|rus?|zh|cmn|ja|jpn")
ROLES = ({"source", "target"}, {"src", "tgt"}, {"src", "trg"}, {"input", "output"})
ROW_NUMBER = re.compile(r"(?:.*[_ ])?id|index|no\.?|#", re.IGNORECASE)


def find_pair_header(rows: list[Row]) -> Row | None:
    """The row that names the columns. One below the first needs two known names to count."""
    for position, row in enumerate(rows[:TITLE_ROWS]):
        cells = [cell.lower() for cell in row.filled]
        if any(cell[-1] in ".!?。" and " " in cell for cell in cells):
            continue
        known = sum(map(_is_heading, cells))
        only_codes = all(map(LANGUAGE_CODE.fullmatch, cells))
        if position == 0 and (known or (only_codes and any(map(COMMON_CODE.fullmatch, cells)))):
            return row
        if position == 0 and len(rows) > 2 and labels_numbers(row, rows[1:]):
            return row
        if known >= 2 or (only_codes and all(map(COMMON_CODE.fullmatch, cells))):
            return row
    return None


def _is_heading(cell: str) -> bool:
    """Such as "english", "source_text", "text (fr)" or "french words/sentences"."""
    words = [word for word in re.split(r"[-\s\d_/()#:]+", cell) if word]
    words = [word for word in words if not COMMON_CODE.fullmatch(word)]
    return bool(words) and all(map(HEADINGS.fullmatch, words))


def guess_pair_columns(name: str, names: tuple[str, ...], rows: list[Row]) -> tuple[int, int]:
    """The first two columns of sentences. Failing that: labels, then numbers, then row numbers."""
    headings = [title.lower() for title in names]
    roles = next((pair for pair in ROLES if pair <= set(headings)), set())
    doubts = {}  # for each column, reasons to pass it over, the weightiest first
    for column, heading in enumerate(headings):
        cells = sample_column(rows, column)
        if not any(cells):
            continue
        texts = [cell for cell in cells if holds_words(cell)]
        if not texts and heading in roles:  # numbers that the header calls a source or a target
            texts = cells
        doubts[column] = (
            not texts and bool(ROW_NUMBER.fullmatch(heading)),
            not texts,
            len(texts) <= len(cells) / 2,
            all(map(LANGUAGE_CODE.fullmatch, texts)),
            len(set(texts)) <= len(texts) / 4,
        )
    if len(doubts) < 2:
        raise GenlabError(
            f"{name} does not have two columns of sentences. Give each sentence its translation."
        )
    source, target = sorted(sorted(doubts, key=lambda column: doubts[column])[:2])
    return source, target
