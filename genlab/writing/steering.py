"""What a person asks a model to write, the rules that shape each draw, and where a text ends.

The model proposes; the rules only ban, force or discourage. Each has a reason, which the Generate
page shows beside the step's candidates.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.model.sampling import Rule, Sampling, check_length
from genlab.vocab import Vocabulary
from genlab.vocab.contractions import NO_ENDING, Contractions
from genlab.vocab.marks import INVERTED
from genlab.vocab.scripts import APOSTROPHES, BREAK, TERMINALS, is_mark, lower
from genlab.writing.options import WritingOptions
from genlab.writing.sentences import Sentences, marks_of, spellable_contractions

MOST_PENALTY = 100

REPEAT_WORDS = 300  # how far back a repetition is looked for
LONGEST_REPEAT = 12  # words; the penalty grows no further
PATIENCE = 25  # words past the length, after which a full stop grows likelier

TOKENS_PER_WORD = {"word": 1.0, "subword": 1.5, "char": 5.0}  # roughly
MOST_EXTRA_WORDS = 200  # in search of an ending
ITALICS = "_"
PAUSES = (",", ";", ":")
ASIDE_ENDS = (ITALICS, ")", "]")  # an aside closes with its first sentence

# An empty prompt stands for the first of these that is known. After a bare full stop, a model may
# well begin by closing a quotation, so one that is closed already comes first.
SENTENCE_ENDS = (".”", ".»", "。”", "。」", ".", "。", "।", "!")


@dataclass(frozen=True, kw_only=True)
class Stopping:
    tokens: int
    finish: bool = False  # write whole sentences, lines or items, going on past `tokens` if need be
    at_marker: bool = False  # end at the first marker, even before `tokens`


@dataclass(frozen=True, kw_only=True)
class Request:
    prompt: str
    prompt_ids: list[int]
    stopping: Stopping
    sampling: Sampling
    repetition_penalty: float = 1.0

    def __post_init__(self) -> None:
        check_length(self.stopping.tokens)
        if not 1 <= self.repetition_penalty <= MOST_PENALTY:
            raise GenlabError(f"The repetition penalty must be from 1 (none) to {MOST_PENALTY}.")


def make_request(vocabulary: Vocabulary, prompt: str, options: WritingOptions) -> Request:
    """A request with the style's settings, wherever the person gave none."""
    if len(prompt) > limits.PROMPT_CHARACTERS:
        raise GenlabError(f"The prompt is longer than {limits.PROMPT_CHARACTERS:,} characters.")
    if options.stop_at_marker and not vocabulary.options.markers:
        raise GenlabError("This model's vocabulary has no marker to stop at.")
    style = options.resolved_style(is_list=vocabulary.options.is_list)
    return Request(
        prompt=prompt,
        prompt_ids=vocabulary.encode(prompt),
        stopping=Stopping(
            tokens=options.tokens,
            finish=options.finish or options.style is not None or vocabulary.options.is_list,
            at_marker=options.stop_at_marker,
        ),
        sampling=Sampling(
            temperature=style.temperature,
            top_k=options.top_k,
            top_p=style.top_p,
            seed=options.seed,
            banned=() if options.allow_unk or vocabulary.unk is None else (vocabulary.unk,),
        ),
        repetition_penalty=style.repetition_penalty,
    )


