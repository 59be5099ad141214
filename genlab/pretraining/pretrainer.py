"""The base's long training. Its state is saved often, so that it can be stopped and taken up."""

import json
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from safetensors import safe_open
from torch.nn.attention import SDPBackend, sdpa_kernel

from genlab.errors import GenlabError
from genlab.files import read_file, write_file
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.pretraining.reading_list import ReadingList
from genlab.runs.records import digest
from genlab.scoring.perplexity import Batch
from genlab.training.config import TrainConfig
from genlab.training.loss import CandidateSampler, full_loss, sampled_loss, sampling_pays
from genlab.training.optimiser import Optimiser
from genlab.training.start import new_model

WARM_UP_STEPS = 60
COOLING = 0.7  # the last part of the training, in which the learning rate falls to zero
LONG_WINDOWS = 0.15  # the last part, in which windows fill the context; half is cheaper till then
WEIGHT_DECAY = 0.04
DRAWN = 512  # rare entries in each step's sampled softmax


@dataclass
class Position:
    """How far the training has come."""

    steps: int = 0
    tokens: int = 0
    epoch: int = 0
    rows: int = 0  # of this epoch's that have been read


class Pretrainer:
    def __init__(
        self, books: ReadingList, config: TrainConfig, device: str, bfloat16: bool
    ) -> None:
        self.books, self.config, self.bfloat16 = books, config, bfloat16
        self.counts = np.bincount(self._epoch_ids(0), minlength=len(books.entries))
        self.model: GPT = new_model(config, self.counts).to(device).train()
        self.optimiser = Optimiser(self.model, config)
        self.sampler = CandidateSampler(self.counts, drawn=DRAWN)
        self.position = Position()

    def train(self, epochs: float) -> Iterator[tuple[float, torch.Tensor]]:
        """Step until the list is read so many times. Yields the fraction done and the loss."""
        position, total = self.position, epochs * self.counts.sum()
        batches = self._batches()
        while (done := position.tokens / total) < 1:
            inputs, targets = next(batches)
            if done < 1 - LONG_WINDOWS:
                inputs, targets = (part.reshape(2 * len(part), -1) for part in (inputs, targets))
            rate = min((position.steps + 1) / WARM_UP_STEPS, (1 - done) / COOLING, 1)
            loss = self._step(inputs, targets, rate * self.config.learning_rate)
            position.steps += 1
            position.tokens += inputs.numel()
            yield position.tokens / total, loss

    def _step(self, inputs: torch.Tensor, targets: torch.Tensor, rate: float) -> torch.Tensor:
        model = self.model
        torch.manual_seed(self.config.seed + self.position.steps)  # so a resumed run is the same
        with _in_bfloat16(model.device) if self.bfloat16 else nullcontext():
            if sampling_pays(model.config.vocab_size, model.device):
                loss = sampled_loss(model, inputs, targets, self.sampler.draw(targets))
            else:
                loss = full_loss(model, inputs, targets)
        loss.backward()
        self.optimiser.step(rate, WEIGHT_DECAY)
        return loss.detach()

    def _epoch_ids(self, epoch: int) -> np.ndarray:
        return self.books.restyled(np.random.default_rng([self.config.seed, epoch]))

    def _batches(self) -> Iterator[Batch]:
        position, context = self.position, self.config.model.context
        rows_each = math.ceil(self.config.batch_tokens / context)
        while True:
            rows = torch.from_numpy(self._epoch_ids(position.epoch)).unfold(0, context + 1, context)
            order = np.random.default_rng([self.config.seed, position.epoch]).permutation(len(rows))
            while position.rows < len(rows):
                batch = rows[order[position.rows : position.rows + rows_each]]
                batch = batch.to(self.model.device).long()
                position.rows += len(batch)
                yield batch[:, :-1], batch[:, 1:]
            position.epoch, position.rows = position.epoch + 1, 0

    def save(self, path: Path) -> None:
        tensors = self.model.state_dict() | self.optimiser.state()
        metadata = {"position": json.dumps(vars(self.position)), "task": self._task()}
        write_file(path, safetensors.torch.save(tensors, metadata))

    def load(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata()
        if metadata["task"] != self._task():
            raise GenlabError(f"{path} was begun on other books or sizes. Choose another folder.")
        self.position = Position(**json.loads(metadata["position"]))
        tensors = safetensors.torch.load(read_file(path))
        self.model.load_state_dict({name: tensors[name] for name in self.model.state_dict()})
        self.optimiser.load_state(tensors)

    def _task(self) -> str:
        return digest(repr(self.config.model).encode() + self.books.stream.tobytes())


@contextmanager
def _in_bfloat16(device: torch.device) -> Iterator[None]:
    """On a CPU, torch's fused attention is several times slower in bfloat16 than its plain one."""
    attention: AbstractContextManager = nullcontext()
    if device.type == "cpu":
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # or it would use float32
        attention = sdpa_kernel(SDPBackend.MATH)
    with torch.autocast(device.type, torch.bfloat16), attention:
        yield


def base_config(entries: int, layers: int, width: int, context: int, seed: int = 0) -> TrainConfig:
    model = ModelConfig(vocab_size=entries, layers=layers, width=width, context=context)
    return TrainConfig(model=model, batch_tokens=16 * context, learning_rate=0.01, seed=seed)
