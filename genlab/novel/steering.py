"""The rules that shape each draw. The model proposes; these only ban, force or discourage.

Each has a reason, which the Generate page shows beside the step's candidates.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from genlab.model.sampling import Rule
from genlab.novel.request import Request
from genlab.novel.stopping import TOKENS_PER_WORD, last_words
from genlab.vocab import Vocabulary
from genlab.vocab.quotes import APOSTROPHES
from genlab.vocab.scripts import BREAK, is_mark
from genlab.vocab.sentences import ITALICS, TERMINALS

REPEAT_WORDS = 300  # how far back a repetition is looked for
LONGEST_REPEAT = 12  # words; the penalty grows no further
PATIENCE = 25  # words past the length, after which a full stop grows likelier


class Steering:
    def __init__(self, vocabulary: Vocabulary, request: Request) -> None:
        self.vocabulary, self.request = vocabulary, request
        self.tokens_per_word = TOKENS_PER_WORD[vocabulary.options.kind]

    def rules(self, ids: Sequence[int]) -> list[Rule]:
        """For the token after `ids`: the prompt's and those written so far."""
        request, new = self.request, len(ids) - len(self.request.prompt_ids)
        rules = [] if new else list(self._first_token())
        if request.stopping.finish and not self.vocabulary.options.keep_lines:
            rules += self._whole_sentences(ids, new)
        if request.repetition_penalty > 1 and ids:
            rules += self._repetitions(ids)
        return [rule for rule in rules if len(rule.ids)]

    def _first_token(self) -> Iterator[Rule]:
        options, prompt = self.vocabulary.options, self.request.prompt
        if options.is_list and not prompt.strip():
            yield Rule("an item cannot be empty", self._entries_of([BREAK]))
        if options.kind != "word" and prompt.endswith(" ") and prompt.rpartition("\n")[2].strip():
            others = entries_inside_words(self.vocabulary)
            yield Rule("the prompt ends in a space, so a new word begins", others)

    def _whole_sentences(self, ids: Sequence[int], new: int) -> Iterator[Rule]:
        sentences, words = self.vocabulary.sentences, last_words(self.vocabulary, ids)
        open_marks = sentences.open_marks(words)
        extra_words = (new - self.request.stopping.tokens) / self.tokens_per_word
        if open_marks and sentences.has_ended(words):
            is_aside = open_marks[-1] in (ITALICS, "(", "[")
            if is_aside or extra_words >= 0:
                yield self._closing(ids, sentences.closer_of[open_marks[-1]])
                return
        if not words:
            marks = [mark for mark in self._marks if mark != sentences.speech[0]]
            yield Rule("a sentence cannot begin so", self._entries_of(marks))
        elif words[-1] == ITALICS and ITALICS in open_marks:
            yield Rule("italics begin with a word", self._entries_of(self._marks))
        else:
            yield from self._misplaced_marks(words[-1], open_marks)
        if extra_words > PATIENCE:
            factor = 2 ** ((extra_words - PATIENCE) / 10)
            yield Rule("the text is past its length", self._entries_of(TERMINALS), factor)

    def _misplaced_marks(self, last: str, open_marks: list[str]) -> Iterator[Rule]:
        closer_of = self.vocabulary.sentences.closer_of
        closers = {closer for opener, closer in closer_of.items() if closer != opener}
        openers = set(open_marks)
        if open_marks and last != open_marks[-1]:
            closers.discard(closer_of[open_marks[-1]])
            openers.discard(closer_of[open_marks[-1]])
        if not is_mark(last):
            closers.difference_update(APOSTROPHES)
            openers.difference_update(APOSTROPHES)
        yield Rule("there is nothing for it to close", self._entries_of(closers))
        if open_marks:
            yield Rule(f"{open_marks[-1]} is still open", self._entries_of([*openers, BREAK]))

    def _closing(self, ids: Sequence[int], closer: str) -> Rule:
        """Among subwords or characters, a mark may take several tokens."""
        spelled = [self.vocabulary.index(token) for token in self.vocabulary.spell([closer])]
        begun = max(n for n in range(len(spelled)) if list(ids[len(ids) - n :]) == spelled[:n])
        others = np.delete(np.arange(len(self.vocabulary)), spelled[begun])
        return Rule(f"the sentence has ended, so {closer} comes next", others.tolist())

    def _repetitions(self, ids: Sequence[int]) -> Iterator[Rule]:
        """A token that has followed the last one before is divided by the penalty.

        It is divided again for each further word of each passage that it would repeat. So "the" is
        free to recur, while a loop soon cannot go on.
        """
        recent = ids[-int(REPEAT_WORDS * self.tokens_per_word) :]
        longest = int(LONGEST_REPEAT * self.tokens_per_word)
        repeated: dict[int, int] = {}  # for each such token, the number of divisions
        for place in np.flatnonzero(np.array(recent[:-1]) == recent[-1]).tolist():
            further = 0
            while (
                further < min(longest, place)
                and recent[place - further - 1] == recent[-further - 2]
            ):
                further += 1
            follower = recent[place + 1]
            repeated[follower] = min(repeated.get(follower, 1) + further, 2 * longest)
        if self.vocabulary.unk is not None:  # it stands for another word each time
            repeated.pop(self.vocabulary.unk, None)
        for follower, divisions in repeated.items():
            divisor = self.request.repetition_penalty ** (divisions / self.tokens_per_word)
            yield Rule(f"÷ {divisor:,.1f}, as it would repeat", [follower], 1 / divisor)

    @cached_property
    def _marks(self) -> dict[str, list[int]]:
        return entries_of_marks(self.vocabulary)

    def _entries_of(self, marks: Iterable[str]) -> list[int]:
        return [index for mark in marks for index in self._marks.get(mark, ())]


def entries_of_marks(vocabulary: Vocabulary) -> dict[str, list[int]]:
    """Each mark's entries. Among subwords, one has a space before it."""
    marks = defaultdict(list)
    for index, entry in enumerate(vocabulary.entries):
        mark = entry.lstrip(" ")
        if mark and not mark[0].isalnum() and not mark.startswith("\\x") and is_mark(mark):
            marks[mark].append(index)
    return dict(marks)


def entries_inside_words(vocabulary: Vocabulary) -> list[int]:
    """Among subwords or characters, those that cannot begin a word."""
    kind, entries = vocabulary.options.kind, enumerate(vocabulary.entries)
    return [index for index, entry in entries if kind != "word" and not _begins_word(entry, kind)]


def _begins_word(entry: str, kind: str) -> bool:
    """After a prompt's final space. Among characters, that space is a token of the prompt."""
    if kind == "char":
        return entry != " " and not is_mark(entry)
    # A bare space begins words whose first letter has no subword, and "\xd0" begins a letter.
    return entry == " " or entry.startswith(" \\x") or (entry[0] == " " and not is_mark(entry[1:]))
