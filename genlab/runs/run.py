"""A run: one folder that holds a model and all that it needs."""

import hashlib
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open

from genlab.errors import GenlabError
from genlab.files import patiently, remove_leftovers, write_file
from genlab.runs.records import FORMAT, Checkpoint, Kind, Progress, RunInfo, Source
from genlab.training.config import Budget, TrainConfig

INFO, VOCABULARY, WEIGHTS = "run.json", "vocabulary.json", "model.safetensors"
PROGRESS, TEXT, LOCK = "progress.json", "text.txt", ".lock"
NAME_CHARACTERS = 120


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Run:
    """Nothing is remembered here: a worker may be writing to the folder, so each use reads it."""

    folder: Path

    def info(self) -> RunInfo:
        if not (self.folder / INFO).is_file():
            raise GenlabError(f"{self.folder} is not a run: it has no {INFO}.")
        with self.reading(INFO) as path:
            fields = json.loads(path.read_bytes())
            version = int(fields["format"])
            if version == 1:
                old = fields.pop("recipe")
                fields["config"] = old | {"model": old["shape"], "epochs": old["passes"]}
                fields["format"] = FORMAT
            if version <= FORMAT:
                return msgspec.convert(fields, RunInfo)
        raise GenlabError(
            f"This run has a newer format ({version}) than this genlab reads ({FORMAT}). "
            "Update genlab to open it."
        )

    def progress(self) -> Progress:
        with self.reading(PROGRESS) as path:
            return msgspec.json.decode(patiently(path.read_bytes), type=Progress)

    def checkpoint(self) -> Checkpoint | None:
        if not (self.folder / WEIGHTS).exists():
            return None
        with self.reading(WEIGHTS) as path, patiently(lambda: safe_open(path, "numpy")) as file:
            checkpoint = msgspec.json.decode(file.metadata()["checkpoint"], type=Checkpoint)
            if not checkpoint.sessions:
                raise ValueError("weights come from at least one session")
        return checkpoint

    def figures(self) -> dict[str, Any]:
        """The model's size, speed and scores, under the keys that commands print."""
        shape, checkpoint = self.info().config.model, self.checkpoint()
        assert checkpoint
        return {
            "vocab_size": shape.vocab_size,
            "parameters": shape.parameters,
            "device": checkpoint.sessions[-1].device,
            "sessions": len(checkpoint.sessions),
            "steps": checkpoint.steps,
            "train_seconds": checkpoint.seconds,
            "tokens_per_second": checkpoint.tokens / max(checkpoint.seconds, 1e-9),
            **checkpoint.scores,
        }

    def has_text(self) -> bool:
        return (self.folder / TEXT).exists()

    def text(self) -> str:
        source = self.info().source
        if not self.has_text():
            raise GenlabError(f"This run came without its text. Give it {source.name} again.")
        with self.reading(TEXT) as path:
            data = path.read_bytes()
            if digest(data) != source.sha256:
                raise ValueError("it has been changed")
        return data.decode()

    def write(self, name: str, record: object) -> None:
        write_file(self.folder / name, msgspec.json.encode(record))

    def rename(self, name: str) -> None:
        self.write(INFO, replace(self.info(), name=_tidy(name)))

    def delete(self) -> None:
        """Remove the run's own files, and its folder unless a person has put more in it."""
        with self.locked():
            for name in (INFO, WEIGHTS, VOCABULARY, PROGRESS, TEXT):
                (self.folder / name).unlink(missing_ok=True)
                remove_leftovers(self.folder / name)
        with suppress(OSError):
            for hidden in (self.stop_signal, self.folder / LOCK):
                hidden.unlink(missing_ok=True)
            self.folder.rmdir()

    @contextmanager
    def locked(self, patience: float = 1.0) -> Iterator[None]:
        """Held while training. The system lets go of it if the process dies."""
        try:
            with FileLock(self.folder / LOCK, timeout=patience):
                yield
        except Timeout:
            raise GenlabError("This run is being trained. Stop it first, or wait.") from None

    @property
    def stop_signal(self) -> Path:
        """A file that asks the trainer to end its session. It works on every system."""
        return self.folder / ".stop"

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """Whatever is wrong with a file, the person hears which file it is."""
        try:
            yield self.folder / name
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            SafetensorError,
            RecursionError,
        ) as error:
            cause = "is missing" if isinstance(error, FileNotFoundError) else "is damaged"
            raise GenlabError(
                f"The run's {name} {cause}. Use a fresh copy of the run, or train it again."
            ) from error


@dataclass(frozen=True, kw_only=True)
class RunPlan:
    """A run that has been planned and checked, but not yet written."""

    kind: Kind
    name: str
    source_name: str
    text: str
    vocabulary: Any  # as JSON
    config: TrainConfig
    budget: Budget
    sweep: str = ""

    def create(self, folder: Path) -> Run:
        check_free(folder)
        text = self.text.encode()
        settings = RunInfo(
            kind=self.kind,
            name=_tidy(self.name),
            created=time.time(),
            source=Source(name=self.source_name, sha256=digest(text)),
            config=self.config,
            sweep=self.sweep,
        )
        folder.mkdir(parents=True, exist_ok=True)
        run = Run(folder)
        try:
            write_file(folder / TEXT, text)
            run.write(VOCABULARY, self.vocabulary)
            run.write(PROGRESS, Progress(budget=self.budget))
            run.write(INFO, settings)  # last, since it is what makes a folder a run
        except BaseException:
            for name in (TEXT, VOCABULARY, PROGRESS):
                (folder / name).unlink(missing_ok=True)
            raise
        return run


def check_free(folder: Path) -> None:
    if (folder / INFO).exists():
        raise GenlabError(
            f"{folder} already holds a run. Choose another folder, or continue it: genlab resume."
        )
    if folder.is_file() or any(
        (folder / n).exists() for n in (TEXT, VOCABULARY, WEIGHTS, PROGRESS)
    ):
        raise GenlabError(f"A run would overwrite files at {folder}. Choose another folder.")


def new_folder(parent: Path) -> Path:
    """A place for a run. Its name owes nothing to what a person typed."""
    return parent / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def find_runs(parent: Path) -> list[Run]:
    """The runs in a folder and in its sweeps' folders, damaged ones included."""
    found = sorted([*parent.glob(f"*/{INFO}"), *parent.glob(f"*/*/{INFO}")])
    return [
        Run(path.parent)
        for path in found
        if not any(part.startswith(".") for part in path.relative_to(parent).parts)
    ]


def _tidy(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().split())[:NAME_CHARACTERS]
    if not name:
        raise GenlabError("A run needs a name. Type one.")
    return name
