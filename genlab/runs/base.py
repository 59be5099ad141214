"""A base: a model that has read other novels. docs/head-start.md says how each was made.

A base is not a run, and has no vocabulary to write with. Old novels hold slurs, so it writes only
through the entries of a person's own book.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import safetensors.numpy
import torch

from genlab.common.files import read_file, write_file
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.runs.run import FINGERPRINTS, WEIGHTS
from genlab.runs.schema import digest
from genlab.runs.weights import dequantised, quantised
from genlab.scoring.copying import BASE_SPACING, Fingerprints
from genlab.training.device import seeded
from genlab.training.transfer import Lexicon

BASE_INFO = "base.json"
ENGLISH = "English"


@dataclass(frozen=True, kw_only=True)
class BaseInfo:
    language: str = ENGLISH
    model: ModelConfig
    tokens_read: int
    reading_list: list[str]
    entries: list[str]
    counts: list[int]  # of each entry, in one epoch
    names: list[str]  # the entries that are nearly always written with a capital
    sha256: str = ""  # of the weights' file

    def lexicon(self) -> Lexicon:
        return Lexicon(
            entries=self.entries,
            counts=np.array(self.counts),
            names=set(self.names),
            is_lenient=self.language != ENGLISH,
        )


@dataclass(frozen=True)
class Base:
    folder: Path

    def info(self) -> BaseInfo:
        return msgspec.json.decode(read_file(self.folder / BASE_INFO), type=BaseInfo)

    def fingerprints(self) -> Fingerprints:
        return Fingerprints.from_bytes(read_file(self.folder / FINGERPRINTS), BASE_SPACING)

    def network(self) -> GPT:
        with seeded(0, torch.device("cpu")):  # a new model draws random numbers
            network = GPT(self.info().model)
        stored = safetensors.numpy.load(read_file(self.folder / WEIGHTS))
        for name, weight in network.state_dict().items():
            weight.copy_(torch.from_numpy(dequantised(stored, name)))
        return network.eval()

    def write(self, info: BaseInfo, network: GPT, fingerprints: Fingerprints) -> None:
        arrays = {name: weight.cpu().numpy() for name, weight in network.state_dict().items()}
        weights = safetensors.numpy.save(quantised(arrays))
        self.folder.mkdir(parents=True, exist_ok=True)
        write_file(self.folder / WEIGHTS, weights)
        write_file(self.folder / FINGERPRINTS, fingerprints.to_bytes())
        write_file(
            self.folder / BASE_INFO, msgspec.json.encode(replace(info, sha256=digest(weights)))
        )


def find_bases(folder: Path) -> dict[str, Base]:
    """The bases by their language's code. English is in the folder, and the others below it."""
    others = sorted(path.parent for path in folder.glob(f"*/{BASE_INFO}"))
    return {"en": Base(folder)} | {other.name: Base(other) for other in others}
