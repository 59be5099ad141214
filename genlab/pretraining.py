"""Make a base from a folder of books. Stop it at any time; the same command takes it up again.

python -m genlab.pretraining BOOKS --out models/base
"""

import argparse
import json
import math
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from safetensors import safe_open
from torch.nn.attention import SDPBackend, sdpa_kernel

from genlab.corpus import read_book
from genlab.corpus.book import file_stem
from genlab.errors import GenlabError, explain
from genlab.files import read_file, write_file
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.runs.base import Base, BaseInfo
from genlab.runs.schema import digest
from genlab.scoring.copying import BASE_SPACING, Fingerprints, fingerprints
from genlab.scoring.scores import Batch
from genlab.training.config import DEVICES, TrainConfig
from genlab.training.data import new_model
from genlab.training.device_choice import choose_device
from genlab.training.loss import CandidateSampler, full_loss, sampled_loss, sampling_pays
from genlab.training.optimiser import Optimiser
from genlab.vocab import UNK, SplitText, VocabOptions, split_text
from genlab.vocab.scripts import BREAK

OPTIONS = VocabOptions(keep_case=True, keep_paragraphs=True)
STRAIGHT = {"“": '"', "”": '"', "‘": "'", "’": "'"}
ALWAYS = [*STRAIGHT, '"', "'", "—", "-", BREAK]  # the styles need these entries
CAPITALISED_SHARE = 0.025  # of the entries are the commonest words again, with a capital
STRETCH = 4_096  # tokens that share one style
# The share of stretches in each style. Capitals and paragraphs are options that few people set.
KEEP_CASE, KEEP_PARAGRAPHS, STRAIGHT_QUOTES, DOUBLE_HYPHENS = 0.06, 0.3, 0.5, 0.55

WARM_UP_STEPS = 60
COOLING = 0.7  # the last part of the training, in which the learning rate falls to zero
LONG_WINDOWS = 0.15  # the last part, in which windows fill the context; half is cheaper till then
WEIGHT_DECAY = 0.04
DRAWN = 512  # rare entries in each step's sampled softmax

STATE = ".state.safetensors"  # the weights and the optimiser's averages, until training ends
SAVE_SECONDS = 60


@dataclass(frozen=True, kw_only=True)
class ReadingList:
    titles: list[str]
    entries: list[str]
    names: list[str]  # the entries that are nearly always written with a capital
    stream: np.ndarray  # with capitals, paragraphs, curly quotes and dashes
    fingerprints: Fingerprints

    def restyled(self, rng: np.random.Generator) -> np.ndarray:
        """The stream, with a style drawn for each stretch."""
        index = {entry: number for number, entry in enumerate(self.entries)}
        lowered = np.array([index.get(entry.lower(), index[entry]) for entry in self.entries])
        straightened = np.array([index[STRAIGHT.get(entry, entry)] for entry in self.entries])
        stretches = []
        for start in range(0, len(self.stream), STRETCH):
            ids = self.stream[start : start + STRETCH]
            if rng.random() >= KEEP_CASE:
                ids = lowered[ids]
            if rng.random() >= KEEP_PARAGRAPHS:
                ids = ids[ids != index[BREAK]]
            if rng.random() < STRAIGHT_QUOTES:
                ids = straightened[ids]
            if rng.random() < DOUBLE_HYPHENS:
                is_dash = ids == index["—"]
                ids = np.repeat(np.where(is_dash, index["-"], ids), np.where(is_dash, 2, 1))
            stretches.append(ids.astype(np.int32))
        return np.concatenate(stretches)


def read_list(folder: Path, size: int) -> ReadingList:
    """Read a folder of books, which may be gzipped, and choose `size` entries for them."""
    books = dict(_books(folder))
    if not books:
        raise GenlabError(f"{folder} holds no books.")
    counts: Counter[str] = Counter()
    for book in books.values():
        counts.update(dict(zip(book.words, np.bincount(book.stream).tolist(), strict=False)))
    entries, names = _choose_entries(counts, size)

    index = {entry: number for number, entry in enumerate(entries)}
    streams, keys = [], []
    for book in books.values():
        ids = [index.get(word, index.get(word.lower(), index[UNK])) for word in book.words]
        streams.append(np.array(ids, np.int32)[book.stream])
        keys.append(fingerprints(book, 0, len(book), BASE_SPACING).keys)
    return ReadingList(
        titles=list(books),
        entries=entries,
        names=names,
        stream=np.concatenate(streams),
        fingerprints=Fingerprints(np.unique(np.concatenate(keys)), BASE_SPACING),
    )


