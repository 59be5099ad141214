"""A dataset that is one long stream of tokens, as a book or a set of tunes is."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch

from genlab.model.gpt import GPT
from genlab.scoring.ngrams import BASELINES, ngram_guesses, ngram_losses
from genlab.scoring.scores import Batch, OnProgress, evaluate, in_batches, windows
from genlab.training.config import TrainConfig
from genlab.training.data import Dataset, Scores, examples

ESTIMATE_TOKENS = 2_048  # how much of the held-out part a point on the chart is measured on


class TokenStream(Dataset):
    """Predicting each next token of one long stream, of which `ids[cut:]` is held out."""

    def __init__(
        self, ids: np.ndarray, cut: int, config: TrainConfig, unk: int | None = None
    ) -> None:
        self.ids, self.cut, self.config, self.unk = ids, cut, config, unk
        self.tokens = cut
        self.counts = np.bincount(ids[:cut], minlength=config.model.vocab_size)
        self.seen_once_positions = np.flatnonzero(self.counts[ids[:cut]] == 1)
        if unk is not None:  # each epoch shows half of those words as UNK
            self.counts[unk] += len(self.seen_once_positions) // 2

    def training_ids(self, rng: np.random.Generator) -> np.ndarray:
        """The training part, with each word that was seen once shown as UNK half the time.

        New words turn up about as often as words seen once. So this teaches a model where to
        expect one, even if no word was cut from the vocabulary.
        """
        ids = self.ids[: self.cut].copy()
        if self.unk is not None:
            hidden = rng.random(len(self.seen_once_positions)) < 0.5
            ids[self.seen_once_positions[hidden]] = self.unk
        return ids

    def batches(self, device: torch.device, rng: np.random.Generator) -> Iterator[Batch]:
        context = self.config.model.context
        while True:
            # Each epoch cuts the stream into windows at new places, and shuffles them.
            ids = torch.from_numpy(self.training_ids(rng)[rng.integers(context) :]).to(device)
            inputs, targets = examples(ids, context, stride=context)
            order = torch.from_numpy(rng.permutation(len(inputs))).to(device)
            for chosen in order.tensor_split(self._batches_of(len(inputs))):
                yield inputs[chosen].long(), targets[chosen].long()

    def _batches_of(self, windows: int) -> int:
        """The number of batches for so many windows. A batch has at least one whole window."""
        tokens = windows * self.config.model.context
        return min(math.ceil(tokens / self.config.batch_tokens), windows)

    def steps_per_epoch(self, device: torch.device) -> float:
        context, usual = self.config.model.context, super().steps_per_epoch(device)
        windows = [(self.tokens - 1 - offset) // context for offset in range(context)]
        tokens_per_step = context * sum(windows) / sum(map(self._batches_of, windows))
        exact = self.tokens / tokens_per_step
        # The usual number does not depend on the context, so a sweep's models take equal steps.
        return usual if math.isclose(usual, exact, rel_tol=0.03) else exact

    def estimate_perplexity(self, model: GPT) -> float:
        """Score an evenly spread sample of the held-out windows.

        The sample may be easy or hard. So the score is corrected by the 5-gram's loss on all the
        windows minus its loss on the sample.
        """
        inputs, targets = windows(self.ids, self.cut, model.config.context)
        stride = math.ceil(inputs.numel() / ESTIMATE_TOKENS)
        batches = in_batches(inputs[::stride], targets[::stride], model.config.vocab_size)
        losses = self._baseline_losses["5-gram"]
        window_of_token = np.arange(len(losses)) // model.config.context
        correction = losses.mean() - losses[window_of_token % stride == 0].mean()
        return evaluate(model, batches).perplexity * math.exp(correction)

    def score(self, model: GPT, on_progress: OnProgress | None = None) -> Scores:
        inputs, targets = windows(self.ids, self.cut, model.config.context)
        batches = in_batches(inputs, targets, model.config.vocab_size)
        return evaluate(model, batches, self.unk, on_progress)._asdict()

    def further_scores(self, model: GPT) -> Scores:
        ids, size = self._baseline_ids(), self.config.model.vocab_size
        guesses = ngram_guesses(ids, self.cut, size, BASELINES["5-gram"])
        is_right = (guesses == ids[self.cut :]) & (guesses != self.unk)
        return {"baseline_accuracy": float(is_right.mean())}

    def baselines(self) -> Scores:
        return {name: math.exp(losses.mean()) for name, losses in self._baseline_losses.items()}

    @cached_property
    def _baseline_losses(self) -> dict[str, np.ndarray]:
        """Each n-gram's held-out losses."""
        ids, size = self._baseline_ids(), self.config.model.vocab_size
        return {name: ngram_losses(ids, self.cut, size, order) for name, order in BASELINES.items()}

    def _baseline_ids(self) -> np.ndarray:
        """The text for the n-grams. They count what the GPT is shown in an epoch, UNKs too."""
        return np.concatenate([self.training_ids(np.random.default_rng(0)), self.ids[self.cut :]])
