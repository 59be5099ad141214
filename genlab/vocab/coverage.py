"""What a vocabulary keeps and loses of its text: advice, sample passages, and an excerpt."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from genlab.common.wording import percent
from genlab.vocab.book import SplitText
from genlab.vocab.scripts import BREAK, GAP, TERMINALS, is_mark
from genlab.vocab.vocabulary import Vocabulary

MOST_UNKNOWN = 0.2  # of the held-out tokens

TOP, KEPT, CUT, LAST = 4, 2, 2, 2  # how many rows of each

GOLDEN_STEP = 0.382  # of the book between one passage and the next, so that they never repeat
LONGEST_EXAMPLE = 12  # tokens
EXAMPLES_WEIGHED = 10


def size_notice(vocabulary: Vocabulary) -> str | None:
    """A sentence for someone who asked for more entries than the text can fill."""
    asked = vocabulary.options.size
    if asked is None or asked <= len(vocabulary):
        return None
    return f"The text fills only {len(vocabulary):,} of the {asked:,} entries asked for."


def words_notice(book: SplitText) -> str | None:
    """A sentence for a text with so many new words that even the largest vocabulary loses them."""
    held_out = book.stream[book.cut :]
    if not book.cut or not len(held_out):
        return None
    is_trained = np.bincount(book.stream[: book.cut], minlength=len(book.words)) > 0
    unknown = 1 - is_trained[held_out].mean()
    if unknown <= MOST_UNKNOWN:
        return None
    return (
        f"Words suit this text badly: even with no word cut, {unknown:.0%} of its held-out tokens "
        "are UNK, and a model of words cannot write a new word."
    )


def repeats_notice(book: SplitText) -> str | None:
    """A sentence for a text whose training part repeats its held-out part."""
    if book.repeats != "left out":
        return None
    left_out = int(book.is_repeat.sum())
    return (
        f"Training leaves out {left_out:,} tokens ({percent(left_out / book.cut)} of its part), "
        "because the same passages stand in the held-out part."
    )


class EntryRow(NamedTuple):
    id: int | None  # None for a token that was cut
    token: str
    times: int


class Excerpt(NamedTuple):
    entries: list[EntryRow]  # the first ones, and the rarest that were kept
    cut: list[EntryRow]  # the commonest that were not
    last: list[EntryRow]  # the markers and UNK


def excerpt(vocabulary: Vocabulary, counts: Counter[str]) -> Excerpt:
    """The rows that show a vocabulary's layout.

    `counts` are of all tokens, with an entry or not.
    """
    rows = [EntryRow(i, token, vocabulary.counts[i]) for i, token in enumerate(vocabulary.entries)]
    specials = len(vocabulary.options.markers) + (vocabulary.unk is not None)
    ordinary, last = rows[: len(rows) - specials], rows[len(rows) - specials :]
    cut = [EntryRow(None, *each) for each in lost_tokens(vocabulary, counts).most_common(CUT)]
    rarest = sorted(ordinary, key=lambda row: -row.times)[-KEPT:]
    return Excerpt(sorted({*ordinary[:TOP], *rarest}), cut, last[-LAST:])


def lost_tokens(vocabulary: Vocabulary, counts: Counter[str]) -> Counter[str]:
    entries = vocabulary.token_to_index
    return Counter({token: times for token, times in counts.items() if token not in entries})


def passage(book: SplitText, number: int, words: int) -> range:
    """The positions of so many words, from the beginning of a sentence or line."""
    start = int(GOLDEN_STEP * number % 1 * len(book))
    endings = BREAK if book.options.keep_lines else ".。।"
    following = book.tokens(start, start + 200)
    ends = [place for place, token in enumerate(following, 1) if token in endings]
    if ends:
        closes_quote = following[ends[0] : ends[0] + 1] in (["”"], ["’"], ["»"], ["」"])
        start += ends[0] + closes_quote
    start = max(min(start, len(book) - words), 0)
    return range(start, min(start + words, len(book)))


def indexes_of(book: SplitText, place: range, vocabulary: Vocabulary) -> list[int]:
    tokens = vocabulary.spell(book.tokens(place.start, place.stop))
    return [vocabulary.index(token) for token in tokens]


def example_sentence(book: SplitText) -> str:
    """A short sentence or line of the book. Of several, it is the one with the longest word."""
    sentences = list(islice(_short_sentences(book), EXAMPLES_WEIGHED))
    if not sentences:
        return _plain(book.written(0, LONGEST_EXAMPLE)).partition(BREAK)[0]
    return _plain(max(sentences, key=lambda written: max(map(len, written))))


def _short_sentences(book: SplitText) -> Iterator[list[str]]:
    """Sentences or lines from all over the book, as its author wrote them, without odd marks."""
    endings = (BREAK,) if book.options.keep_lines else TERMINALS
    for number in range(1, 200):
        place = passage(book, number, LONGEST_EXAMPLE)
        tokens = book.tokens(place.start, place.stop)
        length = next((n for n, token in enumerate(tokens) if token in endings), 0)
        stop = place.start + length + 1
        is_plain = all(word == "," or not is_mark(word) for word in tokens[:length])
        is_whole = not _ends_in_title(book, place.start) and not _ends_in_title(book, stop)
        if is_plain and is_whole and length >= (1 if book.options.is_list else 5):
            yield book.written(place.start, stop)


def _ends_in_title(book: SplitText, stop: int) -> bool:
    """Whether the tokens before `stop` look like "Mr.", whose full stop ends no sentence."""
    word, mark = ["", "", *book.written(max(stop - 2, 0), stop)][-2:]
    return mark == "." and word.istitle() and len(word.strip()) <= 3


def _plain(written: list[str]) -> str:
    return "".join(written).replace(GAP, " ").strip()
