"""Make a base from a folder of books. If it is stopped, the same command resumes it.

python -m genlab.pretraining BOOKS --out NEW [--start models/base] [--language Dutch]
"""

import argparse
import json
import math
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from safetensors import safe_open

from genlab.common.errors import GenlabError, explain
from genlab.common.files import read_file, write_file
from genlab.common.machine import capped_threads, usable_cores
from genlab.corpus import read_book
from genlab.corpus.book import file_stem
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.runs.base import ENGLISH, Base, BaseInfo
from genlab.runs.schema import digest
from genlab.scoring.copying import BASE_SPACING, Fingerprints, fingerprints
from genlab.scoring.scores import Batch
from genlab.training.config import DEVICES, TrainConfig
from genlab.training.data import new_model
from genlab.training.device import in_bfloat16
from genlab.training.device_choice import choose_device
from genlab.training.loss import CandidateSampler, full_loss, sampled_loss, sampling_pays
from genlab.training.optimiser import Optimiser
from genlab.training.transfer import Lexicon, english_quotes, transfer
from genlab.vocab import UNK, SplitText, VocabOptions, split_text
from genlab.vocab.scripts import BREAK

OPTIONS = VocabOptions(keep_case=True, keep_paragraphs=True)
EDITORS_NOTES = re.compile(r"\[(?:(?:Illustration|Footnote|Sidenote)[^\[\]]*|\d+)\]")
ALWAYS = [*"“”‘’\"'—-….", BREAK]  # the styles need these entries
CAPITALISED_SHARE = 0.025  # of the entries are the commonest words again, with a capital
STRETCH = 4_096  # tokens that share one style
# The share of stretches in each style. Capitals and paragraphs are options that few people set.
KEEP_CASE, KEEP_PARAGRAPHS = 0.06, 0.4
# Other ways to type some marks, with their shares. A way is a mark and how often it is repeated.
STYLES = [
    {0.3: {"“": '"', "”": '"'}},
    {0.6: {"‘": "'", "’": "'"}},
    {0.3: {"—": "--"}, 0.2: {"—": "-"}},
    {0.75: {"…": "..."}},
]

# A batch has as many parts as still leave EPOCH_STEPS steps in an epoch. Each part has its own
# sampled softmax, which is only cheap while the part has few different targets.
PART_ROWS, MOST_PARTS, EPOCH_STEPS = 16, 8, 4_000
WARM_UP_STEPS = 60
COOLING = 0.7  # the last part of the training, in which the learning rate falls to zero
LONG_WINDOWS = 0.15  # the last part has full windows; before it, cheaper ones of half the context
LEARNING_RATE, WEIGHT_DECAY = 0.01, 0.04
DRAWN = 512  # rare entries in each sampled softmax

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
        stretches = []
        for start in range(0, len(self.stream), STRETCH):
            ids = self.stream[start : start + STRETCH]
            if rng.random() >= KEEP_CASE:
                ids = lowered[ids]
            if rng.random() >= KEEP_PARAGRAPHS:
                ids = ids[ids != index[BREAK]]
            for ways in STYLES:
                way = rng.choice(np.array([*ways.values(), {}]), p=[*ways, 1 - sum(ways)])
                for mark, typed in way.items():
                    is_mark = ids == index[mark]
                    ids = np.where(is_mark, index[typed[0]], ids)
                    ids = np.repeat(ids, np.where(is_mark, len(typed), 1))
            stretches.append(ids.astype(np.int32))
        return np.concatenate(stretches)


