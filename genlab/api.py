"""genlab from Python. docs/commands.md lists all that is public.

Whatever needs torch is imported inside a function, so that `import genlab` is quick.
"""

import os
import tempfile
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from genlab import vocab
from genlab.arguments import checked
from genlab.corpus import Book, book_from_text, read_book
from genlab.errors import GenlabError
from genlab.files import read_file
from genlab.novel.planning import plan_run
from genlab.runs.archive import unpack
from genlab.runs.console import progress_bar
from genlab.runs.records import Progress
from genlab.runs.run import Run, RunPlan, check_free
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import VocabOptions, Vocabulary, split_text

if TYPE_CHECKING:
    from genlab.kinds import Model
    from genlab.novel.writer import Writer

PathName = str | os.PathLike[str]


@checked
def build_vocabulary(
    files: PathName | Sequence[PathName] | None = None,
    *,
    text: str | None = None,
    no_clean: bool = False,
    kind: Literal["word", "subword", "char"] = "word",
    size: int | None = None,
    min_count: int = 1,
    order: Literal["frequency", "alphabetical"] = "frequency",
    keep_case: bool = False,
    hyphens: Literal["split", "drop", "keep"] = "split",
    keep_paragraphs: bool = False,
    no_unk: bool = False,
    vocab_from: Literal["all", "train"] = "all",
) -> Vocabulary:
    """The vocabulary of a book: a path, a list of paths, or `text`.

    The keywords are the options of `genlab vocab`.
    """
    options = VocabOptions(
        kind=kind,
        size=size,
        min_count=min_count,
        order=order,
        keep_case=bool(keep_case),
        hyphens=hyphens,
        keep_paragraphs=bool(keep_paragraphs),
        no_unk=bool(no_unk),
        vocab_from=vocab_from,
    )
    book = _read(files, text, clean=not no_clean)
    return vocab.build_vocabulary(split_text(book.text, options), options)


@checked
def train(
    files: PathName | Sequence[PathName] | None = None,
    *,
    text: str | None = None,
    out: PathName | None = None,
    # The book and its vocabulary
    no_clean: bool = False,
    kind: Literal["word", "subword", "char"] = "word",
    size: int | None = None,
    min_count: int = 1,
    order: Literal["frequency", "alphabetical"] = "frequency",
    keep_case: bool = False,
    hyphens: Literal["split", "drop", "keep"] = "split",
    keep_paragraphs: bool = False,
    no_unk: bool = False,
    vocab_from: Literal["all", "train"] = "all",
    # The budget
    seconds: float | None = None,
    steps: int | None = None,
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto",
    keep_going: bool = False,
    # The model
    preset: Literal["auto", "tiny", "textbook"] = "auto",
    layers: int | None = None,
    heads: int | None = None,
    width: int | None = None,
    context: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    progress: bool = True,
) -> "Writer":
    """A GPT trained on a book: a path, a list of paths, or `text`.

    The keywords are the options of `genlab train`. It trains for 60 seconds unless `seconds` or
    `steps` is given, and writes nothing unless `out` is. `progress=False` hides the progress bar.
    """
    from genlab.training.device import choose_device

    if seconds is not None and steps is not None:
        raise GenlabError("Give either seconds or steps, not both.")
    if out is not None:
        check_free(Path(out))
    budget = Budget(
        seconds=Budget.seconds if seconds is None else seconds,
        steps=steps,
        device=choose_device(device),
        end_early=not keep_going,
    )
    sizes = {"layers": layers, "heads": heads, "width": width, "context": context}
    train_options = TrainOptions(
        preset=preset,
        changes={name: value for name, value in sizes.items() if value is not None},
        learning_rate=learning_rate,
        seed=seed,
    )
    options = VocabOptions(
        kind=kind,
        size=size,
        min_count=min_count,
        order=order,
        keep_case=bool(keep_case),
        hyphens=hyphens,
        keep_paragraphs=bool(keep_paragraphs),
        no_unk=bool(no_unk),
        vocab_from=vocab_from,
    )
    book = _read(files, text, clean=not no_clean)
    split = split_text(book.text, options)
    vocabulary = vocab.build_vocabulary(split, options)
    plan = plan_run(book.name, book.text, split, vocabulary, train_options, budget)
    with progress_bar(hidden=not progress) as show:
        if out is None:
            return _train_in_memory(plan, show)
        return _train_into(Path(out), plan, show)


@checked
def load(folder: PathName) -> "Model":
    """The trained model in a run's folder or in a .genlab file, on the CPU.

    A run on a book gives `.vocabulary`, `.generate(prompt)` and `.next_token_probabilities(ids)`.
    A translator gives `.translate(text)`, and a music model `.generate()`.
    """
    from genlab.kinds import open_model

    path = Path(folder)
    if not path.is_file():
        return open_model(Run(path))
    with tempfile.TemporaryDirectory() as scratch:
        return open_model(unpack(path.name, read_file(path), Path(scratch)))


def _read(files: PathName | Sequence[PathName] | None, text: str | None, *, clean: bool) -> Book:
    if (files is None) == (text is None):
        raise GenlabError("Give either a book's files, or its text as text=.")
    if text is not None:
        return book_from_text(text, clean=clean)
    paths = [Path(path) for path in _as_list(files)]
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises if the name is too long)
            name = textwrap.shorten(str(path), 200)
            raise GenlabError(f"There is no file {name}. To give the text itself, use text=.")
    return read_book([(path.name, read_file(path)) for path in paths], clean=clean)


def _as_list(value: Any) -> list:
    return list(value) if isinstance(value, list | tuple) else [value]


def _train_in_memory(plan: RunPlan, on_progress: Callable[[Progress], None]) -> "Writer":
    from genlab.novel.dataset import make_dataset
    from genlab.novel.writer import Writer
    from genlab.runs.history import Callbacks, train_session
    from genlab.training.start import new_model

    record = plan.record()
    dataset = make_dataset(record)
    network = new_model(plan.config, dataset).to(plan.budget.device)
    train_session(network, dataset, record, plan.budget, Callbacks(on_progress=on_progress))
    return Writer(network.cpu(), dataset.vocabulary, record)


def _train_into(folder: Path, plan: RunPlan, on_progress: Callable[[Progress], None]) -> "Writer":
    from genlab.novel.dataset import make_dataset
    from genlab.novel.writer import open_writer
    from genlab.runs.recording import train_run
    from genlab.runs.weights import load_run

    run = plan.create(folder)
    with run.locked():
        train_run(run, make_dataset, plan.budget, on_progress)
    return open_writer(*load_run(run))
