"""Which tenth of a text is held out.

The tokens are put in a new order, the training part first, so that one number divides the two.
"""

import random
from collections.abc import Sequence

import numpy as np

Pieces = Sequence[np.ndarray]  # each a stretch of the text's tokens
Arrangement = tuple[np.ndarray, int]  # all the tokens, and where the held-out part begins
ENDINGS = frozenset(".!?。！？।\n")  # of a sentence or a line


def hold_out_ends(files: Pieces, is_ending: np.ndarray) -> Arrangement:
    """The last tenth of each file, so that every file is both learned and tested."""
    if len(files) == 1:
        return files[0], len(files[0]) * 9 // 10
    training, held_out = [], []
    for file in files:
        cut = _cut_at_an_ending(is_ending[file])
        training.append(file[:cut])
        held_out.append(file[cut:])
    if sum(map(len, held_out)) < sum(map(len, files)) / 20:  # the files are too short to divide
        return hold_out_items(files)
    return _arranged(training, held_out)


def hold_out_items(items: Pieces) -> Arrangement:
    """A tenth of the items, drawn at random, since a list is often sorted."""
    rng = random.Random(0)  # `random()` gives the same numbers in every version of Python
    shuffled = sorted(items, key=lambda _: rng.random())
    cut = len(shuffled) * 9 // 10
    return _arranged(shuffled[:cut], shuffled[cut:])


def lines_of(stream: np.ndarray, is_break: np.ndarray) -> list[np.ndarray]:
    """The lines that are not blank, each with its line break."""
    lines = np.split(stream, np.flatnonzero(is_break[stream]) + 1)
    return [line for line in lines if len(line) > 1]


def _cut_at_an_ending(is_ending: np.ndarray) -> int:
    """The parts of several files are joined, so each should end as a sentence or a line does."""
    length = len(is_ending)
    cut = length - length // 10
    places = np.flatnonzero(is_ending) + 1
    near = places[abs(places - cut) <= length / 20]
    return int(near[abs(near - cut).argmin()]) if len(near) else cut


def _arranged(training: Pieces, held_out: Pieces) -> Arrangement:
    return np.concatenate([np.empty(0, np.int32), *training, *held_out]), sum(map(len, training))
