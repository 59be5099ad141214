"""A run: one folder that holds a model and all that it needs. A sweep: runs that share a label."""

import json
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import safetensors.numpy
from filelock import FileLock, Timeout
from safetensors import safe_open

from genlab.common.errors import GenlabError
from genlab.common.files import (
    read_file,
    read_json,
    remove_file,
    remove_leftovers,
    rename_file,
    replacing,
    retry,
    write_file,
)
from genlab.runs.migrate import (
    DAMAGE,
    REPLACED_WEIGHTS,
    NewerFormatError,
    read_checkpoint,
    read_progress,
    upgrade_info,
)
from genlab.runs.schema import (
    Checkpoint,
    Progress,
    RunInfo,
    SweepTerms,
    digest,
    model_figures,
)
from genlab.training.config import Budget

INFO, VOCABULARY, WEIGHTS = "run.json", "vocabulary.json", "model.safetensors"
PROGRESS, TEXT = "progress.json", "text.txt"
FINGERPRINTS = "fingerprints.bin"
EARLIER = "earlier"  # a folder of the weights that were replaced: 1.safetensors, 2.safetensors, ...
NEW_RUN_FILES = (INFO, WEIGHTS, VOCABULARY, PROGRESS, TEXT, FINGERPRINTS)
RUN_FILES = (*NEW_RUN_FILES, EARLIER, *REPLACED_WEIGHTS)
LOCK = ".lock"
CREATING = ".creating"  # marks a folder's files as genlab's own until its run.json is there
NAME_CHARACTERS = 120


@dataclass(kw_only=True)
class Record:
    """All of a run but its weights, in memory. A run that is only planned has no checkpoint."""

    info: RunInfo
    vocabulary: bytes  # JSON
    text: str | None  # None if the run came without it
    progress: Progress
    checkpoint: Checkpoint | None = None  # None until it has been trained
    fingerprints: bytes | None = None  # of the books that it reads
    notices: tuple[str, ...] = ()  # for the person who planned it; they are not stored

    @property
    def budget(self) -> Budget:
        return self.progress.budget

    def with_info(self, **changes: Any) -> "Record":
        """A copy, with these fields of its `info` changed."""
        return replace(self, info=replace(self.info, **changes))

    def create(self, folder: Path) -> "Run":
        """Write a planned run into a new folder."""
        return create_run(
            folder, self.with_info(name=tidy_name(self.info.name), created=time.time())
        )

    def files(self, weights: bytes | None) -> dict[str, bytes]:
        """The contents of the run's folder."""
        files = {
            TEXT: None if self.text is None else self.text.encode(),
            VOCABULARY: self.vocabulary,
            FINGERPRINTS: self.fingerprints,
            WEIGHTS: weights,
            PROGRESS: msgspec.json.encode(self.progress),
            INFO: msgspec.json.encode(self.info),  # last, since it is what makes a folder a run
        }
        return {name: data for name, data in files.items() if data is not None}

    def figures(self) -> dict[str, Any]:
        """All that the train command prints."""
        assert self.checkpoint
        progress = self.progress
        outcome: dict[str, Any] = {"baselines": dict(progress.baselines), "state": progress.state}
        if progress.untrained_perplexity:
            outcome["untrained_perplexity"] = progress.untrained_perplexity
        return model_figures(self.info, self.checkpoint) | outcome


