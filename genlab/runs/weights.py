"""A model's weights as a safetensors file, with their checkpoint and a checksum."""

import hashlib
from dataclasses import replace

import msgspec
import numpy as np
import safetensors.numpy
import torch

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.model.sampling import predict
from genlab.runs.migration import has_checksum, saved_name
from genlab.runs.records import FORMAT, Checkpoint, Record
from genlab.runs.run import WEIGHTS, Run
from genlab.training.device import seeded


def weights_file(model: GPT, checkpoint: Checkpoint, *, half_precision: bool = False) -> bytes:
    precision = torch.float16 if half_precision else torch.float32
    weights = {
        name: weight.detach().to("cpu", precision).contiguous().numpy()
        for name, weight in model.state_dict().items()
    }
    if not all(np.isfinite(weight).all() for weight in weights.values()):
        raise GenlabError("Training diverged: the weights blew up. Use a lower learning rate.")
    checkpoint = replace(checkpoint, format=FORMAT, sha256=_checksum(weights))
    metadata = {"checkpoint": msgspec.json.encode(checkpoint).decode()}
    return safetensors.numpy.save(weights, metadata)


def load_weights(run: Run) -> tuple[GPT, Checkpoint]:
    """The model, on the CPU wherever it was trained, and the checkpoint of those very weights."""
    with seeded(0, torch.device("cpu")):  # a new model draws random numbers
        model = GPT(run.info().config.model).eval()
    if not (run.folder / WEIGHTS).exists():
        raise GenlabError("This run has no weights yet. Let it train, or continue it.")
    with run.open_weights() as (checkpoint, file):
        weights = {}
        for key, weight in model.state_dict().items():
            saved = weights[key] = file.get_tensor(saved_name(key, checkpoint))
            if saved.shape != weight.shape or not np.isfinite(saved).all():
                raise ValueError(f"{key} does not fit")
            weight.copy_(torch.from_numpy(saved))
        if has_checksum(checkpoint) and checkpoint.sha256 != _checksum(weights):
            raise ValueError("the checksum differs")
        predict(model, [0])  # raises if the weights are so large that they overflow
    return model, checkpoint


def load_run(run: Run) -> tuple[GPT, Record]:
    record = run.record()
    model, record.checkpoint = load_weights(run)
    return model, record


def _checksum(weights: dict[str, np.ndarray]) -> str:
    checksum = hashlib.sha256()
    for name in sorted(weights):
        checksum.update(weights[name].tobytes())
    return checksum.hexdigest()
