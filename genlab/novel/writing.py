"""A piece of generated text that a person can extend, inspect and send down another path."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from genlab import limits
from genlab.model.sampling import DrawnToken
from genlab.model.trace import Prediction, look_inside
from genlab.novel.generate import Writer, draw_tokens
from genlab.novel.steering import Request, Steering, Stopping, lead_in, most_tokens, should_stop


@dataclass(kw_only=True)
class Writing:
    """Positions count through the prompt's tokens, and then the written ones."""

    writer: Writer
    request: Request
    written: list[DrawnToken] = field(default_factory=list)
    # The rules for ending a text depend on the length asked for, which grows as it is extended.
    length: int
    lengths: list[int] = field(default_factory=list)  # `length`, as it was at each written token
    goal: Stopping | None = None  # where to write on to
    written_before_goal: int = 0  # an ending among these tokens does not count for the goal

    @property
    def prompt_ids(self) -> list[int]:
        return self.request.prompt_ids

    @property
    def ids(self) -> list[int]:
        return self.prompt_ids + [step.id for step in self.written]

    @property
    def is_unfinished(self) -> bool:
        """Whether there is a goal that has not been reached."""
        goal, vocabulary, new = self.goal, self.writer.vocabulary, len(self.written)
        if not goal or new >= min(most_tokens(goal, vocabulary), limits.OUTPUT_TOKENS):
            return False
        return new <= self.written_before_goal or not should_stop(goal, vocabulary, self.ids, new)

    def extend(self, tokens: int) -> None:
        """Make it the goal to write so many more tokens."""
        self.length = min(len(self.written) + tokens, limits.OUTPUT_TOKENS)
        self.goal = self._request_for(self.length).stopping
        self.written_before_goal = len(self.written)

    def step(self) -> None:
        """Make it the goal to write exactly one more token."""
        self.goal = Stopping(tokens=len(self.written) + 1)
        self.written_before_goal = len(self.written)

    def go_on_from(self, position: int, candidate: DrawnToken) -> None:
        """Put a candidate at a position, and make it the goal to write the rest anew."""
        kept = self.written_before_goal = position - len(self.prompt_ids)
        self.goal = self._request_for(min(len(self.written), self.length)).stopping
        self.written[kept:] = [candidate]
        del self.lengths[kept + 1 :]

    def write_on(self) -> Iterator[DrawnToken]:
        """Write towards the goal, one token at a time."""
        assert self.goal
        request, so_far = self._request_for(self.length), [step.id for step in self.written]
        for step in draw_tokens(self.writer, request, self.goal, so_far):
            self.written.append(step)
            self.lengths.append(self.length)
            yield step
        self.goal = None

    def explain(self, position: int) -> Prediction:
        """The candidates at a written position, under the rules that held there."""
        vocabulary, ids = self.writer.vocabulary, self.ids
        request = self._request_for(self.lengths[position - len(self.prompt_ids)])
        rules = Steering(vocabulary, request).rules(ids[:position])
        context = lead_in(vocabulary, self.prompt_ids) + ids[:position]
        return look_inside(self.writer.network, context, ids[position], request.sampling, rules)

    def _request_for(self, length: int) -> Request:
        return replace(self.request, stopping=replace(self.request.stopping, tokens=length))