@dataclass(frozen=True)
class Run:
    """A run's folder. Each method reads it afresh, since a worker may be writing to it."""

    folder: Path

    def info(self) -> RunInfo:
        if not (self.folder / INFO).is_file():
            raise GenlabError(f"{self.folder} is not a run: it has no {INFO}.")
        with naming_faults_in(INFO):
            fields = upgrade_info(read_json(self.folder / INFO), self.folder)
            return msgspec.convert(fields, RunInfo)

    def progress(self) -> Progress:
        """The run's progress. If its file is damaged, the weights give all but the baselines."""
        with suppress(FileNotFoundError, *DAMAGE):
            return msgspec.convert(read_progress(self.folder), Progress)
        self.info()  # raises if the run has gone
        blank = Progress(state="interrupted", budget=Budget())
        checkpoint = self.checkpoint()
        return blank.back_at(checkpoint) if checkpoint else blank

    def checkpoint(self, name: str = WEIGHTS) -> Checkpoint | None:
        if not (self.folder / name).exists():
            return None
        with self.open_weights(name) as (checkpoint, _):
            return checkpoint

    @contextmanager
    def open_weights(self, name: str = WEIGHTS) -> Iterator[tuple[Checkpoint, Any]]:
        """A weights file's checkpoint, and the open file, which gives NumPy arrays."""
        with naming_faults_in(name), retry(lambda: _open_safetensors(self.folder / name)) as file:
            checkpoint = read_checkpoint(file.metadata()["checkpoint"], self.folder)
            if not checkpoint.sessions:
                raise ValueError("weights come from at least one session")
            yield checkpoint, file

    def vocabulary(self) -> bytes:
        """The vocabulary's JSON, if it is the one that the weights were trained with."""
        with naming_faults_in(VOCABULARY):
            data = read_file(self.folder / VOCABULARY)
            json.loads(data)
        checkpoint = self.checkpoint()
        if checkpoint and checkpoint.vocabulary_sha256 != digest(data):
            raise GenlabError(
                "The run's weights do not match its vocabulary. Use a fresh copy of the run."
            )
        return data

    def has_text(self) -> bool:
        return (self.folder / TEXT).exists()

    def text(self) -> str:
        source = self.info().source
        if not self.has_text():
            raise GenlabError(f"This run came without its text. Give it {source.name} again.")
        with naming_faults_in(TEXT):
            data = read_file(self.folder / TEXT)
            if digest(data) != source.sha256:
                raise ValueError("it has been changed")
            return data.decode()

    def fingerprints(self) -> bytes | None:
        """The fingerprints of what the run has read, or None if they are missing or cut short."""
        with suppress(FileNotFoundError):
            data = read_file(self.folder / FINGERPRINTS)
            return None if len(data) % 4 else data
        return None

    def record(self, *, with_text: bool = True) -> Record:
        """Load the run once. A model can write without its text, so a damaged one is left out."""
        record = Record(
            info=self.info(),
            vocabulary=self.vocabulary(),
            text=None,
            progress=self.progress(),
            checkpoint=self.checkpoint(),
            fingerprints=self.fingerprints(),
        )
        with suppress(GenlabError):
            record.text = self.text() if with_text else None
        return record

    # Earlier models. Weights that are replaced are kept, until the person erases them.

    def earlier_models(self) -> dict[int, Checkpoint]:
        """The earlier models that can be opened, by number, in the order they were replaced."""
        models = {}
        for number, name in self._earlier_files().items():
            with suppress(GenlabError), self.open_weights(name) as (checkpoint, _):
                models[number] = checkpoint
        return models

    def way_back(self) -> int | None:
        """The number of the model that `revert` brings back: the one that was last replaced.

        An unfinished model that was trained further is passed over, if there is another.
        """
        current, models = self.checkpoint(), self.earlier_models()
        steps = current.steps if current else 0
        worthy = [number for number, each in models.items() if each.finished or each.steps >= steps]
        return max(worthy or models, default=None)

    def keep_weights(self) -> None:
        """Copy the present weights among the earlier ones. The caller holds the lock."""
        if (self.folder / WEIGHTS).exists():
            self._copy_weights(WEIGHTS, max(self._earlier_files(), default=0) + 1)

    def revert(self, number: int | None = None) -> None:
        """Bring back an earlier model. The present one is kept, so a second call undoes this."""
        self.info()
        with self.locked():
            models = self.earlier_models()
            number = self.way_back() if number is None else number
            if number is None:
                raise GenlabError("This run has no earlier model to go back to.")
            if number not in models:
                raise GenlabError(f"This run has no earlier model with the number {number}.")
            self._gather_earlier()
            progress = msgspec.json.encode(self.progress().back_at(models[number]))
            with replacing(self.folder / PROGRESS, progress):
                self.keep_weights()
                rename_file(self.folder / _earlier_name(number), self.folder / WEIGHTS)

    def erase_earlier(self, number: int) -> None:
        with self.locked():
            remove_file(self.folder / self._earlier_files()[number])

    def _earlier_files(self) -> dict[int, str]:
        replaced = [name for name in REPLACED_WEIGHTS if (self.folder / name).exists()]
        names = dict(enumerate(replaced[:1]))
        for path in self.folder.glob(f"{EARLIER}/*.safetensors"):
            if path.stem.isdecimal():
                names[int(path.stem)] = f"{EARLIER}/{path.name}"
        return dict(sorted(names.items()))

    def _gather_earlier(self) -> None:
        """Move an older run's replaced weights into their folder, while their curve is known."""
        for name in reversed(REPLACED_WEIGHTS):
            if (self.folder / name).exists():
                with suppress(GenlabError):  # a damaged file stays where it is
                    self._copy_weights(name, 0)
                    remove_file(self.folder / name)

    def _copy_weights(self, name: str, number: int) -> None:
        """The copy is written anew, because an older file does not hold its own curve."""
        with self.open_weights(name) as (checkpoint, file):
            weights = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        path = self.folder / _earlier_name(number)
        path.parent.mkdir(exist_ok=True)
        remove_leftovers(path)
        write_file(path, pack_weights(weights, checkpoint))

    def continuation_warning(self) -> str | None:
        """A sentence, if the latest continuation has left the model unfinished or worse."""
        current, number = self.checkpoint(), self.way_back()
        if not current or number is None:
            return None
        previous = self.earlier_models()[number]
        if previous.sessions != current.sessions[: len(previous.sessions)]:
            return None  # the present model was not trained on from that one
        before, now = previous.scores.get("perplexity"), current.scores.get("perplexity")
        worse = ""
        if before and now and round(now, 2) > round(before, 2):
            worse = f"its held-out perplexity went from {before:,.2f} to {now:,.2f}"
        if not current.finished:
            also = f", and {worse}" if worse else ""
            return f"The latest training did not run to its end. The model is unfinished{also}."
        return f"The latest training made the model worse: {worse}." if worse else None

    # Changes

    def write(self, name: str, fields: object) -> None:
        if name == PROGRESS:
            self._gather_earlier()
        write_file(self.folder / name, msgspec.json.encode(fields))

    def rename(self, name: str) -> None:
        self.write(INFO, replace(self.info(), name=tidy_name(name)))

    def start_over(self, budget: Budget) -> None:
        """Make the run untrained again. Its weights are kept as a way back."""
        with self.locked():
            self.keep_weights()
            remove_file(self.folder / WEIGHTS)
            baselines = self.progress().baselines
            self.write(PROGRESS, Progress(budget=budget, baselines=baselines))

    def delete(self) -> None:
        """Remove the run's own files, and its folder unless a person has put more in it."""
        with self.locked():
            for name in (*RUN_FILES, *self._earlier_files().values()):
                if name != EARLIER:
                    remove_file(self.folder / name)
                    remove_leftovers(self.folder / name)
        with suppress(OSError):
            (self.folder / EARLIER).rmdir()
        with suppress(OSError):
            for hidden in (self.stop_signal, self.folder / CREATING, self.folder / LOCK):
                remove_file(hidden)
            self.folder.rmdir()

    @contextmanager
    def locked(self, patience: float = 1.0) -> Iterator[None]:
        """Hold the run's lock, as training does. The system lets go of it if the process dies."""
        try:
            with FileLock(self.folder / LOCK, timeout=patience):
                yield
        except Timeout:
            raise GenlabError("This run is being trained. Stop it first, or wait.") from None

    @property
    def stop_signal(self) -> Path:
        """A file that asks the trainer to end its session. It works on every system."""
        return self.folder / ".stop"


