"""Planning a run on sentence pairs, and turning that run into work for the trainer."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from genlab.errors import GenlabError
from genlab.model.gpt import GPT, IGNORE
from genlab.runs.run import Run, RunPlan
from genlab.scoring.perplexity import mean_surprise
from genlab.training.config import Budget, TrainOptions, plan
from genlab.training.task import Batch, Scores, Task
from genlab.translation.languages import CONTEXT, PAD, Languages, Pair, encode_sentences, hold_out
from genlab.translation.translator import load_languages, translate_all

PROBE_PAIRS = 128
Example = tuple[list[int], list[int]]  # a source and its target, each from BOS to EOS


def pairs_as_text(pairs: Sequence[Pair]) -> str:
    """What a run keeps. No cell holds a tab or a line break."""
    return "\n".join("\t".join(pair) for pair in pairs)


def plan_run(
    name: str, pairs: Sequence[Pair], languages: Languages, design: TrainOptions, budget: Budget
) -> RunPlan:
    source, target = languages.source, languages.target
    tokens = sum(source.counts) + sum(target.counts)
    recipe = plan(design, budget, tokens, vocab_size=len(target), input_only=len(source))
    return RunPlan(
        kind="translation",
        name=name,
        source_name=name,
        text=pairs_as_text(pairs),
        vocabulary=languages.to_json(),
        config=replace(recipe, model=replace(recipe.model, context=CONTEXT)),
        budget=budget,
    )


def make_dataset(run: Run) -> Task:
    from sacrebleu.metrics import CHRF

    languages, recipe = load_languages(run), run.info().config
    cells = (line.partition("\t") for line in run.text().split("\n"))
    training_pairs, held_out_pairs = hold_out([(source, target) for source, _, target in cells])
    training, held_out = _encode(languages, training_pairs), _encode(languages, held_out_pairs)
    inputs, targets = padded(languages, training)
    held_inputs, held_targets = padded(languages, held_out)
    lengths = (inputs != PAD).sum(1).numpy()

    def batches(device: torch.device, luck: random.Random) -> Iterator[Batch]:
        all_inputs, all_targets = inputs.to(device), targets.to(device)
        while True:
            order, spans = _by_length(lengths, recipe.batch_tokens, luck)
            rows = torch.from_numpy(order).to(device)
            for start, stop, length in spans:
                chosen = rows[start:stop]
                yield all_inputs[chosen, :length].long(), all_targets[chosen, :length].long()

    def perplexity(gpt: GPT, count: int | None = None) -> float:
        every = slice(None, None, math.ceil(len(held_inputs) / (count or len(held_inputs))))
        return math.exp(mean_surprise(gpt, held_inputs[every].long(), held_targets[every].long()))

    def translations(gpt: GPT, examples: list[Example]) -> list[str]:
        found = translate_all(gpt, languages, [source for source, _ in examples])
        return [languages.target.decode(ids) for ids in found]

    def score(gpt: GPT) -> Scores:
        references = [target for _, target in held_out_pairs]
        chrf = CHRF(lowercase=True).corpus_score(translations(gpt, held_out), [references])
        return {
            "perplexity": perplexity(gpt),
            "chrf": chrf.score,
            "held_out_sentences": len(held_out),
            **({"pairs_too_long": skipped} if (skipped := len(training) - len(inputs)) else {}),
            "source_vocab_size": len(languages.source),
            "target_vocab_size": len(languages.target),
        }

    def sample(gpt: GPT) -> str:
        middle = len(held_out) // 2
        return f"{held_out_pairs[middle][0]}  →  {translations(gpt, [held_out[middle]])[0]}"

    return Task(
        tokens=int(lengths.sum()),
        counts=np.bincount(targets[targets != IGNORE].numpy(), minlength=len(languages.target)),
        batches=batches,
        estimate=lambda gpt: perplexity(gpt, PROBE_PAIRS),
        score=score,
        sample=sample,
    )


def fits(example: Example) -> bool:
    return sum(map(len, example)) <= CONTEXT


def padded(languages: Languages, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The model's inputs and targets. Only the translation is scored: not the source, nor PAD.

    inputs    BOS  i  see  EOS  BOS  je    vois  PAD
    targets   -    -  -    -    je   vois  EOS   -
    """
    examples = list(filter(fits, examples))
    if not examples:
        raise GenlabError(f"The pairs are over {CONTEXT} pieces long. Use single sentences.")
    size = len(examples), max(len(source) + len(target) - 1 for source, target in examples)
    inputs, targets = np.full(size, PAD, np.int16), np.full(size, IGNORE, np.int16)
    for row, (source, target) in enumerate(examples):
        stop = len(source) + len(target) - 1
        inputs[row, :stop] = [*languages.for_model(source), *target[:-1]]
        targets[row, len(source) : stop] = target[1:]
    return torch.from_numpy(inputs), torch.from_numpy(targets)


def _encode(languages: Languages, pairs: Sequence[Pair]) -> list[Example]:
    sources, targets = zip(*pairs, strict=True)
    encoded = (
        encode_sentences(languages.source, sources),
        encode_sentences(languages.target, targets),
    )
    return list(zip(*encoded, strict=True))


def _by_length(
    lengths: np.ndarray, batch_tokens: int, luck: random.Random
) -> tuple[np.ndarray, list[tuple[int, int, int]]]:
    """Batches of pairs that are nearly as long as each other, so that little is padding."""
    order = np.argsort(
        lengths + 4 * np.random.default_rng(luck.getrandbits(32)).random(len(lengths))
    )
    starts = np.unique(lengths[order].cumsum() // batch_tokens, return_index=True)[1].tolist()
    longest = np.maximum.reduceat(lengths[order], starts).tolist()
    spans = list(zip(starts, [*starts[1:], len(order)], longest, strict=True))
    luck.shuffle(spans)
    return order, spans
