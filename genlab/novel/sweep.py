"""Planning a sweep: one run for each vocabulary, with all else the same."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from genlab.errors import GenlabError
from genlab.novel.planning import choose_start, plan_config, plan_run, training_tokens
from genlab.runs.creating import RunPlan
from genlab.runs.records import SweepTerms
from genlab.training.config import Budget, TrainOptions
from genlab.training.sizing import expected_seconds
from genlab.vocab import SplitText, Vocabulary

MOST_RUNS = 100
MIDDLING_SIZE = 2_000  # every model is regularised as one of this many entries would be


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """The book, and the vocabularies to train on it."""

    name: str
    text: str
    book: SplitText
    vocabularies: Sequence[Vocabulary]

    def terms(self, options: TrainOptions, budget: Budget, seeds: int) -> SweepTerms:
        """What the largest vocabulary would get on its own, but for its regularisation."""
        largest = max(self.vocabularies, key=len)
        start, _ = choose_start(self.book, largest, options)
        config = plan_config(self.book, largest, options, budget, start)
        middling = replace(config.model, vocab_size=min(len(largest), MIDDLING_SIZE))
        return SweepTerms(
            options=replace(options, learning_rate=config.learning_rate),
            budget=budget,
            seeds=seeds,
            batch_tokens=config.batch_tokens,
            parameters_per_token=middling.parameters / training_tokens(self.book, largest),
        )

    def affordable_epochs(self, options: TrainOptions, seconds: float) -> float:
        """As many as each model is expected to get through in this time, rounded down."""
        smallest = min(self.vocabularies, key=len)  # it spells the book in the most tokens
        start, _ = choose_start(self.book, smallest, options)
        config = plan_config(self.book, smallest, options, Budget(epochs=1, device="cpu"), start)
        epochs = seconds / expected_seconds(config.model, training_tokens(self.book, smallest))
        scale = 10 if epochs >= 0.1 else 1_000
        return max(math.floor(scale * min(epochs, config.epochs)), 1) / scale

    def plans(self, terms: SweepTerms, label: str = "") -> list[RunPlan]:
        """For each vocabulary, a plan for each seed. With no `label`, the sweep is a new one."""
        if not 1 <= terms.seeds * len(self.vocabularies) <= MOST_RUNS:
            raise GenlabError(
                f"A sweep holds from 1 to {MOST_RUNS} runs: its sizes times its repeats."
            )
        label = label or f"{self.name[:90]}, {time.strftime('%Y-%m-%d %H:%M:%S')}"
        plans = []
        for vocabulary in self.vocabularies:
            first = replace(self._plan(vocabulary, terms), sweep=label, sweep_terms=terms)
            plans.append(first)
            for seed in range(first.config.seed + 1, first.config.seed + terms.seeds):
                config = replace(first.config, seed=seed)
                plans.append(replace(first, name=f"{first.name} · seed {seed}", config=config))
        return plans

    def _plan(self, vocabulary: Vocabulary, terms: SweepTerms) -> RunPlan:
        plan = plan_run(self.name, self.text, self.book, vocabulary, terms.options, terms.budget)
        config = replace(
            plan.config,
            batch_tokens=terms.batch_tokens,
            parameters_per_token=terms.parameters_per_token,
        )
        return replace(plan, config=config)