def _earlier_name(number: int) -> str:
    return f"{EARLIER}/{number}.safetensors"


def pack_weights(weights: dict[str, Any], checkpoint: Checkpoint) -> bytes:
    """A weights file, from NumPy arrays and their checkpoint."""
    return safetensors.numpy.save(weights, {"checkpoint": msgspec.json.encode(checkpoint).decode()})


@contextmanager
def naming_faults_in(name: str) -> Iterator[None]:
    """Turn any fault in one of a run's files into an error that names the file."""
    try:
        yield
    except NewerFormatError:
        raise
    except PermissionError as error:
        raise GenlabError(
            f"The run's {name} cannot be opened. Close any program that uses it, and try again."
        ) from error
    except (OSError, *DAMAGE) as error:
        cause = "is missing" if isinstance(error, FileNotFoundError) else "is damaged"
        raise GenlabError(
            f"The run's {name} {cause}. Use a fresh copy of the run, or train it again."
        ) from error


def _open_safetensors(path: Path) -> Any:
    try:
        return safe_open(path, "numpy")
    except FileNotFoundError as error:
        if path.exists():  # safetensors says this of any file that it cannot open
            raise PermissionError(path) from error
        raise


def find_runs(parent: Path) -> list[Run]:
    """The runs in a folder and in its sweeps' folders, damaged ones included."""
    found = sorted([*parent.glob(f"*/{INFO}"), *parent.glob(f"*/*/{INFO}")])
    return [
        Run(path.parent)
        for path in found
        if not any(part.startswith(".") for part in path.relative_to(parent).parts)
    ]


