"""Planning a run on pieces of music."""

import hashlib
from collections.abc import Sequence

from genlab.music.composer import ENTRIES
from genlab.music.dataset import as_stream
from genlab.music.midi import Piece
from genlab.runs.creating import RunPlan
from genlab.runs.records import RunInfo, Source, digest
from genlab.training.config import Budget, TrainOptions
from genlab.training.sizing import check_context, plan_training

CONTEXT = 128


def pieces_as_text(pieces: Sequence[Piece]) -> str:
    """What a run keeps: a line of indexes for each distinct piece, in a fixed shuffled order."""
    lines = {" ".join(map(str, piece.ids)) for piece in pieces}
    return "\n".join(sorted(lines, key=lambda line: hashlib.sha256(line.encode()).digest()))


def plan_run(name: str, pieces: Sequence[Piece], options: TrainOptions, budget: Budget) -> RunPlan:
    text = pieces_as_text(pieces)
    _, tokens = as_stream(text)
    config = plan_training(options, budget, tokens, vocab_size=len(ENTRIES), context=CONTEXT)
    check_context(config, tokens)
    source = Source(name=name, sha256=digest(text.encode()))
    return RunPlan(
        info=RunInfo(kind="music", name=name, source=source, config=config),
        text=text,
        vocabulary={"entries": ENTRIES},
        budget=budget,
    )
