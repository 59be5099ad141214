"""Sixteen samples written as one batch, beside the same sixteen written one by one.

python -m tests.bench.samples RUN...
"""

import sys
from functools import partial
from itertools import product
from statistics import median

import torch

import genlab
from genlab.model.sampling import Sampling
from tests.bench.measuring import timed

SEEDS = [Sampling(seed=1).for_sample(number).seed for number in range(16)]


def speeds(write):
    """Tokens a second, one by one and together."""
    alone, alone_seconds = timed(lambda: [write(seed=seed) for seed in SEEDS])
    together, seconds = timed(lambda: write(seed=1, samples=len(SEEDS)).samples)
    return (
        sum(len(sample.ids) for sample in alone) / alone_seconds,
        sum(len(sample.ids) for sample in together) / seconds,
    )


def main(folders):
    torch.set_num_threads(1)  # as the generate command does
    for folder, style in product(folders, (None, "natural")):
        write = partial(genlab.load(folder).generate, "It", 100, style=style)
        alone, together = map(median, zip(*(speeds(write) for _ in range(3)), strict=True))
        print(
            f"{folder}, style {style}: {alone:,.0f} tokens/s one by one, "
            f"{together:,.0f} together ({together / alone:.1f} times)"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
