"""Saving and loading a run's weights, always together with their vocabulary."""

import json
from typing import Any

import msgspec
import safetensors.torch
from safetensors import safe_open

from genlab.errors import GenlabError
from genlab.files import write_file
from genlab.model.gpt import GPT
from genlab.runs.records import Checkpoint
from genlab.runs.run import VOCABULARY, WEIGHTS, Run, digest


def read_vocabulary(run: Run) -> Any:
    """The vocabulary's JSON, if it is the one that the weights were trained with."""
    with run.reading(VOCABULARY) as path:
        data = path.read_bytes()
        vocabulary = json.loads(data)
    checkpoint = run.checkpoint()
    if checkpoint and checkpoint.vocabulary_sha256 != digest(data):
        raise GenlabError(
            "The run's weights do not match its vocabulary. Use a fresh copy of the run."
        )
    return vocabulary


def save_weights(run: Run, model: GPT, checkpoint: Checkpoint) -> None:
    weights = {name: weight.cpu() for name, weight in model.state_dict().items()}
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise GenlabError("Training diverged: the weights blew up. Use a lower learning rate.")
    metadata = {"checkpoint": msgspec.json.encode(checkpoint).decode()}
    write_file(run.folder / WEIGHTS, safetensors.torch.save(weights, metadata))


def load_weights(run: Run) -> GPT:
    """The model, on the CPU, wherever it was trained."""
    model = GPT(run.info().config.model)
    if not (run.folder / WEIGHTS).exists():
        raise GenlabError("This run has no weights yet. Let it train, or continue it.")
    with run.reading(WEIGHTS) as path, safe_open(path, "pt") as file:
        for name, weight in model.state_dict().items():
            saved = file.get_tensor(name)
            if saved.shape != weight.shape or not weight.copy_(saved).isfinite().all():
                raise ValueError(f"{name} does not fit")
    return model
