"""genlab from Python. docs/commands.md lists all that is public.

Whatever needs torch is imported inside a function, so that `import genlab` is quick.
"""

import os
import tempfile
import textwrap
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from genlab.arguments import PathName, PathNames, checked
from genlab.corpus import book_from_text, read_book, read_paths
from genlab.errors import GenlabError
from genlab.files import read_file
from genlab.machine import choose_wait_policy
from genlab.novel.options import PreparedBook, asked_options, prepare
from genlab.runs.archive import unpack
from genlab.runs.run import Record, Run, check_free
from genlab.runs.schema import Progress
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import Vocabulary

if TYPE_CHECKING:
    from genlab.kinds import Model
    from genlab.novel.generate import Writer


@checked
def build_vocabulary(
    files: PathNames | None = None, *, text: str | None = None, **options: Any
) -> Vocabulary:
    """The vocabulary of a book: a path, a list of paths, or `text`.

    The keywords are the options of `genlab vocab`: no_clean, encoding, column, kind, size,
    min_count, order, keep_case, hyphens, keep_paragraphs, keep_lines, list, marker, no_unk and
    vocab_from.
    """
    return _prepare(files, text, options).vocabulary


@checked
def train(
    files: PathNames | None = None,
    *,
    text: str | None = None,
    out: PathName | None = None,
    seconds: float | None = None,
    steps: int | None = None,
    epochs: float | None = None,
    share: float = 1.0,
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto",
    keep_going: bool = False,
    start: PathName = "scratch",
    preset: Literal["auto", "tiny", "textbook"] = "auto",
    layers: int | None = None,
    heads: int | None = None,
    width: int | None = None,
    context: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    progress: bool = True,
    **options: Any,
) -> "Writer":
    """A GPT trained on a book: a path, a list of paths, or `text`.

    The keywords are the options of `genlab train`, those of `build_vocabulary` among them. It
    trains for 60 seconds unless `seconds`, `steps` or `epochs` is given, and writes nothing unless
    `out` is. `progress=False` hides the progress bar.
    """
    choose_wait_policy()
    from genlab.novel.plan import plan_run
    from genlab.runs.train import progress_bar
    from genlab.training.device_choice import choose_device

    if sum(length is not None for length in (seconds, steps, epochs)) > 1:
        raise GenlabError("Give only one length: seconds or steps or epochs.")
    if out is not None:
        check_free(Path(out))
    budget = Budget(
        seconds=Budget.seconds if seconds is None else seconds,
        steps=steps,
        epochs=epochs,
        device=choose_device(device),
        end_early=not keep_going,
    )
    sizes = {"layers": layers, "heads": heads, "width": width, "context": context}
    train_options = TrainOptions(
        preset=preset,
        changes={name: value for name, value in sizes.items() if value is not None},
        learning_rate=learning_rate,
        seed=seed,
        start=os.fspath(start),
        share=share,
    )
    plan = plan_run(_prepare(files, text, options), train_options, budget)
    for notice in plan.notices:
        warnings.warn(notice, stacklevel=3)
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


def _prepare(files: PathNames | None, text: str | None, keywords: dict[str, Any]) -> PreparedBook:
    reading, options = asked_options(**keywords)
    if (files is None) == (text is None):
        raise GenlabError("Give either a book's files, or its text as text=.")
    if text is None:
        book = read_book(read_paths(_existing(_as_list(files))), reading)
    elif reading.encoding is None and reading.column is None:
        book = book_from_text(text, reading)
    else:
        raise GenlabError("encoding and column are for files, not for text=.")
    for warning in book.warnings:
        warnings.warn(warning, stacklevel=4)
    return prepare(book, options)


def _existing(paths: list[PathName]) -> list[PathName]:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises if the name is too long)
            name = textwrap.shorten(os.fspath(path), 200)
            raise GenlabError(f"There is no file {name}. To give the text itself, use text=.")
    return paths


def _as_list(value: Any) -> list:
    return list(value) if isinstance(value, list | tuple) else [value]


def _train_in_memory(plan: Record, on_progress: Callable[[Progress], None]) -> "Writer":
    from genlab.novel.dataset import make_dataset
    from genlab.novel.generate import open_writer
    from genlab.runs.train import Callbacks, train_session

    dataset = make_dataset(plan)
    network = dataset.first_model().to(plan.budget.device)
    train_session(network, dataset, plan, plan.budget, Callbacks(on_progress=on_progress))
    return open_writer(network.cpu(), plan)


def _train_into(folder: Path, plan: Record, on_progress: Callable[[Progress], None]) -> "Writer":
    from genlab.novel.dataset import make_dataset
    from genlab.novel.generate import open_writer
    from genlab.runs.train import train_run
    from genlab.runs.weights import load_run

    run = plan.create(folder)
    with run.locked():
        train_run(run, make_dataset, plan.budget, on_progress)
    return open_writer(*load_run(run))