class Steering:
    def __init__(self, vocabulary: Vocabulary, request: Request) -> None:
        self.vocabulary, self.request = vocabulary, request
        self.sentences = Sentences(vocabulary)
        self.tokens_per_word = TOKENS_PER_WORD[vocabulary.options.kind]

    def rules(self, ids: Sequence[int]) -> list[Rule]:
        """The rules for the token after `ids`, which are the prompt's and those written so far."""
        request, new = self.request, len(ids) - len(self.request.prompt_ids)
        rules = [] if new else list(self._first_token())
        if request.stopping.finish and not self.vocabulary.options.keep_lines:
            rules += self._whole_sentences(ids, new)
        if request.stopping.finish and not self.vocabulary.options.is_list:
            rules += self._contractions(ids)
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
        words = self.sentences.last_words(ids)
        awaited = self.sentences.awaited(words)
        extra_words = (new - self.request.stopping.tokens) / self.tokens_per_word
        must_close = awaited and (awaited[-1] in ASIDE_ENDS or extra_words >= 0)
        if must_close and self.sentences.has_ended(words):
            yield self._closing(ids, awaited[-1])
            return
        if not words:
            marks = [mark for mark in self._marks if mark not in self.sentences.first_marks]
            yield Rule("a sentence cannot begin so", self._entries_of(marks))
        elif words[-1] in INVERTED or (words[-1] == ITALICS and ITALICS in awaited):
            yield Rule(f"a word must follow {words[-1]}", self._entries_of(self._marks))
        else:
            yield from self._misplaced_marks(words[-1], awaited)
        if extra_words > PATIENCE:
            factor = 2 ** ((extra_words - PATIENCE) / 10)
            yield Rule("the text is past its length", self._entries_of(TERMINALS), factor)

    def _misplaced_marks(self, last: str, awaited: list[str]) -> Iterator[Rule]:
        pairs = self.vocabulary.prose.pairs
        innermost = [opener for opener, closer in pairs.items() if [closer] == awaited[-1:]]
        allowed = set() if is_mark(last) else set(APOSTROPHES)
        if last not in innermost:  # a pair may close, unless it would be empty
            allowed.update(awaited[-1:])
        closers = {closer for opener, closer in pairs.items() if closer != opener}
        yield Rule("there is nothing for it to close", self._entries_of(closers - allowed))
        if not awaited:
            return
        too_soon = {BREAK, *(opener for opener, closer in pairs.items() if closer in awaited)}
        if last in innermost and last not in APOSTROPHES:
            too_soon |= {*TERMINALS, *PAUSES}
        if awaited[-1] in TERMINALS:  # a sentence that began with ¿ can end only with ?
            too_soon |= TERMINALS - ({"."} if self.sentences.may_be_abbreviation(last) else set())
        yield Rule(f"{innermost[0]} is still open", self._entries_of(too_soon - allowed))

    def _closing(self, ids: Sequence[int], closer: str) -> Rule:
        """A rule that forces the closing mark, which may take several subwords or characters."""
        spelled = [self.vocabulary.index(token) for token in self.vocabulary.spell([closer])]
        begun = max(n for n in range(len(spelled)) if list(ids[len(ids) - n :]) == spelled[:n])
        return Rule(
            f"the sentence has ended, so {closer} comes next", self._all_but([spelled[begun]])
        )

    def _contractions(self, ids: Sequence[int]) -> Iterator[Rule]:
        """The rules that let an apostrophe join only the words that the book joins."""
        known = self._known_contractions
        if not known:
            return
        before, last = ["", "", *(self._plain(self.vocabulary.entries[i]) for i in ids[-2:])][-2:]
        endings = known.endings.get(before, [NO_ENDING])
        if last in APOSTROPHES and NO_ENDING not in endings:
            reason = f"the book never has it after {before}{last}"
            yield Rule(reason, self._all_but(self._entries_of(endings)))
            return
        if last in known.bound_stems and last in known.endings:
            reason = f"{last} always takes an apostrophe"
            yield Rule(reason, self._all_but(self._entries_of(APOSTROPHES)))
            return
        stranded = [stem for stem in known.bound_stems if stem not in known.endings]
        yield Rule("its ending is not in the vocabulary", self._entries_of(stranded))
        if last not in APOSTROPHES:
            yield Rule("it comes only after an apostrophe", self._entries_of(known.bound_endings))
        if not is_mark(last) and last not in known.endings and ids[-1] != self.vocabulary.unk:
            reason = f"no ending in the vocabulary follows {last} in the book"
            yield Rule(reason, self._entries_of(APOSTROPHES))

    def _repetitions(self, ids: Sequence[int]) -> Iterator[Rule]:
        """The rules that discourage repeating a passage.

        A token that has followed the last one before is divided by the penalty.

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
    def _marks(self) -> list[str]:
        return marks_of(self.vocabulary)

    @cached_property
    def _known_contractions(self) -> Contractions | None:
        return spellable_contractions(self.vocabulary)

    @cached_property
    def _indexes(self) -> dict[str, list[int]]:
        """Each token's entries: with capitals or without, and with a space before or without."""
        indexes = defaultdict(list)
        for index, entry in enumerate(self.vocabulary.entries):
            indexes[self._plain(entry)].append(index)
        return indexes

    def _plain(self, token: str) -> str:
        return lower(token.lstrip(" "), self.sentences.prose.casing)

    def _all_but(self, ids: Sequence[int]) -> list[int]:
        return np.delete(np.arange(len(self.vocabulary)), ids).tolist()

    def _entries_of(self, tokens: Iterable[str]) -> list[int]:
        return [index for token in tokens for index in self._indexes.get(self._plain(token), ())]


def entries_inside_words(vocabulary: Vocabulary) -> list[int]:
    """The indexes of the subwords or characters that cannot begin a word."""
    kind, entries = vocabulary.options.kind, enumerate(vocabulary.entries)
    return [index for index, entry in entries if kind != "word" and not _begins_word(entry, kind)]


def _begins_word(entry: str, kind: str) -> bool:
    """Whether an entry can begin a word after a prompt that ends in a space."""
    if kind == "char":
        return entry != " " and not is_mark(entry)
    # A bare space begins words whose first letter has no subword, and "\xd0" begins a letter.
    return entry == " " or entry.startswith(" \\x") or (entry[0] == " " and not is_mark(entry[1:]))


def most_tokens(stopping: Stopping, vocabulary: Vocabulary) -> int:
    extra = int(MOST_EXTRA_WORDS * TOKENS_PER_WORD[vocabulary.options.kind])
    return stopping.tokens + extra if stopping.finish else stopping.tokens


def should_stop(stopping: Stopping, vocabulary: Vocabulary, ids: Sequence[int], new: int) -> bool:
    """Whether the text ends after `ids`, of which the model has written the last `new`."""
    last = vocabulary.entries[ids[-1]]
    is_marker = last in vocabulary.options.markers
    if is_marker and stopping.at_marker:
        return True
    if new < stopping.tokens:
        return False
    if is_marker or BREAK in last or not stopping.finish:
        return True
    if vocabulary.options.keep_lines:
        return False
    sentences = Sentences(vocabulary)
    words = sentences.last_words(ids)
    return sentences.has_ended(words) and not sentences.awaited(words)


def opening(vocabulary: Vocabulary) -> list[int]:
    """What the model is shown in place of an empty prompt, so that it begins a sentence."""
    opener, closer = Sentences(vocabulary).speech
    # A straight quote is known to close only if the model sees it opened.
    closed_speech = [opener, "yes", ".", closer] if opener == closer else [".", closer]
    endings: list[Sequence[str]] = [BREAK, closed_speech, *SENTENCE_ENDS]
    for marks in endings:
        ids = [vocabulary.token_to_index.get(token, -1) for token in vocabulary.spell(list(marks))]
        if all(index >= 0 and vocabulary.counts[index] for index in ids):
            return ids
    return [0]


def lead_in(vocabulary: Vocabulary, prompt_ids: Sequence[int]) -> list[int]:
    """The indexes that the model reads before the prompt, and that are not shown."""
    return opening(vocabulary) if vocabulary.options.is_list or not prompt_ids else []