def typeset(text: str) -> str:
    """Give a text curly quotes and real dashes, from which every other style can be made."""
    text = re.sub(r"-{2,}", "—", text.replace("``", "“").replace("`", "‘"))
    opening = r"(?:^|(?<=[\s(\[“‘])|(?<=[—_])(?=.\w))"
    text = re.sub(rf'{opening}"(?=\S)', "“", text).replace('"', "”")
    return re.sub(rf"{opening}'(?=\S)", "‘", text).replace("'", "’")


def _books(folder: Path) -> Iterator[tuple[str, SplitText]]:
    for path in sorted(folder.glob("[!.]*")):
        text = read_book([(path.name, path.read_bytes())]).text
        yield file_stem(path.name), split_text(typeset(text), OPTIONS)


def _choose_entries(counts: Counter[str], size: int) -> tuple[list[str], list[str]]:
    """The commonest words, a few of them with a capital too, and UNK; then the names."""
    lowercase: Counter[str] = Counter()
    for word, count in counts.items():
        lowercase[word.lower()] += count
    names = {word for word in lowercase if word.isalpha() and counts[word] < lowercase[word] / 10}
    capitalised = [
        word
        for word, _ in counts.most_common()
        if word.istitle() and word.isalpha() and word.lower() not in names
    ][: int(CAPITALISED_SHARE * size)]
    commonest = [word for word, _ in lowercase.most_common()]
    entries = list(dict.fromkeys([*ALWAYS, *capitalised, *commonest]))[: size - 1]
    return [*entries, UNK], [entry for entry in entries if entry in names]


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
    """Compute in bfloat16. A CPU then uses plain attention, as the fused one is much slower."""
    attention: AbstractContextManager = nullcontext()
    if device.type == "cpu":
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # or it would use float32
        attention = sdpa_kernel(SDPBackend.MATH)
    with torch.autocast(device.type, torch.bfloat16), attention:
        yield


def base_config(entries: int, layers: int, width: int, context: int, seed: int = 0) -> TrainConfig:
    model = ModelConfig(vocab_size=entries, layers=layers, width=width, context=context)
    return TrainConfig(model=model, batch_tokens=16 * context, learning_rate=0.01, seed=seed)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m genlab.pretraining", description=__doc__)
    add = parser.add_argument
    add("books", type=Path, metavar="BOOKS")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--epochs", type=float, default=2.0)
    add("--entries", type=int, default=24_000)
    add("--layers", type=int, default=4)
    add("--width", type=int, default=256)
    add("--context", type=int, default=256, help="an even number")
    add("--device", choices=DEVICES, default="auto")
    add("--bfloat16", action="store_true", help="faster on hardware that has it")
    return parser.parse_args(argv)


def make_base(args: argparse.Namespace) -> None:
    books = read_list(args.books, args.entries)
    config = base_config(len(books.entries), args.layers, args.width, args.context)
    trainer = Pretrainer(books, config, choose_device(args.device), args.bfloat16)
    args.out.mkdir(parents=True, exist_ok=True)
    state = args.out / STATE
    if state.exists():
        trainer.load(state)

    losses, saved = [], time.monotonic()
    for done, loss in trainer.train(args.epochs):
        losses.append(loss)
        if time.monotonic() - saved >= SAVE_SECONDS or done >= 1:
            mean_loss = float(torch.stack(losses).mean())
            if not math.isfinite(mean_loss):
                raise GenlabError("Training diverged. The last sound state is kept.")
            trainer.save(state)
            tokens = trainer.position.tokens
            print(f"{done:.1%}: {tokens:,} tokens, loss {mean_loss:.3f}", file=sys.stderr)
            losses, saved = [], time.monotonic()

    info = BaseInfo(
        model=config.model,
        tokens_read=trainer.position.tokens,
        reading_list=books.titles,
        entries=books.entries,
        counts=trainer.counts.tolist(),
        names=books.names,
    )
    Base(args.out).write(info, trainer.model, books.fingerprints)
    state.unlink()


if __name__ == "__main__":
    try:
        make_base(parse(sys.argv[1:]))
    except (GenlabError, OSError) as error:
        sys.exit(explain(error))
