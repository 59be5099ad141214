"""What every trained model offers a program, whether it writes, translates or composes."""

import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from genlab.arguments import checked
from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.model.trace import Trace, trace
from genlab.runs.creating import create_run
from genlab.runs.records import BUSY, Record
from genlab.runs.weights import weights_file
from genlab.vocab.vocabulary import check_indexes


class TrainedModel:
    network: GPT
    """A torch.nn.Module, from indexes [B, T] to logits [B, T, vocab_size]."""

    def __init__(self, network: GPT, record: Record | None = None) -> None:
        self.network = network
        self._record = record

    @property
    def scores(self) -> dict[str, Any]:
        """The figures of its training, under the train command's JSON keys."""
        return self._trained_record().figures()

    @property
    def curve(self) -> list[dict[str, Any]]:
        """The points of its training's chart: step, seconds, epochs, training, held_out, sample."""
        return [asdict(point) for point in self._trained_record().progress.points]

    def trace(self, ids: Iterable[int]) -> Trace:
        """The numbers inside the model as it reads `ids`, which must fit its context."""
        indexes = check_indexes(ids, self.network.token_embedding.num_embeddings)
        if not indexes:
            raise GenlabError("There is nothing to trace. Give at least one index.")
        return trace(self.network, indexes)

    @checked
    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model as a run in a new folder, which the commands and the app can open."""
        record = self._trained_record()
        checkpoint = record.checkpoint
        assert checkpoint
        if record.progress.state in BUSY:  # it was loaded while its run was being trained
            record = replace(record, progress=record.progress.back_at(checkpoint))
        create_run(Path(folder), record, weights_file(self.network, checkpoint))

    def _trained_record(self) -> Record:
        if self._record is None or self._record.checkpoint is None:
            raise GenlabError("This model did not come from genlab.train or genlab.load.")
        return self._record
