"""What a person has chosen. Each choice is saved alone, so that no save can undo another."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from filelock import FileLock
from msgspec import Meta

from genlab.book.options import reading_for
from genlab.common.files import Stamp, read_file, retry, stamp, write_file
from genlab.common.options import options_of
from genlab.corpus import Form, Reading
from genlab.runs.migrate import upgrade_choices
from genlab.vocab import VocabOptions
from genlab.vocab.options import BYTES
from genlab.vocab.split import tidy_markers
from genlab.workspace.uploads import File, Upload, file_id

T = TypeVar("T")

PER_BOOK = "vocabulary."  # choices named so are reset when another book replaces this one


@dataclass(frozen=True)
class Choice(Generic[T]):
    """One saved value, such as `Choice("generate.prompt", str, "")`."""

    name: str  # its key in choices.json
    type: Any  # a saved value that is not of this type is ignored
    default: T


class Choices:
    """A workspace's choices.json. Another tab may change it, so each use checks the file."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "choices.json"
        self._stamp: Stamp | None = None
        self._values: dict[str, Any] = {}

    def get(self, choice: Choice[T]) -> T:
        try:
            return msgspec.convert(self._current()[choice.name], choice.type)
        except (FileNotFoundError, KeyError, ValueError):
            return choice.default

    def set(self, choice: Choice[T], value: T) -> None:
        with self._editing() as values:
            values[choice.name] = value

    def reset(self, prefix: str | tuple[str, ...]) -> None:
        """Every choice whose name begins with such a prefix goes back to its default."""
        with self._editing() as values:
            for name in list(values):
                if name.startswith(prefix):
                    del values[name]

    def upgrade(self) -> None:
        """Write the choices in today's format, if they are not in it yet."""
        with self._editing():
            pass

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            before = self._read()
            values = upgrade_choices(before, self.path.parent)
            yield values
            if values != before:
                write_file(self.path, json.dumps(values).encode())

    def _current(self) -> dict[str, Any]:
        """A page asks for dozens of choices, and the file is read only if it has changed."""
        now = retry(lambda: stamp(self.path))
        if now != self._stamp:
            self._values, self._stamp = upgrade_choices(self._read(), self.path.parent), now
        return self._values

    def _read(self) -> dict[str, Any]:
        try:
            return msgspec.convert(json.loads(read_file(self.path)), dict[str, Any])
        except (FileNotFoundError, ValueError):
            return {}


CLEAN = Choice("clean", bool, True)
FORM: Choice[Form] = Choice("vocabulary.form", Form, "prose")
COLUMNS: Choice[tuple[str, ...]] = Choice("vocabulary.columns", tuple[str, ...], ())
DROP: Choice[tuple[str, ...]] = Choice("vocabulary.drop", tuple[str, ...], ())
MARKERS = Choice("vocabulary.markers", str, "")  # one to a line
# A choice for each option, but for those that the form, the markers and `size_choice` stand for.
VOCABULARY: dict[str, Choice[Any]] = {
    name: Choice(f"{PER_BOOK}{name}", field.type, field.default)
    for name, field in options_of(VocabOptions).items()
    if name not in ("keep_lines", "list", "marker", "size")
}
KIND = VOCABULARY["kind"]


def smallest_size(kind: str) -> int:
    return BYTES if kind == "subword" else 1


def size_choice(kind: str) -> Choice[int | None]:
    """The choice of size for a kind of entry. Each has its own: 50 suits only characters."""
    valid = Annotated[int, Meta(ge=smallest_size(kind))]
    return Choice(f"vocabulary.size.{kind}", valid, None)


def encoding_choice(file: File) -> Choice[str]:
    """How one of the book's files is decoded. Empty stands for the best guess."""
    return Choice(f"{PER_BOOK}encoding.{file_id(file)}", str, "")


def file_encodings(choices: Choices, upload: Upload) -> tuple[str | None, ...]:
    encodings = tuple(choices.get(encoding_choice(file)) or None for file in upload.files)
    return encodings if any(encodings) else ()


def reading_options(choices: Choices, upload: Upload) -> Reading:
    reading = Reading(
        no_clean=not choices.get(CLEAN),
        file_encodings=file_encodings(choices, upload),
        columns=choices.get(COLUMNS),
        drop=choices.get(DROP),
    )
    return reading_for(vocab_options(choices), reading)


def choose_form(choices: Choices, form: Form) -> None:
    """Choose prose, verse or a list. A list is spelled in characters until that is changed."""
    if form == "list":
        choices.set(KIND, "char")
    elif choices.get(FORM) == "list" and choices.get(KIND) == "char":
        choices.set(KIND, "word")
    choices.set(FORM, form)


def choose_markers(choices: Choices, typed: str) -> None:
    VocabOptions(markers=_markers(typed))  # raises if no vocabulary could have them
    choices.set(MARKERS, typed)


def choose_options(choices: Choices, options: VocabOptions) -> None:
    """Choose all of these options but the form, which belongs to the text."""
    choices.set(MARKERS, "\n".join(options.markers))
    choices.set(size_choice(options.kind), options.size)
    for field, choice in VOCABULARY.items():
        choices.set(choice, getattr(options, field))


def vocab_options(choices: Choices) -> VocabOptions:
    """The chosen options, made consistent. The choices themselves stay as they were made."""
    fields = {field: choices.get(choice) for field, choice in VOCABULARY.items()}
    kind, form, markers = fields["kind"], choices.get(FORM), _markers(choices.get(MARKERS))
    fields["min_count"] = max(fields["min_count"], 1)
    if kind != "word":  # a bare word could not be told from a part of one
        markers = tuple(marker for marker in markers if not marker.isalnum())
    size = choices.get(size_choice(kind))
    fields["size"] = size and max(size, smallest_size(kind) + len(markers))
    if kind == "subword":
        fields["no_unk"] = False  # subwords never have UNK
    if fields["no_unk"]:  # nothing may be cut, since no entry could stand for it
        fields |= {"size": None, "min_count": 1, "vocab_from": "all"}
    return VocabOptions(
        keep_lines=form != "prose", is_list=form == "list", markers=markers, **fields
    )


def _markers(typed: str) -> tuple[str, ...]:
    return tidy_markers(line for line in typed.splitlines() if line.strip())