def read_list(folder: Path, size: int) -> ReadingList:
    """Read a folder of books, which may be gzipped, and choose `size` entries for them."""
    books = dict(_books(folder))
    if not books:
        raise GenlabError(f"{folder} holds no books.")
    entries, names = _choose_entries(books.values(), size)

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
    closing = [
        mark
        for mark in "«“‘"
        if len(re.findall(rf"\S{mark}[\s,.]", text)) > len(re.findall(rf"\s{mark}\s?\w", text))
    ]
    text = text.translate(str.maketrans(english_quotes(closing)))
    text = re.sub(r"-{2,}|[–―]|(?<!\S)-(?!\S)", "—", text.replace("``", "“").replace("`", "‘"))
    if text.count("\n-") > text.count("\n—"):  # hyphens open its speech
        text = re.sub(r"(?<!\w)-|-(?!\w)", "—", text)
    text = re.sub(r"\.{3,}", "…", text)
    opening = r"(?:^|(?<=[\s(\[“‘])|(?<=[—_])(?=.\w))"
    text = re.sub(rf'{opening}"(?=\S)', "“", text).replace('"', "”")
    return re.sub(rf"{opening}'(?=\S)", "‘", text).replace("'", "’")


def _books(folder: Path) -> Iterator[tuple[str, SplitText]]:
    for path in sorted(folder.glob("[!.]*")):
        text = read_book([(path.name, path.read_bytes())]).text
        yield file_stem(path.name), split_text(typeset(EDITORS_NOTES.sub("", text)), OPTIONS)


def _choose_entries(books: Iterable[SplitText], size: int) -> tuple[list[str], list[str]]:
    """The commonest words, a few of them with a capital too, and UNK; then the names.

    A book adds the square root of its count to a word's weight, which keeps out one book's names.
    """
    counts: Counter[str] = Counter()
    weights: dict[str, float] = defaultdict(float)
    for book in books:
        for word, count in zip(book.words, np.bincount(book.stream).tolist(), strict=False):
            counts[word] += count
            weights[word] += math.sqrt(count)
    any_case_counts: Counter[str] = Counter()
    any_case_weights: dict[str, float] = defaultdict(float)
    for word, count in counts.items():
        any_case_counts[word.lower()] += count
        any_case_weights[word.lower()] += weights[word]

    names = {
        word
        for word, count in any_case_counts.items()
        if word.isalpha() and counts[word] < count / 10
    }
    capitalised = [
        word
        for word in _heaviest_first(weights)
        if word.istitle() and word.isalpha() and word.lower() not in names
    ][: int(CAPITALISED_SHARE * size)]
    commonest = _heaviest_first(any_case_weights)
    entries = list(dict.fromkeys([*ALWAYS, *capitalised, *commonest]))[: size - 1]
    return [*entries, UNK], [entry for entry in entries if entry in names]


def _heaviest_first(weights: dict[str, float]) -> list[str]:
    return sorted(weights, key=lambda word: -weights[word])


@dataclass
class Position:
    """How far the training has come."""

    steps: int = 0
    tokens: int = 0
    epoch: int = 0
    rows: int = 0  # of this epoch's that have been read


