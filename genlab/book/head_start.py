"""A head start: the model that a run begins from, whether it helps, and what it has read."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from genlab.common import folders
from genlab.common.errors import GenlabError
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.runs.base import Base, find_bases
from genlab.runs.run import Record, Run
from genlab.runs.schema import BASE, HeadStart, RunInfo
from genlab.runs.weights import load_run
from genlab.scoring.copying import (
    RUN_SPACING,
    STOCK_PHRASES,
    Fingerprints,
    fingerprints,
    is_much_of,
)
from genlab.training.transfer import Lexicon
from genlab.vocab import SplitText, VocabOptions, Vocabulary, split_text
from genlab.vocab.options import KIND_NAMES
from genlab.writing.writer import read_vocabulary

FEWEST_KNOWN = 0.8  # of a book's running words; a base knows about half in a foreign language


@dataclass(frozen=True, eq=False, kw_only=True)
class Start:
    """A base, or a person's own run."""

    name: str  # "base", or the run's folder
    sha256: str  # changes if its weights do
    options: VocabOptions
    config: ModelConfig
    lexicon: Lexicon
    network: Callable[[], GPT]  # it may be shared, so it is never changed
    base_language: str | None  # the code of the base that it is, or descends from
    has_read: Fingerprints | None  # besides the reading list; None if that cannot be told
    language: str = ""  # of a base, such as "Spanish"
    record: Record | None = None  # of a run
    # The pages ask every base about the book at every click.
    _known: WeakKeyDictionary[SplitText, float] = field(default_factory=WeakKeyDictionary)

    def objection(self, book: SplitText, vocabulary: Vocabulary) -> str | None:
        """A sentence on why this start would not help with the book, or None if it would."""
        who, kind = "The base" if self.name == BASE else self.name, vocabulary.options.kind
        if len(self.lexicon.entries) == 1:
            return f"{who} has only one entry, so it has learned nothing that could help."
        if kind != self.options.kind:
            known_kind = KIND_NAMES[self.options.kind]
            return f"{who} knows {known_kind}, so it cannot help with {KIND_NAMES[kind]}."
        if self.name != BASE:
            return None
        if book.options.is_list:
            return "The base has read novels, so it cannot help with a list."
        known = self.known_running_words(book)
        if known < FEWEST_KNOWN:
            languages = ", ".join(sorted(base.language for base in open_bases().values()))
            return (
                f"The languages with a head start are: {languages}. None of their bases knows more "
                f"than {known:.0%} of this text's words, which is too few to help."
            )
        return None

    def head_start(self, book: SplitText, vocabulary: Vocabulary) -> HeadStart:
        rows = self.lexicon.rows_for(lexicon_of(vocabulary, np.array(vocabulary.counts)))
        is_known = [row is not None for index, row in enumerate(rows) if index != vocabulary.unk]
        return HeadStart(
            location=self.name if self.name == BASE else _full_path(self.name),
            sha256=self.sha256,
            known_share=sum(is_known) / max(len(is_known), 1),
            seen_before=self._has_seen(book),
            base_language=self.base_language,
            is_traced=self.has_read is not None,
        )

    def _has_seen(self, book: SplitText) -> bool | None:
        if self.record and (book.options.is_list or self.options.is_list):
            return _has_read_items(self.record, self.options, book)
        if self.base_language:
            base = find_bases(folders.BASE).get(self.base_language)
            if not base:  # the run came from someone who had added a language
                return None
            reading_list = _base_fingerprints(base)
            if reading_list.cover_held_out(book, STOCK_PHRASES) or reading_list.cover_most(book):
                return True
        return None if self.has_read is None else self.has_read.cover_held_out(book)

    def known_running_words(self, book: SplitText) -> float:
        """The share of the training part's running words that this start has an entry for."""
        if book in self._known:
            return self._known[book]
        counts = np.bincount(book.stream[: book.cut], minlength=len(book.words))
        is_word = np.array([word[0].isalpha() for word in book.words], bool)
        is_known = np.array([word.lower() in self.lexicon.index for word in book.words], bool)
        self._known[book] = counts[is_word & is_known].sum() / max(counts[is_word].sum(), 1)
        return self._known[book]


def open_start(name: str, book: SplitText) -> Start:
    """A run by its folder or, for "base", the base that knows most of the book's running words."""
    if name != BASE:
        return _open_run(name)
    return max(open_bases().values(), key=lambda base: base.known_running_words(book))


def open_bases() -> dict[str, Start]:
    """Every base, by its language's code. Weights and fingerprints are read only when used."""
    return {code: _open_base(base, code) for code, base in find_bases(folders.BASE).items()}


def base_name(info: RunInfo) -> str:
    """Such as "Spanish base". It is only "base" if this installation lacks the run's language."""
    base = open_bases().get(info.base_language or "")
    return f"{base.language} base" if base else "base"


