"""A book's contractions, so that a model does not break them.

"I'll" is three tokens: i ' ll. A model with a head start expects such words even if the book has
no entry for "ll", and would then write "I'the". So genlab notes which words the book joins with an
apostrophe, and the styles let a model write only those.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from genlab.vocab.scripts import APOSTROPHES, WORD, Casing, lower, token_class

NO_ENDING = ""  # the apostrophe ends the word, as in "boys'"
FEWEST_USES = 3  # before a word counts as never standing alone


@dataclass(frozen=True, kw_only=True)
class Contractions:
    """In "didn't", the *stem* is "didn" and the *ending* is "t". All are in lowercase."""

    endings: dict[str, list[str]]  # of each stem
    bound_stems: list[str]  # never without an apostrophe after them
    bound_endings: list[str]  # never without one before them

    def only_about(self, words: set[str]) -> "Contractions":
        """Those that these words can spell. A bound stem stays, even with no ending left."""
        possible = words | {NO_ENDING} if words.intersection(APOSTROPHES) else set()
        endings = {
            stem: sorted(possible.intersection(self.endings[stem]))
            for stem in sorted(words.intersection(self.endings))
        }
        return Contractions(
            endings={stem: known for stem, known in endings.items() if known},
            bound_stems=sorted(words.intersection(self.bound_stems)),
            bound_endings=sorted(words.intersection(self.bound_endings)),
        )


def learn_contractions(
    forms: list[str], stream: np.ndarray, casing: Casing
) -> tuple[Contractions, dict[str, list[str]]]:
    """The contractions in a text's tokens as written, and each stem's endings that recur."""
    words = [lower(form.lstrip(" \t"), casing) for form in forms]
    is_word = np.array([token_class(word) == WORD for word in words], bool)
    touches_word = np.array([form in APOSTROPHES for form in forms], bool)  # it has no space before
    endings_of: dict[str, Counter[str]] = defaultdict(Counter)
    as_ending: Counter[str] = Counter()
    for start in np.flatnonzero(is_word[stream[:-2]] & touches_word[stream[1:-1]]).tolist():
        stem, _, after = stream[start : start + 3].tolist()
        ending = words[after] if is_word[after] and not forms[after][0].isspace() else NO_ENDING
        endings_of[words[stem]][ending] += 1
        as_ending[ending] += 1

    uses: Counter[str] = Counter()
    for word, number in zip(words, np.bincount(stream, minlength=len(forms)).tolist(), strict=True):
        uses[word] += number
    as_stem = {stem: endings.total() for stem, endings in endings_of.items()}
    for endings in endings_of.values():
        if 2 * endings[NO_ENDING] < endings.total():  # it was a closing quote, as in 'said I'
            del endings[NO_ENDING]
    contractions = Contractions(
        endings={stem: list(endings) for stem, endings in endings_of.items()},
        bound_stems=[word for word, n in as_stem.items() if n == uses[word] >= FEWEST_USES],
        bound_endings=[word for word, n in as_ending.items() if n == uses[word] >= FEWEST_USES],
    )
    return contractions, {
        stem: [ending for ending, times in endings.items() if times > 1 or ending == NO_ENDING]
        for stem, endings in endings_of.items()
    }
