"""A folder of books as one stream of tokens, in the several styles in which books come."""

import gzip
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from genlab.corpus import read_book
from genlab.errors import GenlabError
from genlab.scoring.fingerprints import BASE_SPACING, Fingerprints, fingerprints
from genlab.vocab import UNK, SplitText, VocabOptions, split_text
from genlab.vocab.scripts import BREAK

OPTIONS = VocabOptions(keep_case=True, keep_paragraphs=True)
STRAIGHT = {"“": '"', "”": '"', "‘": "'", "’": "'"}
ALWAYS = [*STRAIGHT, '"', "'", "—", "-", BREAK]  # the styles need these entries
CAPITALISED_SHARE = 0.025  # of the entries are the commonest words again, with a capital
STRETCH = 4_096  # tokens that share one style
# The share of stretches in each style. Capitals and paragraphs are options that few people set.
KEEP_CASE, KEEP_PARAGRAPHS, STRAIGHT_QUOTES, DOUBLE_HYPHENS = 0.06, 0.3, 0.5, 0.55


@dataclass(frozen=True, kw_only=True)
class ReadingList:
    titles: list[str]
    entries: list[str]
    names: list[str]  # the entries that are nearly always written with a capital
    stream: np.ndarray  # with capitals, paragraphs, curly quotes and dashes
    fingerprints: Fingerprints

    def restyled(self, rng: np.random.Generator) -> np.ndarray:
        """The stream, with a style drawn for each stretch."""
        index = {entry: number for number, entry in enumerate(self.entries)}
        lowered = np.array([index.get(entry.lower(), index[entry]) for entry in self.entries])
        straightened = np.array([index[STRAIGHT.get(entry, entry)] for entry in self.entries])
        stretches = []
        for start in range(0, len(self.stream), STRETCH):
            ids = self.stream[start : start + STRETCH]
            if rng.random() >= KEEP_CASE:
                ids = lowered[ids]
            if rng.random() >= KEEP_PARAGRAPHS:
                ids = ids[ids != index[BREAK]]
            if rng.random() < STRAIGHT_QUOTES:
                ids = straightened[ids]
            if rng.random() < DOUBLE_HYPHENS:
                is_dash = ids == index["—"]
                ids = np.repeat(np.where(is_dash, index["-"], ids), np.where(is_dash, 2, 1))
            stretches.append(ids.astype(np.int32))
        return np.concatenate(stretches)


def read_list(folder: Path, size: int) -> ReadingList:
    """`size` is the number of entries. A book may be in any format, and may be gzipped."""
    books = dict(_books(folder))
    if not books:
        raise GenlabError(f"{folder} holds no books.")
    counts: Counter[str] = Counter()
    for book in books.values():
        counts.update(dict(zip(book.words, np.bincount(book.stream).tolist(), strict=False)))
    entries, names = _choose_entries(counts, size)

    index = {entry: number for number, entry in enumerate(entries)}
    streams, keys = [], []
    for book in books.values():
        ids = [index.get(word, index.get(word.lower(), index[UNK])) for word in book.words]
        streams.append(np.array(ids, np.int32)[book.stream])
        keys.append(fingerprints(book, 0, len(book), BASE_SPACING).keys)
    return ReadingList(
        titles=list(books),
        entries=entries,
        names=names,
        stream=np.concatenate(streams),
        fingerprints=Fingerprints(np.unique(np.concatenate(keys)), BASE_SPACING),
    )


def typeset(text: str) -> str:
    """Curly quotes and real dashes. Every other style can be made from these."""
    text = re.sub(r"-{2,}", "—", text.replace("``", "“").replace("`", "‘"))
    opening = r"(?:^|(?<=[\s(\[“‘])|(?<=[—_])(?=.\w))"
    text = re.sub(rf'{opening}"(?=\S)', "“", text).replace('"', "”")
    return re.sub(rf"{opening}'(?=\S)", "‘", text).replace("'", "’")


def _books(folder: Path) -> Iterator[tuple[str, SplitText]]:
    for path in sorted(folder.glob("[!.]*")):
        name, data = path.name.removesuffix(".gz"), path.read_bytes()
        if path.suffix == ".gz":
            data = gzip.decompress(data)
        yield Path(name).stem, split_text(typeset(read_book([(name, data)]).text), OPTIONS)


def _choose_entries(counts: Counter[str], size: int) -> tuple[list[str], list[str]]:
    """The commonest words, a few of them with a capital too, and UNK; then the names."""
    lowercase: Counter[str] = Counter()
    for word, count in counts.items():
        lowercase[word.lower()] += count
    names = {word for word in lowercase if word.isalpha() and counts[word] < lowercase[word] / 10}
    capitalised = [
        word
        for word, _ in counts.most_common()
        if word.istitle() and word.isalpha() and word.lower() not in names
    ][: int(CAPITALISED_SHARE * size)]
    commonest = [word for word, _ in lowercase.most_common()]
    entries = list(dict.fromkeys([*ALWAYS, *capitalised, *commonest]))[: size - 1]
    return [*entries, UNK], [entry for entry in entries if entry in names]
