"""Passages of a book, to show what a vocabulary keeps of it."""

from genlab.vocab import SplitText, Vocabulary
from genlab.vocab.scripts import BREAK

GOLDEN_STEP = 0.382  # of the book between one passage and the next, so that they never repeat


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
