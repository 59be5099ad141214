"""Which tenth of a text is held out.

The tokens are put in a new order, the training part first, so that one number divides the two.

A text may hold a passage twice, as a book that is pasted twice does. A model would then be scored
on what it was trained on, so such repeats are found here, and training leaves them out.
"""

import random
from collections.abc import Sequence

import numpy as np

Pieces = Sequence[np.ndarray]  # each a stretch of the text's tokens
Arrangement = tuple[np.ndarray, int]  # all the tokens, and where the held-out part begins
ENDINGS = frozenset(".!?。！？।\n")  # of a sentence or a line
PASSAGE_WORDS = 32  # the shortest passage that counts as a repeat; a power of two
# Repeats are left alone up to these shares of the held-out part. Any author may repeat a refrain,
# and short items such as names recur by chance.
LEAST_PASSAGES, LEAST_ITEMS = 0.02, 0.5


def hold_out_ends(files: Pieces, is_ending: np.ndarray) -> Arrangement:
    """Hold out the last tenth of each file, so that every file is both learned and tested."""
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
    """Hold out a tenth of the items, drawn at random, since a list is often sorted."""
    rng = random.Random(0)  # `random()` gives the same numbers in every version of Python
    shuffled = sorted(items, key=lambda _: rng.random())
    cut = len(shuffled) * 9 // 10
    return _arranged(shuffled[:cut], shuffled[cut:])


def lines_of(stream: np.ndarray, is_break: np.ndarray) -> list[np.ndarray]:
    """The lines that are not blank, each with its line break."""
    lines = np.split(stream, np.flatnonzero(is_break[stream]) + 1)
    return [line for line in lines if len(line) > 1]


def _cut_at_an_ending(is_ending: np.ndarray) -> int:
    """Where a file's held-out tenth begins: at the nearest end of a sentence or line."""
    length = len(is_ending)
    cut = length - length // 10
    places = np.flatnonzero(is_ending) + 1
    near = places[abs(places - cut) <= length / 20]
    return int(near[abs(near - cut).argmin()]) if len(near) else cut


def _arranged(training: Pieces, held_out: Pieces) -> Arrangement:
    return np.concatenate([np.empty(0, np.int32), *training, *held_out]), sum(map(len, training))


def repeated_items(stream: np.ndarray, cut: int, is_break: np.ndarray) -> np.ndarray:
    """For each training token of a list, whether its item is held out too."""
    training = lines_of(stream[:cut], is_break)
    held_out = {line.tobytes() for line in lines_of(stream[cut:], is_break)}
    shared = held_out.intersection(line.tobytes() for line in training)
    if len(shared) <= LEAST_ITEMS * len(held_out):
        return np.zeros(cut, bool)
    is_shared = [line.tobytes() in shared for line in training]
    return np.repeat(is_shared, [len(line) for line in training])


def repeated_passages(stream: np.ndarray, cut: int, is_word: np.ndarray) -> np.ndarray:
    """For each training token, whether it lies in a long passage that is held out too.

    Marks are ignored, so that two editions of a book agree.
    """
    places = np.flatnonzero(is_word[stream])
    training, held_out = map(_passage_keys, np.split(stream[places], [places.searchsorted(cut)]))
    is_shared = _among(held_out, training)
    if is_shared.sum() <= LEAST_PASSAGES * len(held_out):
        return np.zeros(cut, bool)
    starts = np.flatnonzero(_among(training, held_out))
    edges = np.zeros(cut + 1, np.int32)  # +1 where a passage begins, and -1 after its end
    edges[places[starts]] += 1
    edges[places[starts + PASSAGE_WORDS - 1] + 1] -= 1
    return edges.cumsum()[:-1] > 0


def _passage_keys(words: np.ndarray) -> np.ndarray:
    """A hash of the passage that begins at each word. Each round doubles the words in a hash."""
    keys, length = words.astype(np.uint64), 1
    while length < PASSAGE_WORDS:
        mixed = (keys[:-length] + np.uint64(length)) * np.uint64(0x9E3779B97F4A7C15)
        keys = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(3) + keys[length:]
        length *= 2
    return keys


def _among(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same as np.isin, and several times quicker for hashes."""
    others = np.sort(others)
    return others.searchsorted(keys, side="right") > others.searchsorted(keys)