def tidy_name(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().split())[:NAME_CHARACTERS]
    if not name:
        raise GenlabError("A run needs a name. Type one.")
    return name


def sweep_in(folder: Path) -> list[Run]:
    """The runs in a folder that `genlab sweep` made, oldest first. Any other folder has none."""
    if (folder / INFO).exists():
        return []
    infos = {run: run.info() for run in find_runs(folder) if run.folder.parent == folder}
    runs = [run for run, info in infos.items() if info.sweep]
    labels = {infos[run].sweep for run in runs}
    return sorted(runs, key=lambda run: infos[run].created) if len(labels) == 1 else []


def terms_of(runs: Sequence[Run]) -> SweepTerms:
    terms = runs[0].info().sweep_terms
    if not terms:
        raise GenlabError("This sweep's terms are damaged. Train a new sweep.")
    return terms


def is_cut_short(run: Run) -> bool:
    """Whether the run never got to the end of a training.

    To finish the sweep, such a run starts over: going on would give it another schedule of
    learning rates than the others had.
    """
    checkpoint = run.checkpoint()
    if not checkpoint:
        return True
    ended = checkpoint.sessions if checkpoint.scores else checkpoint.sessions[:-1]
    return not any(session.finished for session in ended)


def is_left_midway(run: Run) -> bool:
    """Whether the run finished, and was then continued and stopped. It is not started over."""
    checkpoint = run.checkpoint()
    return checkpoint is not None and checkpoint.state != "finished" and not is_cut_short(run)


def create_run(folder: Path, record: Record, weights: bytes | None = None) -> Run:
    """Write a run's files into a new folder. If this is cut short, the folder can be used again."""
    check_free(folder)
    folder.mkdir(parents=True, exist_ok=True)
    run, files = Run(folder), record.files(weights)
    with run.locked():
        check_free(folder)  # another command may have been given the same folder
        (folder / CREATING).touch()
        try:
            for name in NEW_RUN_FILES:
                remove_leftovers(folder / name)
                remove_file(folder / name)
            for name, data in files.items():
                write_file(folder / name, data)
        except BaseException:
            for name in files:
                remove_file(folder / name)
            raise
        finally:
            remove_file(folder / CREATING)
    return run


def check_free(folder: Path) -> None:
    """Refuse a folder in which a new run would overwrite or spoil something."""
    if "\0" in str(folder):
        raise GenlabError(f"{str(folder)!r} cannot be a folder's name.")
    if (folder / INFO).exists():
        raise GenlabError(
            f"{folder} already holds a run. Choose another folder, or continue it: genlab resume."
        )
    if _holds_sweep(folder):
        raise GenlabError(
            f"{folder} already holds a sweep. Choose another folder, or finish it: genlab resume."
        )
    if (folder / CREATING).exists():
        return
    if folder.is_file() or any((folder / name).exists() for name in RUN_FILES):
        raise GenlabError(f"A run would overwrite files at {folder}. Choose another folder.")


def _holds_sweep(folder: Path) -> bool:
    for path in folder.glob(f"*/{INFO}"):
        with suppress(GenlabError):
            if Run(path.parent).info().sweep:
                return True
    return False


def new_folder(parent: Path) -> Path:
    """A path for a new run. It is named by the time, and never by what a person typed."""
    return parent / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
