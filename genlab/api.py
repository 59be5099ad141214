"""genlab from Python. docs/commands.md lists all that is public.

Whatever needs torch is imported inside a function, so that `import genlab` is quick.
"""

import os
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genlab.book.options import BOOK_OPTIONS, PreparedBook, asked_options, prepare
from genlab.common.arguments import PathName, PathNames, checked, from_keywords, with_options
from genlab.common.errors import GenlabError
from genlab.common.files import read_file
from genlab.common.machine import capped_threads
from genlab.common.priority import choose_wait_policy
from genlab.common.wording import shorten
from genlab.corpus import Reading, book_from_text, read_book, read_paths
from genlab.runs.archive import unpack
from genlab.runs.run import Run, check_free
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import VocabOptions, Vocabulary

if TYPE_CHECKING:
    from genlab.kinds import Model
    from genlab.writing.writer import Writer


@checked
@with_options(Reading, VocabOptions)
def build_vocabulary(
    files: PathNames | None = None, *, text: str | None = None, **options: Any
) -> Vocabulary:
    """The vocabulary of a book: a path, a list of paths, or `text`.

    The other keywords are the options of `genlab vocab`.
    """
    return _prepare(files, text, options).vocabulary


@checked
@with_options(Budget, TrainOptions, Reading, VocabOptions)
def train(
    files: PathNames | None = None,
    *,
    text: str | None = None,
    out: PathName | None = None,
    progress: bool = True,
    **options: Any,
) -> "Writer":
    """A GPT trained on a book: a path, a list of paths, or `text`.

    The keywords are the options of `genlab train`, those of `build_vocabulary` among them. It
    trains for 60 seconds unless `seconds`, `steps` or `epochs` is given, and writes nothing unless
    `out` is. `progress=False` hides the progress bar.
    """
    choose_wait_policy()
    from genlab.book.dataset import make_dataset
    from genlab.book.plan import plan_run
    from genlab.runs.train import Callbacks, progress_bar, train_run, train_session
    from genlab.runs.weights import load_run
    from genlab.training.device import explaining_lack_of_memory
    from genlab.training.device_choice import choose_device
    from genlab.writing.writer import open_writer

    if sum(options.get(length) is not None for length in ("seconds", "steps", "epochs")) > 1:
        raise GenlabError("Give only one length: seconds or steps or epochs.")
    if out is not None:
        check_free(Path(out))
    budget, train_options = from_keywords(Budget, options), from_keywords(TrainOptions, options)
    budget = replace(budget, device=choose_device(budget.device))
    plan = plan_run(_prepare(files, text, options), train_options, budget)
    for notice in plan.notices:
        warnings.warn(notice, stacklevel=3)
    with capped_threads(), explaining_lack_of_memory(), progress_bar(hidden=not progress) as show:
        if out is not None:
            run = plan.create(Path(out))
            with run.locked():
                train_run(run, make_dataset, plan.budget, show)
            return open_writer(*load_run(run))
        dataset = make_dataset(plan)
        network = dataset.first_model().to(plan.budget.device)
        train_session(network, dataset, plan, plan.budget, Callbacks(on_progress=show))
        return open_writer(network.cpu(), plan)


@checked
@capped_threads()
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
    reading, options = asked_options(**{name: keywords.get(name) for name in BOOK_OPTIONS})
    if (files is None) == (text is None):
        raise GenlabError("Give either a book's files, or its text as text=.")
    if text is None:
        book = read_book(read_paths(_existing(files)), reading)
    elif reading.encoding is None and not reading.columns:
        book = book_from_text(text, reading)
    else:
        raise GenlabError("encoding and column are for files, not for text=.")
    for warning in book.warnings:
        warnings.warn(warning, stacklevel=4)
    return prepare(book, options)


def _existing(files: Any) -> list[str]:
    paths = files if isinstance(files, list) else [files]
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises if the name is too long)
            name = shorten(path, 200)
            raise GenlabError(f"There is no file {name}. To give the text itself, use text=.")
    return paths
