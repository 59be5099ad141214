"""A person's drafts on disk, each with its earlier versions, so that nothing written is lost."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta

from genlab.files import read_file, write_file
from genlab.novel.draft import Draft, same_place
from genlab.workspace.settings import Choice
from genlab.workspace.workspace import Workspace

OPEN_DRAFT = Choice("generate.draft", str, "")
MOST_VERSIONS = 100


class Edit(NamedTuple):
    """One key or paste. Its places count characters, in the text as the person saw it."""

    number: int  # rises with each edit in one editor
    start: int
    stop: int
    typed: str
    burst: int  # the edits of one stretch of typing share this, and are undone together


@dataclass(frozen=True, kw_only=True)
class Typing:
    """All that has been typed in an editor since it last agreed with the server."""

    editor: str
    draft_id: Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
    base: str  # the text that they agreed on
    edits: Annotated[list[Edit], Meta(min_length=1)]


@dataclass(kw_only=True)
class History:
    """One draft's file."""

    versions: list[Draft] = field(default_factory=lambda: [Draft()])  # the present one is last
    undone: list[Draft] = field(default_factory=list)  # the next to be redone is last
    burst: str = ""  # names the stretch of typing that made the present version, if any did
    taken: dict[str, int] = field(default_factory=dict)  # the number of each editor's latest edit

    def add(self, draft: Draft, burst: str = "") -> None:
        """Make a draft the present version. Of what was undone, the longest is kept for Undo."""
        if self.undone:
            self.versions += [max(self.undone, key=lambda each: len(each.text)), self.draft]
        elif burst and burst == self.burst:
            self.versions.pop()
        self.versions = [*self.versions, draft][-MOST_VERSIONS:]
        self.undone, self.burst = [], burst

    @property
    def draft(self) -> Draft:
        return self.versions[-1]

    def latest_text(self) -> str:
        """The present text or, if that is blank, the nearest that undo or redo would bring back."""
        texts = (draft.text.strip() for draft in reversed([*self.undone, *self.versions]))
        return next(filter(None, texts), "")


class Drafts:
    def __init__(self, space: Workspace) -> None:
        self.space, self.folder = space, space.inputs / "drafts"

    def open_id(self) -> str:
        """The draft that a new tab opens: the one last changed. It is empty until there is one."""
        draft_id = self.space.choices.get(OPEN_DRAFT)
        return draft_id if draft_id.isalnum() else ""

    def reopen(self, draft_id: str) -> None:
        self.space.choices.set(OPEN_DRAFT, draft_id)

    def history(self, draft_id: str) -> History:
        """A draft's versions. One that has no file, or a damaged one, is blank."""
        with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):
            history = msgspec.json.decode(read_file(self._path(draft_id)), type=History)
            if history.versions:
                return history
        return History()

    def texts(self) -> dict[str, str]:
        """The text of each draft that ever had any, by its id, the latest first."""
        paths = sorted(self.folder.glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)
        texts = {path.stem: self.history(path.stem).latest_text() for path in paths}
        return {draft_id: text for draft_id, text in texts.items() if text}

    def begin(self, draft: Draft) -> str:
        """Open a new draft, and return its id."""
        draft_id = secrets.token_hex(8)
        self._write(draft_id, History(versions=[draft]))
        self.reopen(draft_id)
        return draft_id

    def revise(self, draft_id: str, draft: Draft) -> None:
        with self._changing(draft_id) as history:
            history.add(draft)

    def take(self, typing: Typing) -> None:
        """Apply each edit once, however often it is sent.

        The model, Undo or another tab may have changed the text meanwhile. An edit then goes to
        the place that corresponds to the one that the person saw.
        """
        with self._changing(typing.draft_id) as history:
            seen = typing.base
            for number, start, stop, typed, burst in typing.edits:
                if number > history.taken.get(typing.editor, 0):
                    draft = history.draft
                    places = [same_place(place, seen, draft.text) for place in (start, stop)]
                    history.add(
                        draft.typed_in(places[0], places[1], typed), f"{typing.editor} {burst}"
                    )
                    history.taken[typing.editor] = number
                seen = seen[:start] + typed + seen[stop:]

    def undo(self, draft_id: str) -> None:
        with self._changing(draft_id) as history:
            if len(history.versions) > 1:
                history.undone.append(history.versions.pop())

    def redo(self, draft_id: str) -> None:
        with self._changing(draft_id) as history:
            if history.undone:
                history.versions.append(history.undone.pop())
                history.burst = ""

    @contextmanager
    def _changing(self, draft_id: str) -> Iterator[History]:
        """A draft's history, which is saved afterwards with whatever changes succeeded."""
        with self.space.locked():
            history = self.history(draft_id)
            try:
                yield history
            finally:
                self._write(draft_id, history)
                self.reopen(draft_id)

    def _write(self, draft_id: str, history: History) -> None:
        path, data = self._path(draft_id), msgspec.json.encode(history)
        self.space.make_room(len(data) - (path.stat().st_size if path.exists() else 0))
        self.folder.mkdir(parents=True, exist_ok=True)
        write_file(path, data)

    def _path(self, draft_id: str) -> Path:
        return self.folder / f"{draft_id}.json"
