"""Making a vocabulary: count the tokens, sort them, cut the rare ones, append UNK."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from genlab.vocab.options import VocabOptions
from genlab.vocab.pieces import CharVocabulary, Merges, SubwordVocabulary, learn_merges
from genlab.vocab.prose import Prose
from genlab.vocab.splitting import SplitText
from genlab.vocab.vocabulary import UNK, Vocabulary

SUBWORDS = 2_000  # how many entries, unless a size is given
MERGE_SAMPLE = 1_000_000  # subwords are learned from at most about this many words


def build_vocabulary(book: SplitText, options: VocabOptions) -> Vocabulary:
    stop = book.cut if options.vocab_from == "train" else len(book)
    if options.kind == "subword":
        return _build_subwords(book, stop, options)
    kind = CharVocabulary if options.kind == "char" else Vocabulary
    counts = kind([], [], options, book).count_tokens(book, 0, stop)

    # Sorting is stable, so tokens with equal counts stay in order of first appearance.
    entries = [token for token, count in counts.most_common() if count >= options.min_count]
    if options.size is not None:
        entries = entries[: options.size - 1]
    if options.order == "alphabetical":
        entries.sort()
    kept = [counts[token] for token in entries]
    if options.no_unk:
        return kind(entries, kept, options, book)
    return kind([*entries, UNK], [*kept, counts.total() - sum(kept)], options, book)


def _build_subwords(book: SplitText, stop: int, options: VocabOptions) -> SubwordVocabulary:
    sample = book.stream[: stop : 1 + stop // MERGE_SAMPLE].tolist()
    size = min(options.size or SUBWORDS, MERGE_SAMPLE)
    merges = learn_merges([book.words[i] for i in sample], size, options.min_count)
    unsorted = SubwordVocabulary([], [], options, book, merges)
    counts = unsorted.count_tokens(book, 0, stop)
    counts.update(dict.fromkeys(unsorted.bytes_of, 0))
    entries = [token for token, _ in counts.most_common()]
    if options.order == "alphabetical":
        entries.sort()
    return SubwordVocabulary(entries, [counts[token] for token in entries], options, book, merges)


def size_notice(vocabulary: Vocabulary) -> str | None:
    """A sentence for someone who asked for more entries than the text can fill."""
    asked = vocabulary.options.size
    if asked is None or asked <= len(vocabulary):
        return None
    return f"The text fills only {len(vocabulary):,} of the {asked:,} entries asked for."


@dataclass(frozen=True)
class _Saved:
    """What `Vocabulary.to_json` writes."""

    entries: list[str]
    counts: list[int]
    options: VocabOptions
    prose: Prose
    merges: Merges = field(default_factory=list)


def vocabulary_from_json(value: Any) -> Vocabulary:
    saved = msgspec.convert(value, _Saved)
    parts = saved.entries, saved.counts, saved.options, saved.prose
    if saved.options.kind == "subword":
        return SubwordVocabulary(*parts, saved.merges)
    return (CharVocabulary if saved.options.kind == "char" else Vocabulary)(*parts)
