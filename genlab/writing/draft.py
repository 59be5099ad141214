"""A draft: a text that a person and a model write together.

The text is kept as it was typed and written, in passages that each have one author. The model goes
on from the text's end. What it has predicted since the person last typed stays a list of indexes,
and all that comes before is encoded afresh:

    It was raining at | Longbourn, and Jane
    it was <UNK> at   | longbourn , and jane
    going in          | coming out
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.model.cache import visible
from genlab.model.sampling import Guess
from genlab.model.trace import Candidate, look_inside
from genlab.runs.weights import record_of
from genlab.vocab import VocabOptions, Vocabulary
from genlab.vocab.scripts import BREAK, GAP
from genlab.vocab.split import plain_spelling, split_typed
from genlab.vocab.vocabulary import divide_word
from genlab.writing.options import WritingOptions
from genlab.writing.steering import Request, Steering, Stopping, lead_in, make_request
from genlab.writing.writer import Writer, draw_together

MOST_CHARACTERS = 50_000
NEW_SPEAKER = regex.compile(r"""(?<=\p{P}["”’'»]) ["“‘'«`]""")


class FullDraftError(GenlabError):
    def __init__(self) -> None:
        super().__init__(f"A text holds at most {MOST_CHARACTERS:,} characters. Begin a new one.")


class Passage(NamedTuple):
    text: str
    settings: WritingOptions | None = None  # None if the person typed it


class Predicted(NamedTuple):
    id: int
    probability: float  # the model's own
    span: str  # its part of the text


@dataclass(frozen=True, kw_only=True)
class Draft:
    passages: list[Passage] = field(default_factory=list)
    predicted: list[Predicted] = field(default_factory=list)  # since the person last typed
    weights: str = ""  # the checksum of the model that predicted them
    offers: list["Draft"] = field(default_factory=list)  # longer drafts, to pick from

    @property
    def text(self) -> str:
        return "".join(passage.text for passage in self.passages)

    def retyped(self, text: str, after_caret: int = MOST_CHARACTERS) -> "Draft":
        """The draft once the person has changed one stretch of it, so that it reads `text`."""
        old, new = self.text, text.encode(errors="replace").decode()
        if len(new) > max(len(old), MOST_CHARACTERS):
            raise FullDraftError
        end = min(_same_start(old[::-1], new[::-1]), after_caret)
        start = _same_start(old[: len(old) - end], new[: len(new) - end])
        before, after = self.between(0, start), self.between(len(old) - end, len(old))
        return Draft(passages=_joined([*before, Passage(new[start : len(new) - end]), *after]))

    def between(self, start: int, stop: int) -> list[Passage]:
        """The passages, cut to a range of the text's characters."""
        passages, offset = [], 0
        for text, settings in self.passages:
            passages.append(Passage(text[max(start - offset, 0) : max(stop - offset, 0)], settings))
            offset += len(text)
        return _joined(passages)


def _same_start(one: str, other: str) -> int:
    """The number of characters with which both texts begin."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))


def _joined(passages: Sequence[Passage]) -> list[Passage]:
    """The passages without empty ones, and with neighbours of one author as one."""
    joined: list[Passage] = []
    for text, settings in passages:
        if joined and joined[-1].settings == settings:
            joined[-1] = Passage(joined[-1].text + text, settings)
        elif text:
            joined.append(Passage(text, settings))
    return joined


class Continuation(NamedTuple):
    draft: Draft
    guesses: list[list[Guess]]  # for each new token, the entries that it was drawn from


class Cowriter:
    """A draft as one model reads it. Positions count through `ids`, and `spans` is their text."""

    def __init__(self, writer: Writer, draft: Draft) -> None:
        checkpoint = record_of(writer).checkpoint
        assert checkpoint
        if draft.weights != checkpoint.sha256:  # another model's indexes mean nothing to this one
            draft = Draft(passages=draft.passages, weights=checkpoint.sha256)
        self.writer, self.vocabulary, self.draft = writer, writer.vocabulary, draft

        text, predicted_spans = draft.text, [token.span for token in draft.predicted]
        self.prompt = text[: len(text) - len("".join(predicted_spans))]
        self.prompt_ids, prompt_spans = encode_typed(self.vocabulary, self.prompt)
        self.lead_in = lead_in(self.vocabulary, self.prompt_ids)
        self.ids = [*self.lead_in, *self.prompt_ids, *(token.id for token in draft.predicted)]
        self.spans = [*[""] * len(self.lead_in), *prompt_spans, *predicted_spans]
        self.first_predicted = len(self.lead_in) + len(self.prompt_ids)
        # Where each span begins in the text, and then where the text ends.
        unread = len(text) - len("".join(self.spans))
        self.offsets = list(accumulate(map(len, self.spans), initial=unread))

    @property
    def first_seen(self) -> int:
        """The position at which the model's context began, when it made its first prediction."""
        context = self.writer.network.config.context
        return self.first_predicted - len(visible(self.ids[: self.first_predicted], context))

    @cached_property
    def authors(self) -> list[WritingOptions | None]:
        """For each token, the settings that it was drawn with; None if any of it was typed."""
        passages = self.draft.passages
        ends = list(accumulate(len(passage.text) for passage in passages))
        authors: list[WritingOptions | None] = [None] * len(self.lead_in)
        for position in range(len(self.lead_in), len(self.ids)):
            span, offset = self.spans[position], self.offsets[position]
            letters = span.strip() or span
            start = offset + span.index(letters)
            first = min(bisect_right(ends, start), len(passages) - 1)
            last = bisect_right(ends, start + len(letters) - 1)
            is_typed = not all(passage.settings for passage in passages[first : last + 1])
            authors.append(None if is_typed or not passages else passages[first].settings)
        return authors

    def write(
        self, settings: WritingOptions, number: int = 1, *, one_token: bool = False
    ) -> list[Continuation]:
        """Go on from the end of the text, in `number` different ways."""
        if len(self.draft.text) >= MOST_CHARACTERS:
            raise FullDraftError
        so_far = [token.id for token in self.draft.predicted]
        if so_far and len(so_far) + settings.tokens > limits.OUTPUT_TOKENS:
            afresh = Cowriter(self.writer, Draft(passages=self.draft.passages))
            return afresh.write(settings, number, one_token=one_token)
        settings = self.next_settings(settings)
        request = self._request(settings)
        stopping = Stopping(tokens=len(so_far) + 1) if one_token else request.stopping
        samplings = [request.sampling.for_sample(n) for n in range(number)]
        tokens: list[list[Guess]] = [[] for _ in samplings]
        guesses: list[list[list[Guess]]] = [[] for _ in samplings]
        for n, token in draw_together(self.writer, request, samplings, stopping, so_far):
            tokens[n].append((token.id, token.probability))
            guesses[n].append(token.guesses())
        return [
            Continuation(self._extended(tokens[n], settings), guesses[n]) for n in range(number)
        ]

    def next_settings(self, settings: WritingOptions) -> WritingOptions:
        """The settings for the next passage. A request's length counts from the prompt's end."""
        tokens = len(self.draft.predicted) + settings.tokens
        return replace(settings, tokens=min(tokens, limits.OUTPUT_TOKENS))

    def explain(self, position: int, settings: WritingOptions) -> list[Candidate]:
        """The candidates at a position, or for the next token if that is the end of the text."""
        before, chosen = self.ids[:position], next(iter(self.ids[position:]), None)
        request = self._request(replace(settings, stop_at_marker=False))  # it may have no marker
        if position < self.first_predicted:
            request = replace(request, prompt="", prompt_ids=before[len(self.lead_in) :])
        rules = Steering(self.vocabulary, request).rules(before[len(self.lead_in) :])
        before = before or lead_in(self.vocabulary, [])
        return look_inside(self.writer.network, before, chosen, request.sampling, rules)

    def rewrite_from(self, position: int, token: Guess, settings: WritingOptions) -> Continuation:
        """Put a token at a position, and write anew as much as the model had written after it.

        The person's later words stay, with all that follows them.
        """
        authors, draft = self.authors, self.draft
        stop = next((p for p in range(position, len(authors)) if not authors[p]), len(authors))
        kept = replace(
            draft,
            passages=draft.between(0, self.offsets[position]),
            predicted=draft.predicted[: max(position - self.first_predicted, 0)],
        )
        cowriter = Cowriter(self.writer, kept)
        rewritten = Continuation(cowriter._extended([token], cowriter.next_settings(settings)), [])
        if (tokens := min(stop - position - 1, limits.OUTPUT_TOKENS)) > 0:
            cowriter = Cowriter(self.writer, rewritten.draft)
            [rewritten] = cowriter.write(replace(settings, tokens=tokens))
        if stop == len(authors):
            return rewritten
        later = draft.between(self.offsets[stop], len(draft.text))
        return Continuation(Draft(passages=_joined([*rewritten.draft.passages, *later])), [])

    def _request(self, settings: WritingOptions) -> Request:
        request = make_request(self.vocabulary, "", settings)
        return replace(request, prompt=self.prompt, prompt_ids=self.prompt_ids)

    def _extended(self, tokens: Sequence[Guess], settings: WritingOptions) -> Draft:
        shown = self.ids[len(self.lead_in) :]
        spans = self.vocabulary.render([*shown, *(index for index, _ in tokens)])
        options = self.vocabulary.options
        if not options.keep_lines and not options.keep_paragraphs:
            for position in new_speakers(spans):
                spans[position] = "\n\n" + spans[position].lstrip(" ")
        spans = spans[len(shown) :]
        if self.draft.text[-1:].isspace():
            spans[0] = spans[0].lstrip(" ")
        predicted = [Predicted(*token, span) for token, span in zip(tokens, spans, strict=True)]
        return Draft(
            passages=_joined([*self.draft.passages, Passage("".join(spans), settings)]),
            predicted=[*self.draft.predicted, *predicted],
            weights=self.draft.weights,
        )


def new_speakers(spans: Sequence[str]) -> list[int]:
    """The positions at which a quotation opens straight after another has closed."""
    ends = list(accumulate(map(len, spans)))
    return [bisect_right(ends, found.start()) for found in NEW_SPEAKER.finditer("".join(spans))]


def encode_typed(vocabulary: Vocabulary, text: str) -> tuple[list[int], list[str]]:
    """A typed text's indexes, and each one's part of the text, exactly as it was typed."""
    options, plain = vocabulary.options, text
    if not options.keep_lines:  # on the page, one line break begins a paragraph
        plain = re.sub(r"\n+", "\n\n", text)
    tokens, forms = vocabulary.tokenize(plain), split_typed(plain, options)
    has_paragraphs = options.keep_paragraphs and not options.keep_lines
    if tokens and has_paragraphs and plain.rstrip(" ").endswith("\n"):
        # The person has begun a new paragraph, but splitting ignores a break at a text's end.
        tokens, forms = [*tokens, *vocabulary.spell([BREAK])], [*forms, BREAK]
    words = iter(_as_typed(text, forms, options))
    spans: list[str] = []
    for pieces in vocabulary.tokenizer.group(tokens):
        word = next(words, "") if any(pieces) else ""
        letters = word.lstrip() or word
        first, *rest = divide_word(letters, pieces)
        spans += [word.removesuffix(letters) + first, *rest]
    if spans:
        spans[-1] += text[len("".join(spans)) :]
    return [vocabulary.index(token) for token in tokens], spans


def _as_typed(text: str, forms: Sequence[str], options: VocabOptions) -> list[str]:
    """Cut a text after each of its words: 'It  is.' -> ['It', '  is', '.']

    Splitting respells a few letters, such as ﬁ. So the words are looked for in the respelled text.
    """
    letters = regex.findall(r"\X", text)
    respelled = [plain_spelling(letter) for letter in letters]
    plain, plain_ends = "".join(respelled), list(accumulate(map(len, respelled), initial=0))
    place, cuts = 0, [0]
    for form in forms:
        word = form.lstrip(" ").replace(GAP, " ")
        if (found := plain.find(word, place)) >= 0:
            place = found + len(word)
        cuts.append(bisect_left(plain_ends, place))
    return ["".join(letters[start:stop]) for start, stop in pairwise(cuts)]
