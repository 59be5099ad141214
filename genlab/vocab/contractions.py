"""A book's contractions, so that a model does not break them.

"I'll" is three tokens: i ' ll. A model with a head start expects such words even if the book has
no entry for "ll", and would then write "I'the". So genlab notes which words the book joins with an
apostrophe, and the styles let a model write only those.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from genlab.vocab.quotes import APOSTROPHES
from genlab.vocab.scripts import WORD, token_class

NO_ENDING = ""  # the apostrophe ends the word, as in "boys'"
FEWEST_USES = 3  # before a word counts as never standing alone


@dataclass(frozen=True, kw_only=True)
class Contractions:
    """In "didn't", the *stem* is "didn" and the *ending* is "t". All are in lowercase."""

    endings: dict[str, list[str]]  # of each stem
    bound_stems: list[str]  # never without an apostrophe after them
    bound_endings: list[str]  # never without one before them


def learn_contractions(forms: list[str], stream: np.ndarray) -> Contractions:
    """Learn from a text's tokens as written: `forms[i]` for each i in `stream`."""
    words = [form.lstrip(" ").lower() for form in forms]
    is_word = np.array([token_class(word) == WORD for word in words], bool)
    touches_word = np.array([form in APOSTROPHES for form in forms], bool)  # it has no space before
    endings_of: dict[str, Counter[str]] = defaultdict(Counter)
    as_ending: Counter[str] = Counter()
    for start in np.flatnonzero(is_word[stream[:-2]] & touches_word[stream[1:-1]]).tolist():
        stem, _, after = stream[start : start + 3].tolist()
        ending = words[after] if is_word[after] and forms[after][0] != " " else NO_ENDING
        endings_of[words[stem]][ending] += 1
        as_ending[ending] += 1

    uses: Counter[str] = Counter()
    for word, number in zip(words, np.bincount(stream, minlength=len(forms)).tolist(), strict=True):
        uses[word] += number
    as_stem = {stem: endings.total() for stem, endings in endings_of.items()}
    for endings in endings_of.values():
        if 2 * endings[NO_ENDING] < endings.total():  # it was a closing quote, as in 'said I'
            del endings[NO_ENDING]
    return Contractions(
        endings={stem: list(endings) for stem, endings in endings_of.items()},
        bound_stems=[word for word, n in as_stem.items() if n == uses[word] >= FEWEST_USES],
        bound_endings=[word for word, n in as_ending.items() if n == uses[word] >= FEWEST_USES],
    )


@dataclass(frozen=True, kw_only=True)
class ContractionIndexes:
    """The contractions that one vocabulary of words can spell."""

    apostrophes: list[int]
    endings: dict[int, list[int]]  # of each stem; none if its apostrophe may end the word
    bound_stems: list[int]
    bound_endings: list[int]
    stranded: list[int]  # bound stems whose endings were all cut from the vocabulary


def index_contractions(contractions: Contractions, entries: Sequence[str]) -> ContractionIndexes:
    spelled = defaultdict(list)  # with capitals kept, a word has several entries
    for index, entry in enumerate(entries):
        spelled[entry.lower()].append(index)

    def indexes(words: Iterable[str]) -> list[int]:
        return [index for word in words for index in spelled.get(word, ())]

    apostrophes = indexes(APOSTROPHES)
    endings_of: dict[int, list[int]] = {}
    for stem, endings in contractions.endings.items() if apostrophes else ():
        known = [] if NO_ENDING in endings else indexes(endings)
        if known or NO_ENDING in endings:
            endings_of |= dict.fromkeys(indexes([stem]), known)
    bound_stems = indexes(contractions.bound_stems)
    return ContractionIndexes(
        apostrophes=apostrophes,
        endings=endings_of,
        bound_stems=[index for index in bound_stems if index in endings_of],
        bound_endings=indexes(contractions.bound_endings),
        stranded=[index for index in bound_stems if index not in endings_of],
    )
