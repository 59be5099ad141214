"""A model's weights on disk, and what every trained model offers a program."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from genlab.common.arguments import checked
from genlab.common.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.model.sampling import predict
from genlab.model.trace import Trace, trace
from genlab.runs.migrate import has_checksum, saved_name
from genlab.runs.run import WEIGHTS, Record, Run, create_run, pack_weights
from genlab.runs.schema import BUSY, FORMAT, Checkpoint
from genlab.training.device import seeded
from genlab.vocab.vocabulary import check_indexes

SCALE = ".scale"  # follows a matrix's name, for the scales of its rows


def weights_file(model: GPT, checkpoint: Checkpoint, *, eight_bits: bool = False) -> bytes:
    weights = {
        name: weight.detach().to("cpu", torch.float32).contiguous().numpy()
        for name, weight in model.state_dict().items()
    }
    if not all(np.isfinite(weight).all() for weight in weights.values()):
        raise GenlabError("Training diverged: the weights blew up. Use a lower learning rate.")
    if eight_bits:
        weights = quantised(weights)
    return pack_weights(weights, replace(checkpoint, format=FORMAT, sha256=_checksum(weights)))


def quantised(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each matrix as whole numbers from -127 to 127, with a scale for each of its rows."""
    stored = dict(weights)
    for name, weight in weights.items():
        if weight.ndim == 2:
            scale = np.abs(weight).max(axis=1, keepdims=True).clip(min=1e-12) / 127
            stored[name], stored[name + SCALE] = np.round(weight / scale).astype(np.int8), scale
    return stored


def dequantised(stored: dict[str, np.ndarray], name: str) -> np.ndarray:
    weight = stored[name]
    return weight * stored[name + SCALE] if weight.dtype == np.int8 else weight


def load_weights(run: Run) -> tuple[GPT, Checkpoint]:
    """The model, on the CPU wherever it was trained, and the checkpoint of those very weights."""
    with seeded(0, torch.device("cpu")):  # a new model draws random numbers
        model = GPT(run.info().config.model).eval()
    if not (run.folder / WEIGHTS).exists():
        raise GenlabError("This run has no weights yet. Let it train, or continue it.")
    with run.open_weights() as (checkpoint, file):
        stored = {}
        for key, weight in model.state_dict().items():
            stored[key] = file.get_tensor(saved_name(key, checkpoint))
            if stored[key].dtype == np.int8:
                stored[key + SCALE] = file.get_tensor(key + SCALE)
            saved = dequantised(stored, key)
            if saved.shape != weight.shape or not np.isfinite(saved).all():
                raise ValueError(f"{key} does not fit")
            weight.copy_(torch.from_numpy(saved))
        if has_checksum(checkpoint) and checkpoint.sha256 != _checksum(stored):
            raise ValueError("the checksum differs")
        predict(model, [0])  # raises if the weights are so large that they overflow
    return model, checkpoint


def load_run(run: Run) -> tuple[GPT, Record]:
    record = run.record()
    model, record.checkpoint = load_weights(run)
    record.progress.points = list(record.checkpoint.points)
    return model, record


def _checksum(weights: dict[str, np.ndarray]) -> str:
    checksum = hashlib.sha256()
    for name in sorted(weights):
        checksum.update(weights[name].tobytes())
    return checksum.hexdigest()


class TrainedModel:
    network: GPT
    """A torch.nn.Module, from indexes [B, T] to logits [B, T, vocab_size]."""

    def __init__(self, network: GPT, record: Record | None = None) -> None:
        self.network = network
        self._record = record

    @property
    def scores(self) -> dict[str, Any]:
        """The figures of its training, under the train command's JSON keys."""
        return record_of(self).figures()

    @property
    def curve(self) -> list[dict[str, Any]]:
        """The points of its training's chart: step, seconds, epochs, training, held_out, sample."""
        return [asdict(point) for point in record_of(self).progress.points]

    def trace(self, ids: Iterable[int]) -> Trace:
        """The numbers inside the model as it reads `ids`, which must fit its context."""
        indexes = check_indexes(ids, self.network.token_embedding.num_embeddings)
        if not indexes:
            raise GenlabError("There is nothing to trace. Give at least one index.")
        return trace(self.network, indexes)

    @checked
    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model as a run in a new folder, which the commands and the app can open."""
        record = record_of(self)
        checkpoint = record.checkpoint
        assert checkpoint
        if record.progress.state in BUSY:  # it was loaded while its run was being trained
            record = replace(record, progress=record.progress.back_at(checkpoint))
        create_run(Path(folder), record, weights_file(self.network, checkpoint))


def record_of(model: TrainedModel) -> Record:
    """A trained model's run. This is a function so that the model's public members stay few."""
    if model._record is None or model._record.checkpoint is None:
        raise GenlabError("This model did not come from genlab.train or genlab.load.")
    return model._record
