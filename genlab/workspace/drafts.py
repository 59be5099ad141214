"""A person's drafts on disk, each with its earlier versions, so that nothing written is lost.

Every change names the version that it began from. If that is no longer the present one, the
change is kept as a new draft. So two tabs never overwrite each other, and nothing is merged.
"""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from genlab.common.errors import GenlabError
from genlab.common.files import read_file, write_file
from genlab.common.wording import shorten
from genlab.workspace.settings import Choice
from genlab.workspace.workspace import Workspace
from genlab.writing.draft import Draft

OPEN_DRAFT = Choice("generate.draft", str, "")
MOST_VERSIONS = 100
TITLE_CHARACTERS = 48

Id = Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
VersionId = tuple[str, int]  # a burst's id and its number of keys, or else a random id and 0


class DamagedDraftError(GenlabError):
    def __init__(self) -> None:
        super().__init__("That text's file is damaged. It is kept as it is, under Texts.")


@dataclass(frozen=True)
class Burst:
    """A stretch of typing at one place, which is one step for Undo. It grows with each key."""

    id: Id
    keys: int
    text: str  # the whole text, after those keys
    after_caret: Annotated[int, Meta(ge=0)]  # characters, which were not changed

    @property
    def version_id(self) -> VersionId:
        return self.id, self.keys


@dataclass(frozen=True)
class Typing:
    """What a tab has typed in one draft. It is sent again until the tab hears that it is saved."""

    draft_id: Id
    base: VersionId  # the version that the first burst began from
    bursts: list[Burst]


@dataclass(kw_only=True)
class History:
    """One draft's file. The last of its versions is the present one."""

    versions: Annotated[list[Draft], Meta(min_length=1)] = field(default_factory=lambda: [Draft()])
    undone: list[Draft] = field(default_factory=list)  # the next to be redone is last
    version_id: VersionId = ("", 0)  # is new whenever the present text changes
    typed_id: VersionId = ("", 0)  # of the latest version that was typed

    @property
    def draft(self) -> Draft:
        return self.versions[-1]

    def add(self, draft: Draft) -> None:
        """Make a draft the present version. Undo then leads back through all that was undone."""
        if self.undone:
            self.versions += [*reversed(self.undone), self.draft]
        self.versions = [*self.versions, draft][-MOST_VERSIONS:]
        self.undone = []

    def type(self, burst: Burst) -> None:
        if burst.version_id == self.version_id:
            return
        if burst.id == self.version_id[0]:
            self.versions.pop()  # the same burst, with fewer keys
        self.add(self.draft.retyped(burst.text, burst.after_caret))
        self.version_id = self.typed_id = burst.version_id

    def rest_of(self, bursts: list[Burst]) -> list[Burst] | None:
        """The bursts still to be saved, if earlier ones were saved here and can be followed."""
        if self.typed_id == bursts[-1].version_id:
            return []
        for number, burst in enumerate(bursts):
            if burst.id == self.version_id[0] and burst.keys >= self.version_id[1]:
                return bursts[number:]
        return None

    def latest_text(self) -> str:
        """The present text or, if that is blank, the nearest that Undo or Redo would bring back."""
        texts = (draft.text.strip() for draft in reversed([*self.undone, *self.versions]))
        return next(filter(None, texts), "")


def new_id() -> str:
    return secrets.token_hex(8)


def title_of(text: str | None) -> str:
    return "A damaged text" if text is None else shorten(text, TITLE_CHARACTERS)


class Drafts:
    def __init__(self, space: Workspace) -> None:
        self.space, self.folder = space, space.inputs / "drafts"

    def open_id(self) -> str:
        """The draft that a new tab opens: the one last changed. It is empty until there is one."""
        draft_id = self.space.choices.get(OPEN_DRAFT)
        return draft_id if draft_id.isalnum() else ""

    def reopen(self, draft_id: str) -> None:
        self.space.choices.set(OPEN_DRAFT, draft_id)

    def path(self, draft_id: str) -> Path:
        return self.folder / f"{draft_id}.json"

    def history(self, draft_id: str) -> History:
        """A draft's versions. A draft has no file until it has words."""
        try:
            return msgspec.json.decode(read_file(self.path(draft_id)), type=History)
        except FileNotFoundError:
            return History()
        except (msgspec.DecodeError, UnicodeError):
            raise DamagedDraftError from None

    def texts(self) -> dict[str, str | None]:
        """Each draft's text by its id, the latest first. A damaged draft's is None."""
        texts = {each: self._text(each) for each in self._ids()}
        return {each: text for each, text in texts.items() if text != ""}

    def take(self, typing: Typing) -> str:
        """Save each burst once, however often it is sent. Returns the draft that holds them."""
        if not typing.bursts:  # a new text, still blank
            self.reopen(typing.draft_id)
            return typing.draft_id
        with self.space.locked():
            draft_id, history, bursts = self._place_for(typing)
            for burst in bursts:
                history.type(burst)
            self._write(draft_id, history)
        return draft_id

    def revise(self, draft_id: str, base: VersionId, draft: Draft) -> str:
        """Save what the model made of the version `base`. Returns the draft that holds it."""
        with self.space.locked():
            history = self.history(draft_id)
            if history.version_id != base:
                draft_id, history = new_id(), History()
            if draft.text != history.draft.text:  # offers alone leave a tab's typing valid
                history.version_id = new_id(), 0
            history.add(draft)
            self._write(draft_id, history)
        return draft_id

    def undo(self, draft_id: str) -> None:
        with self.space.locked():
            history = self.history(draft_id)
            if len(history.versions) > 1:
                history.undone.append(history.versions.pop())
                self._write(draft_id, replace(history, version_id=(new_id(), 0)))

    def redo(self, draft_id: str) -> None:
        with self.space.locked():
            history = self.history(draft_id)
            if history.undone:
                history.versions.append(history.undone.pop())
                self._write(draft_id, replace(history, version_id=(new_id(), 0)))

    def delete(self, draft_id: str) -> None:
        with self.space.locked():
            if self.path(draft_id).exists():
                self.space.trash.put_text(self.path(draft_id), title_of(self._text(draft_id)))

    def restore(self, deleted_id: str) -> str:
        """Bring a draft back under a new id, since a tab may have gone on typing under its own."""
        with self.space.locked():
            draft_id = new_id()
            self.space.trash.restore_text(deleted_id, self.path(draft_id))
        return draft_id

    def _place_for(self, typing: Typing) -> tuple[str, History, list[Burst]]:
        """The draft that the typing goes on from, and the bursts that it lacks."""
        original = Draft()
        with suppress(DamagedDraftError):
            history = self.history(typing.draft_id)
            if history.version_id == typing.base:
                return typing.draft_id, history, typing.bursts
            original = history.draft
        # Some of it may have been saved already: in its own draft, or as a new one.
        for draft_id in self._ids():
            with suppress(DamagedDraftError):
                history = self.history(draft_id)
                if (rest := history.rest_of(typing.bursts)) is not None:
                    return draft_id, history, rest
        return new_id(), History(versions=[original]), typing.bursts

    def _ids(self) -> list[str]:
        paths = sorted(self.folder.glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)
        return [path.stem for path in paths]

    def _text(self, draft_id: str) -> str | None:
        with suppress(DamagedDraftError):
            return self.history(draft_id).latest_text()
        return None

    def _write(self, draft_id: str, history: History) -> None:
        path, data = self.path(draft_id), msgspec.json.encode(history)
        self.space.make_room(len(data) - (path.stat().st_size if path.exists() else 0))
        self.folder.mkdir(parents=True, exist_ok=True)
        write_file(path, data)
        self.reopen(draft_id)
