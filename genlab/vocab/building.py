"""Making a vocabulary: count the tokens, sort them, cut the rare ones, append UNK."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from genlab.vocab.options import VocabOptions
from genlab.vocab.prose import Prose
from genlab.vocab.scripts import UNK
from genlab.vocab.spelling import (
    Merges,
    SubwordTokenizer,
    learn_merges,
    make_tokenizer,
    whole_words,
)
from genlab.vocab.splitting import SplitText
from genlab.vocab.vocabulary import Vocabulary

SUBWORDS = 2_000  # how many entries, unless a size is given
MERGE_SAMPLE = 1_000_000  # subwords are learned from at most about this many words


def build_vocabulary(book: SplitText, options: VocabOptions) -> Vocabulary:
    merges = _learn_subwords(book, options) if options.kind == "subword" else []
    tokenizer = make_tokenizer(options, merges)
    counted, stop = _counted(book, options)
    counts = tokenizer.count(counted, 0, stop)

    has_unk = options.kind != "subword" and not options.no_unk
    last_entries = [*options.markers, UNK] if has_unk else [*options.markers]
    # Sorting is stable, so tokens with equal counts stay in order of first appearance.
    entries = [token for token, _ in counts.most_common() if token not in last_entries]
    if isinstance(tokenizer, SubwordTokenizer):  # every piece stays, since new words may need it
        unused = [piece for piece in tokenizer.bytes_of if piece not in counts]
        entries += [piece for piece in unused if piece not in last_entries]
    else:
        entries = [token for token in entries if counts[token] >= options.min_count]
        if options.size is not None:
            entries = entries[: options.size - len(last_entries)]
    if options.order == "alphabetical":
        entries.sort()
    entries += last_entries

    if has_unk:
        counts[UNK] = counts.total() - sum(counts[token] for token in entries)
    return Vocabulary(entries, [counts[token] for token in entries], options, tokenizer, book)


def _counted(book: SplitText, options: VocabOptions) -> tuple[SplitText, int]:
    """The book that is counted, and how many of its tokens are."""
    if options.vocab_from == "all":
        return book, len(book)
    training = book.for_training()
    return training, training.cut


def subword_sample(book: SplitText, options: VocabOptions) -> list[str]:
    """The running words from which subwords are learned."""
    book, stop = _counted(book, options)
    whole = whole_words(options)
    sample = (book.words[i] for i in book.stream[: stop : 1 + stop // MERGE_SAMPLE].tolist())
    return [word for word in sample if word not in whole]


def _learn_subwords(book: SplitText, options: VocabOptions) -> Merges:
    size = min(options.size or SUBWORDS, MERGE_SAMPLE) - len(options.markers)
    return learn_merges(subword_sample(book, options), size, options.min_count)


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
    tokenizer = make_tokenizer(saved.options, saved.merges)
    return Vocabulary(saved.entries, saved.counts, saved.options, tokenizer, saved.prose)
