"""The base: a model that has read other novels. docs/head-start.md says how it was made.

It is not a run, and has no vocabulary to write with. Old novels hold slurs, so it writes only
through the entries of a person's own book.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import safetensors.torch
import torch

from genlab.files import read_file, write_file
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.runs.run import FINGERPRINTS, WEIGHTS
from genlab.runs.schema import digest
from genlab.scoring.copying import BASE_SPACING, Fingerprints
from genlab.training.device import seeded

BASE_INFO = "base.json"


@dataclass(frozen=True, kw_only=True)
class BaseInfo:
    model: ModelConfig
    tokens_read: int
    reading_list: list[str]
    entries: list[str]
    counts: list[int]  # of each entry, in one epoch
    names: list[str]  # the entries that are nearly always written with a capital
    sha256: str = ""  # of the weights' file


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
        network.load_state_dict(safetensors.torch.load(read_file(self.folder / WEIGHTS)))
        return network.eval()

    def write(self, info: BaseInfo, network: GPT, fingerprints: Fingerprints) -> None:
        """The weights are stored in 16 bits, which halves the file and changes no score."""
        halves = {name: weight.half().cpu() for name, weight in network.state_dict().items()}
        weights = safetensors.torch.save(halves)
        self.folder.mkdir(parents=True, exist_ok=True)
        write_file(self.folder / WEIGHTS, weights)
        write_file(self.folder / FINGERPRINTS, fingerprints.to_bytes())
        write_file(
            self.folder / BASE_INFO, msgspec.json.encode(replace(info, sha256=digest(weights)))
        )