class Pretrainer:
    def __init__(
        self,
        books: ReadingList,
        config: TrainConfig,
        start: Base | None,
        device: str,
        bfloat16: bool,
    ) -> None:
        self.books, self.config, self.start, self.bfloat16 = books, config, start, bfloat16
        self.counts = np.bincount(self._epoch_ids(0), minlength=len(books.entries))
        self.model = self._first_model().to(device).train()
        self.optimiser = Optimiser(self.model, config)
        self.sampler = CandidateSampler(self.counts, drawn=DRAWN)
        self.position = Position()

    def _first_model(self) -> GPT:
        if not self.start:
            return new_model(self.config, self.counts)
        ours = Lexicon(entries=self.books.entries, counts=self.counts, names=set(self.books.names))
        return transfer(self.start.network(), self.start.info().lexicon(), ours, self.config)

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
        is_sampled = sampling_pays(model.config.vocab_size, model.device)
        parts = math.ceil(inputs.numel() / (PART_ROWS * model.config.context)) if is_sampled else 1
        total = torch.zeros((), device=model.device)
        for x, y in zip(inputs.chunk(parts), targets.chunk(parts), strict=True):
            with in_bfloat16(model.device) if self.bfloat16 else nullcontext():
                if is_sampled:
                    loss = sampled_loss(model, x, y, self.sampler.draw(y))
                else:
                    loss = full_loss(model, x, y)
            loss = loss * len(x) / len(inputs)
            loss.backward()
            total += loss.detach()
        self.optimiser.step(rate, WEIGHT_DECAY)
        model.zero_grad()
        return total

    def _epoch_ids(self, epoch: int) -> np.ndarray:
        return self.books.restyled(np.random.default_rng([self.config.seed, epoch]))

    def _batches(self) -> Iterator[Batch]:
        position, context = self.position, self.config.model.context
        rows_each = self.config.batch_tokens // context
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
            raise GenlabError(f"{path} was begun on other books, sizes or start. Use a new folder.")
        self.position = Position(**json.loads(metadata["position"]))
        tensors = safetensors.torch.load(read_file(path))
        self.model.load_state_dict({name: tensors[name] for name in self.model.state_dict()})
        self.optimiser.load_state(tensors)

    def write(self, out: Base, language: str) -> None:
        """Write the finished base. It lists its start's reading too, if that is in its language."""
        books, tokens = self.books, self.position.tokens
        titles, keys = books.titles, books.fingerprints.keys
        if self.start and (earlier := self.start.info()).language == language:
            tokens += earlier.tokens_read
            titles = list(dict.fromkeys([*earlier.reading_list, *titles]))
            keys = np.union1d(self.start.fingerprints().keys, keys)
        info = BaseInfo(
            language=language,
            model=self.config.model,
            tokens_read=tokens,
            reading_list=titles,
            entries=books.entries,
            counts=self.counts.tolist(),
            names=books.names,
        )
        out.write(info, self.model, Fingerprints(keys, BASE_SPACING))

    def _task(self) -> str:
        start = self.start.info().sha256 if self.start else ""
        return digest(f"{self.config.model}{start}".encode() + self.books.stream.tobytes())


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m genlab.pretraining", description=__doc__)
    add = parser.add_argument
    add("books", type=Path, metavar="BOOKS")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--start", type=Path, metavar="DIR", help="a base to go on from; it sets the sizes")
    add("--language", metavar="NAME", help="of the books (default: the start's, or English)")
    add("--epochs", type=float, default=2.0)
    add("--entries", type=int, default=32_768)
    add("--layers", type=int, default=4)
    add("--width", type=int, default=256)
    add("--context", type=int, default=256, help="an even number")
    add("--device", choices=DEVICES, default="auto")
    add("--bfloat16", action="store_true", help="faster on hardware that has it")
    return parser.parse_args(argv)


@capped_threads(most=usable_cores())  # a base is large enough to gain from every core
def make_base(args: argparse.Namespace) -> None:
    start = Base(args.start) if args.start else None
    if start:
        model = start.info().model
    else:
        model = ModelConfig(
            vocab_size=args.entries, layers=args.layers, width=args.width, context=args.context
        )
    books = read_list(args.books, args.entries)
    part_tokens = PART_ROWS * model.context
    parts = min(max(len(books.stream) // (EPOCH_STEPS * part_tokens), 1), MOST_PARTS)
    config = TrainConfig(
        model=replace(model, vocab_size=len(books.entries)),
        batch_tokens=parts * part_tokens,
        learning_rate=LEARNING_RATE,
        seed=start.info().tokens_read if start else 0,  # so that it reads in another order
    )
    trainer = Pretrainer(books, config, start, choose_device(args.device), args.bfloat16)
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

    trainer.write(Base(args.out), args.language or (start.info().language if start else ENGLISH))
    state.unlink()


if __name__ == "__main__":
    try:
        make_base(parse(sys.argv[1:]))
    except (GenlabError, OSError) as error:
        sys.exit(explain(error))