def start_of(info: RunInfo) -> Start | None:
    """The model that a run began from, or None. Raises if it has gone or changed since."""
    if not info.head_start:
        return None
    location = os.path.expanduser(info.head_start.location)  # noqa: PTH111 (never raises)
    if location == BASE:
        start = open_bases().get(info.base_language or "")
    else:
        try:  # both runs may have been moved
            start = _open_run(location if Path(location).exists() else info.start)
        except GenlabError as error:
            raise GenlabError(f"This run starts from {info.start}. {error}") from error
    if not start or start.sha256 != info.head_start.sha256:
        name = "the base" if info.start == BASE else info.start
        raise GenlabError(f"This run starts from {name}, which has changed since. Train a new run.")
    return start


def has_earlier_base(info: RunInfo) -> bool:
    """Whether a run was planned on a base that an earlier version of genlab shipped."""
    if not info.head_start or info.head_start.location != BASE:
        return False
    return all(base.sha256 != info.head_start.sha256 for base in open_bases().values())


def lexicon_of(vocabulary: Vocabulary, counts: np.ndarray) -> Lexicon:
    prose = vocabulary.prose
    closing = {mark for mark, uses in prose.uses.items() if uses.closes + uses.joins > uses.opens}
    return Lexicon(
        entries=vocabulary.entries, counts=counts, names=prose.spellings, closing_quotes=closing
    )


def training_fingerprints(book: SplitText, start: Start | None) -> Fingerprints:
    """All that a run on this book will have read, besides the reading list."""
    own = fingerprints(book, 0, book.cut, RUN_SPACING)
    if start and start.has_read:
        return Fingerprints(np.union1d(own.keys, start.has_read.keys), RUN_SPACING)
    return own


@cache
def _open_base(base: Base, code: str) -> Start:
    info = base.info()
    return Start(
        name=BASE,
        sha256=info.sha256,
        options=VocabOptions(),
        config=info.model,
        lexicon=info.lexicon(),
        network=lambda: _base_network(base),
        base_language=code,
        language=info.language,
        has_read=Fingerprints(np.empty(0, np.uint32), RUN_SPACING),
    )


@lru_cache(maxsize=2)  # every preview, and every run of a sweep, reads the base
def _base_network(base: Base) -> GPT:
    return base.network()


@cache
def _base_fingerprints(base: Base) -> Fingerprints:
    return base.fingerprints()


def _open_run(name: str) -> Start:
    run = Run(Path(name))
    if (info := run.info()).kind != "novel":
        raise GenlabError(f"{name} holds a {info.kind} model, so a book cannot start from it.")
    network, record = load_run(run)
    assert record.checkpoint
    vocabulary = read_vocabulary(record.vocabulary, info)
    return Start(
        name=name,
        sha256=record.checkpoint.sha256,
        options=vocabulary.options,
        config=info.config.model,
        lexicon=lexicon_of(vocabulary, counts_as_shown(vocabulary)),
        network=lambda: network,
        base_language=info.base_language,
        has_read=_run_fingerprints(record, vocabulary),
        record=record,
    )


def _full_path(folder: str) -> str:
    """A path that works from anywhere. It has ~ for the home, so a download names no user."""
    path = Path(folder).absolute()
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def _has_read_items(record: Record, options: VocabOptions, book: SplitText) -> bool | None:
    """Whether a run has trained on a list's held-out items; None if that cannot be told.

    Fingerprints cannot tell, since a list is shuffled. Hashes of single items could, but anyone
    could find a list's items from them by guessing. So this reads the run's text.
    """
    if not book.options.is_list or record.text is None:
        return None
    theirs = split_text(record.text, book.options, record.info.source.starts)
    stop = theirs.cut if options.is_list else len(theirs)
    held_out = set(book.items(book.cut, len(book))) - set(book.items(0, book.cut))
    if is_much_of(len(held_out.intersection(theirs.items(0, stop))), len(held_out)):
        return True
    return None if record.info.head_start else False


def counts_as_shown(vocabulary: Vocabulary) -> np.ndarray:
    """The entries' counts as training shows them: a word seen once is UNK half the time."""
    counts = np.array(vocabulary.counts)
    if vocabulary.unk is not None:
        counts[vocabulary.unk] += np.sum(counts == 1) // 2
    return counts


def _run_fingerprints(record: Record, vocabulary: Vocabulary) -> Fingerprints | None:
    """All that a run has read besides a base's novels, or None if that cannot be told."""
    head_start = record.info.head_start
    if head_start and not head_start.is_traced:
        return None
    if record.fingerprints is not None:
        return Fingerprints.from_bytes(record.fingerprints, RUN_SPACING)
    if record.text is None or head_start:
        return None
    book = split_text(record.text, vocabulary.options, record.info.source.starts)
    return training_fingerprints(book, start=None)
