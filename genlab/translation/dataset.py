"""Planning a run on sentence pairs, and the pairs as the trainer's dataset."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from genlab.common.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.runs.run import Record
from genlab.runs.schema import Progress, RunInfo, Source, digest
from genlab.scoring.scores import IGNORE, Batch, OnProgress, evaluate
from genlab.training.config import Budget, TrainConfig, TrainOptions
from genlab.training.data import Dataset, Scores
from genlab.training.device import on_cpu
from genlab.training.plan import plan_training
from genlab.translation.languages import CONTEXT, PAD, Languages, encode_sentences, hold_out
from genlab.translation.pairs import Pair, Pairs, pairs_as_text
from genlab.translation.translator import read_languages, translate_all

Groups = Iterator[tuple[np.ndarray, int]]  # each batch's pairs, and their padded length

MOST_LEARNING_RATE = 0.02
FEWEST_CONTEXT = 8  # two sentences of one piece take six, with their BOS and EOS

# Translating a pair takes time that grows with the square of its length. Scoring stops at this sum
# of squares, which 1,000 everyday pairs stay within, and 25 pairs of a hundred words.
SCORING_COST = 1_500_000
EVEN_LENGTHS = np.ceil(8 * 1.25 ** np.arange(24)).astype(int)  # 8, 10, 13, 16, 20 … 1,356


def plan_run(table: Pairs, languages: Languages, options: TrainOptions, budget: Budget) -> Record:
    source, target = languages.source, languages.target
    # A pair is never cut into windows, so a preset's shorter context would only drop pairs.
    context = CONTEXT if options.context is None else options.context
    if context < FEWEST_CONTEXT:
        raise GenlabError(f"A translator needs a context of at least {FEWEST_CONTEXT}. Raise it.")
    config = plan_training(
        replace(options, context=context),
        budget,
        tokens=sum(source.counts) + sum(target.counts),
        vocab_size=len(target),
        source_vocab_size=len(source),
        pointer=False,  # the source's entries are not the target's, so there is nothing to copy
    )
    rate = options.learning_rate or min(config.learning_rate, MOST_LEARNING_RATE)
    config = replace(config, learning_rate=rate, token_swaps=False)  # swaps would mix the languages
    text = pairs_as_text(table.pairs)
    info = RunInfo(
        kind="translation",
        name=table.name,
        source=Source(name=table.files, sha256=digest(text.encode()), reading=table.reading),
        config=config,
    )
    vocabulary = msgspec.json.encode(languages.to_json())
    return Record(info=info, text=text, vocabulary=vocabulary, progress=Progress(budget=budget))


class EncodedPair(NamedTuple):
    source: list[int]  # each from BOS to EOS
    target: list[int]
    pair: Pair

    @property
    def length(self) -> int:
        return len(self.source) + len(self.target)


class PairDataset(Dataset):
    def __init__(self, pairs: Sequence[Pair], languages: Languages, config: TrainConfig) -> None:
        self.languages, self.config = languages, config
        training_pairs, held_out_pairs = hold_out(pairs)
        training = self._encode(training_pairs)
        self.pairs_too_long = len(training_pairs) - len(training)
        self.inputs, self.targets = padded(languages, training)
        self.lengths = np.array([example.length - 1 for example in training])
        self.tokens = int(self.lengths.sum())
        scored = self.targets[self.targets != IGNORE].numpy()
        self.counts = np.bincount(scored, minlength=len(languages.target))

        held_out = self._encode(held_out_pairs)
        costs = np.cumsum([example.length**2 for example in held_out])
        stride = int(costs[-1] // SCORING_COST) + 1
        self.held_out = held_out[::stride]
        by_length = sorted(self.held_out, key=lambda example: example.length)
        self.held_out_batches = [
            _as_batch(*padded(languages, by_length[start : start + 32]))
            for start in range(0, len(by_length), 32)
        ]

    def batches(self, device: torch.device, rng: np.random.Generator) -> Iterator[Batch]:
        """Batches of pairs that are nearly as long as each other, so that little is padding."""
        inputs, targets = self.inputs.to(device), self.targets.to(device)
        while True:
            groups, lengths = zip(*self._groups(device, rng), strict=True)
            order = torch.from_numpy(np.concatenate(groups)).to(device)
            rows = order.split([len(group) for group in groups])
            for batch in rng.permutation(len(rows)):
                chosen = rows[batch], slice(lengths[batch])
                yield _as_batch(inputs[chosen], targets[chosen])

    def steps_per_epoch(self, device: torch.device) -> float:
        return len(list(self._groups(device, np.random.default_rng(0))))

    def _groups(self, device: torch.device, rng: np.random.Generator) -> Groups:
        return self._tight_groups(rng) if device.type == "cpu" else self._even_groups(rng)

    def _tight_groups(self, rng: np.random.Generator) -> Groups:
        order = np.argsort(self.lengths + 4 * rng.random(len(self.lengths)))
        batch_of_pair = self.lengths[order].cumsum() // self.config.batch_tokens
        for group in np.split(order, np.flatnonzero(np.diff(batch_of_pair)) + 1):
            yield group, int(self.lengths[group].max())

    def _even_groups(self, rng: np.random.Generator) -> Groups:
        """Batches of only a few shapes, since MPS compiles a program for each shape."""
        rounded = EVEN_LENGTHS[EVEN_LENGTHS.searchsorted(self.lengths)]
        for length in np.unique(rounded).tolist():
            pairs = rng.permutation(np.flatnonzero(rounded == length))
            rows = min(max(self.config.batch_tokens // length, 1), len(pairs))
            # The last batch is filled up with pairs from the first.
            for group in np.resize(pairs, (math.ceil(len(pairs) / rows), rows)):
                yield group, length

    def estimate_perplexity(self, model: GPT) -> float:
        """The exact perplexity, since the held-out pairs are few enough to score each time."""
        return evaluate(on_cpu(model), self.held_out_batches).perplexity

    def score(self, model: GPT, on_progress: OnProgress | None = None) -> Scores:
        from sacrebleu.metrics import CHRF

        model = on_cpu(model)
        translations = self._translate(model, self.held_out, on_progress)
        references = [example.pair[1] for example in self.held_out]
        scores = {
            "perplexity": evaluate(model, self.held_out_batches).perplexity,
            "chrf": CHRF(lowercase=True).corpus_score(translations, [references]).score,
            "held_out_sentences": len(self.held_out),
            "source_vocab_size": len(self.languages.source),
            "target_vocab_size": len(self.languages.target),
        }
        if self.pairs_too_long:
            scores["pairs_too_long"] = self.pairs_too_long
        return scores

    def sample(self, model: GPT) -> str:
        example = self.held_out[len(self.held_out) // 2]
        [translation] = self._translate(model, [example])
        return f"{example.pair[0]}  →  {translation}"

    def _translate(
        self, model: GPT, examples: Sequence[EncodedPair], on_progress: OnProgress | None = None
    ) -> list[str]:
        sources = [example.source for example in examples]
        found = translate_all(model, self.languages, sources, on_progress)
        return [self.languages.target.decode(ids) for ids in found]

    def _encode(self, pairs: Sequence[Pair]) -> list[EncodedPair]:
        """The pairs that fit the model's context."""
        sources = encode_sentences(self.languages.source, [source for source, _ in pairs])
        targets = encode_sentences(self.languages.target, [target for _, target in pairs])
        context = self.config.model.context
        examples = map(EncodedPair, sources, targets, pairs)
        fitting = [example for example in examples if example.length <= context]
        if not fitting:
            raise GenlabError(
                f"The pairs are longer than the model's context of {context} pieces. "
                "Use single sentences, or a longer context."
            )
        return fitting


def padded(languages: Languages, examples: Sequence[EncodedPair]) -> Batch:
    """The model's inputs and targets. Only the translation is scored: not the source, nor PAD.

    inputs    BOS  i  see  EOS  BOS  je    vois  PAD
    targets   -    -  -    -    je   vois  EOS   -
    """
    size = len(examples), max(example.length - 1 for example in examples)
    inputs, targets = np.full(size, PAD, np.int16), np.full(size, IGNORE, np.int16)
    for row, (source, target, _) in enumerate(examples):
        stop = len(source) + len(target) - 1
        inputs[row, :stop] = languages.for_model(source) + target[:-1]
        targets[row, len(source) : stop] = target[1:]
    return torch.from_numpy(inputs), torch.from_numpy(targets)


def _as_batch(inputs: torch.Tensor, targets: torch.Tensor) -> Batch:
    """Widen the indexes from the 16 bits in which they are kept to the model's 64."""
    return inputs.long(), targets.long()


def make_dataset(record: Record) -> PairDataset:
    assert record.text is not None
    rows = (line.partition("\t") for line in record.text.split("\n"))
    pairs = [(source, target) for source, _, target in rows]
    return PairDataset(pairs, read_languages(record), record.info.config)
