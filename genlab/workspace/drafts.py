"""A person's drafts on disk, each with its earlier versions, so that nothing written is lost."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from genlab.files import read_file, write_file
from genlab.novel.draft import Draft
from genlab.workspace.settings import Choice
from genlab.workspace.workspace import Workspace

OPEN_DRAFT = Choice("generate.draft", str, "")
MOST_VERSIONS = 50
SMALL_DELETION = 20  # characters; more than this gets a version of its own


@dataclass(kw_only=True)
class History:
    """One draft's file."""

    versions: list[Draft] = field(default_factory=lambda: [Draft()])  # the present one is last
    undone: list[Draft] = field(default_factory=list)  # the next to be redone is last
    burst: str = ""  # names the stretch of typing that made the present version, if any did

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
        """The draft that the Generate page shows. It is empty until there is one."""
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
        with self.space.locked():
            draft_id = self._add(draft)
            self.reopen(draft_id)
        return draft_id

    def revise(self, draft_id: str, before: Draft, after: Draft, burst: str = "") -> str:
        """Save a new version of a draft, open it, and return its id.

        If another tab has changed the draft since `before`, this version becomes a draft of its
        own. Versions from one `burst` of typing are undone together.
        """
        with self.space.locked():
            history = self.history(draft_id)
            if not draft_id or history.draft != before:
                draft_id, history = secrets.token_hex(8), History(versions=[before])
            if history.undone:
                self._add(max(history.undone, key=lambda draft: len(draft.text)))
            deleted = len(before.text) - len(after.text)
            if burst and burst == history.burst and deleted <= SMALL_DELETION:
                history.versions.pop()
            versions = [*history.versions, after][-MOST_VERSIONS:]
            self._write(draft_id, History(versions=versions, burst=burst))
            self.reopen(draft_id)
        return draft_id

    def undo(self, draft_id: str) -> None:
        with self.space.locked():
            history = self.history(draft_id)
            if len(history.versions) > 1:
                undone = [*history.undone, history.draft]
                self._write(draft_id, History(versions=history.versions[:-1], undone=undone))

    def redo(self, draft_id: str) -> None:
        with self.space.locked():
            history = self.history(draft_id)
            if history.undone:
                versions = [*history.versions, history.undone[-1]]
                self._write(draft_id, History(versions=versions, undone=history.undone[:-1]))

    def _add(self, draft: Draft) -> str:
        draft_id = secrets.token_hex(8)
        self._write(draft_id, History(versions=[draft]))
        return draft_id

    def _write(self, draft_id: str, history: History) -> None:
        path, data = self._path(draft_id), msgspec.json.encode(history)
        self.space.make_room(len(data) - (path.stat().st_size if path.exists() else 0))
        self.folder.mkdir(parents=True, exist_ok=True)
        write_file(path, data)

    def _path(self, draft_id: str) -> Path:
        return self.folder / f"{draft_id}.json"
