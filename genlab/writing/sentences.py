"""What the rules for whole sentences need to know of a book: its pairs, stops and contractions."""

from collections.abc import Sequence

from genlab.vocab import Vocabulary
from genlab.vocab.contractions import Contractions
from genlab.vocab.marks import DASHES, INVERTED, QUOTE_FAMILIES
from genlab.vocab.scripts import TERMINALS, is_mark, lower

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


def spellable_contractions(vocabulary: Vocabulary) -> Contractions | None:
    """Subwords and characters can spell any ending, so only words are held to the book's."""
    prose = vocabulary.prose
    if not prose.contractions or vocabulary.options.kind != "word":
        return None
    return prose.contractions.only_about({lower(word, prose.casing) for word in vocabulary.entries})


def marks_of(vocabulary: Vocabulary) -> list[str]:
    """The marks that are entries. A subword such as "\\xc3" is part of a letter."""
    tokens = dict.fromkeys(entry.lstrip(" ") for entry in vocabulary.entries)
    others = [token for token in tokens if token and not token[0].isalnum()]
    return [token for token in others if is_mark(token) and not token.startswith("\\x")]
