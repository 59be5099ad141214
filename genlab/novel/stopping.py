"""Where a piece of writing ends."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from genlab.vocab import Vocabulary
from genlab.vocab.scripts import BREAK

MOST_EXTRA = {"word": 200, "subword": 300, "char": 1_000}  # tokens, in search of an ending
LOOK_BACK = 600  # tokens in which an open quotation is looked for

SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…](?: »|[\p{Quotation_Mark}\p{Pe}_*])*$")
ABBREVIATION = regex.compile(r"\m\p{Lu}\p{Ll}{0,2}\.$")  # such as "Mrs."
QUOTE = regex.compile(
    r"""(?P<opening>[«「『„]|(?<![^\s(\[—_-])["“‘'`](?=[^\s,.]|$))"""
    r"""|[»」』”]|(?<=\S)["“]|(?<=\p{P})[’']"""
)


@dataclass(frozen=True, kw_only=True)
class Stopping:
    tokens: int
    finish: bool = False  # go on past `tokens`, to the end of a sentence, line or item
    at_marker: bool = False  # end at the first marker, even before `tokens`

    def most_tokens(self, vocabulary: Vocabulary) -> int:
        return self.tokens + MOST_EXTRA[vocabulary.options.kind] if self.finish else self.tokens

    def is_reached(self, vocabulary: Vocabulary, ids: Sequence[int], new: int) -> bool:
        """Whether to stop after `ids`, of which the last `new` have just been drawn."""
        is_marker = vocabulary.entries[ids[-1]] in vocabulary.options.markers
        if is_marker and self.at_marker:
            return True
        if new < self.tokens:
            return False
        return not self.finish or is_marker or _is_ending(vocabulary, ids)


def _is_ending(vocabulary: Vocabulary, ids: Sequence[int]) -> bool:
    last = vocabulary.entries[ids[-1]]
    if BREAK in last or vocabulary.options.keep_lines:
        return BREAK in last
    if last.strip().isalnum():
        return False
    paragraph = vocabulary.decode(ids[-LOOK_BACK:]).rpartition("\n")[2]
    if not SENTENCE_END.search(paragraph[-10:]) or ABBREVIATION.search(paragraph):
        return False
    quotes = list(QUOTE.finditer(paragraph))
    return not quotes or not quotes[-1]["opening"]
