"""Planning a run on pieces of music, and turning that run into work for the trainer."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.music.composer import ENTRIES, Composer
from genlab.music.events import EVENTS, START
from genlab.music.midi import Piece
from genlab.runs.run import Run, RunPlan
from genlab.training.config import Budget, TrainOptions, plan
from genlab.training.task import Scores, Task, stream_task

CONTEXT = 128


def pieces_as_text(pieces: Sequence[Piece]) -> str:
    """What a run keeps: a line of indexes for each distinct piece, in a fixed shuffled order."""
    lines = {" ".join(map(str, piece.ids)) for piece in pieces}
    return "\n".join(sorted(lines, key=lambda line: hashlib.sha256(line.encode()).digest()))


def as_stream(text: str) -> tuple[np.ndarray, int]:
    """All the pieces, with START between them, and where the held-out tenth of them begins."""
    pieces = [np.array([*line.split(), START], np.int32) for line in text.split("\n")]
    if len(pieces) < 2:
        raise GenlabError(
            "Training needs at least two different pieces, to hold one out. Add more."
        )
    training = pieces[: len(pieces) * 9 // 10]
    return np.concatenate([[START], *pieces], dtype=np.int32), 1 + sum(map(len, training))


def plan_run(name: str, pieces: Sequence[Piece], design: TrainOptions, budget: Budget) -> RunPlan:
    text = pieces_as_text(pieces)
    _, cut = as_stream(text)
    return RunPlan(
        kind="music",
        name=name,
        source_name=name,
        text=text,
        vocabulary={"entries": ENTRIES},
        config=plan(design, budget, cut, vocab_size=len(ENTRIES), context=CONTEXT),
        budget=budget,
    )


def make_dataset(run: Run) -> Task:
    def sample(gpt: GPT) -> str:
        return ", ".join(Composer(gpt).generate(tokens=20, seed=0).events)

    def score(gpt: GPT) -> Scores:
        return task.score(gpt) | {"vocab_size": len(EVENTS), "extra_entries": 1}

    task = stream_task(*as_stream(run.text()), run.info().config, sample)
    return replace(task, score=score)
