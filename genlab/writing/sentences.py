"""What the rules for whole sentences need to know of a book: its pairs, stops and contractions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from genlab.vocab import Vocabulary
from genlab.vocab.contractions import NO_ENDING
from genlab.vocab.marks import DASHES, INVERTED, QUOTE_FAMILIES
from genlab.vocab.scripts import APOSTROPHES, TERMINALS, lower

LOOK_BACK = 1_500  # tokens in which an open quotation is looked for


class Sentences:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.prose = vocabulary, vocabulary.prose
        opens = {mark: uses.opens for mark, uses in self.prose.uses.items()}
        quotes = [mark for mark in self.prose.pairs if mark in "".join(QUOTE_FAMILIES)]
        opener = max(quotes, key=lambda mark: opens.get(mark, 0))
        self.speech = opener, self.prose.pairs[opener]  # the book's commonest quotation marks
        # A dash may begin a sentence if the book opens speech with one more often than with quotes.
        dashes = [dash for dash in DASHES if opens.get(dash, 0) > opens.get(opener, 0)]
        self.first_marks = [opener, *INVERTED, *dashes]

    def last_words(self, ids: Sequence[int]) -> list[str]:
        return list(filter(None, self.vocabulary.words(ids[-LOOK_BACK:])))

    def awaited(self, words: Sequence[str]) -> list[str]:
        """The closing marks that are still to come, outermost first."""
        awaited = self.prose.awaited(words, self.vocabulary.options)
        return [mark for mark in awaited if mark != "*"]  # it is as often a footnote or a divider

    def has_ended(self, words: Sequence[str]) -> bool:
        """Whether the last words end a sentence, even if a quotation is still open."""
        closers = set(self.prose.pairs.values()) - TERMINALS
        end = len(words)
        while end and words[end - 1] in closers:
            end -= 1
        if end < 2 or words[end - 1] not in TERMINALS:
            return False
        return words[end - 1] != "." or not self.may_be_abbreviation(words[end - 2])

    def may_be_abbreviation(self, word: str) -> bool:
        """Whether a word may be one like "Mrs", "z" or "3". A wrong yes only adds a sentence."""
        spelling = self.prose.spellings.get(word, word)
        is_letter = len(word) == 1 and word.isalpha()
        return len(word) <= 3 and (spelling.istitle() or word.isdigit() or is_letter)


@dataclass(frozen=True, kw_only=True)
class ContractionIndexes:
    """The contractions that one vocabulary of words can spell."""

    apostrophes: list[int]
    endings: dict[int, list[int]]  # of each stem; none if its apostrophe may end the word
    bound_stems: list[int]
    bound_endings: list[int]
    stranded: list[int]  # bound stems whose endings were all cut from the vocabulary


def index_contractions(vocabulary: Vocabulary) -> ContractionIndexes | None:
    """Subwords and characters can spell any ending, so only words have these."""
    contractions = vocabulary.prose.contractions
    if not contractions or vocabulary.options.kind != "word":
        return None
    spelled = defaultdict(list)  # with capitals kept, a word has several entries
    for index, entry in enumerate(vocabulary.entries):
        spelled[lower(entry, vocabulary.prose.casing)].append(index)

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
