import os
import shutil
import time
from pathlib import Path

import pytest

from genlab import GenlabError
from genlab.runs.run import RUN_FILES
from genlab.workspace.host import Caps, size_of
from genlab.workspace.trash import KEEP_SECONDS
from genlab.workspace.workspace import Workspace, tidy_up
from tests.helpers import draft


def contents(run):
    return {path.name: path.read_bytes() for path in run.folder.iterdir() if path.name in RUN_FILES}


def test_a_deletion_spares_other_files_and_can_be_undone(space, run):
    (run.folder / "notes.txt").write_text("mine")
    saved, before = space.runs()[0], contents(run)
    space.delete(saved.id)
    assert [path.name for path in run.folder.iterdir()] == ["notes.txt"]
    with pytest.raises(GenlabError, match="has been deleted"):
        space.delete(saved.id)
    [deleted] = space.trash.contents()
    assert space.restore(deleted.id) == saved
    assert contents(run) == before
    with pytest.raises(GenlabError, match="no longer among"):
        space.restore(deleted.id)


def test_a_new_run_in_the_same_folder_is_another_run(space, run):
    old = space.delete(space.runs()[0].id)
    new = draft().create(run.folder)
    with pytest.raises(GenlabError, match="has been deleted"):
        space.rename(old.id, "Mine")
    before = contents(new)
    restored = space.restore(space.trash.contents()[0].id)
    assert restored.name == f"{old.name} (2)"
    assert restored.has_weights()
    assert contents(new) == before


def test_a_deletion_that_meets_an_open_file_changes_nothing(space, run, monkeypatch):
    replace, before = Path.replace, contents(run)

    def refuse_weights(path, target):
        if path.name == "model.safetensors":
            raise PermissionError(13, "The file is being used by another process")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refuse_weights)
    with pytest.raises(PermissionError):
        space.delete(space.runs()[0].id)
    assert (contents(run), space.trash.contents()) == (before, [])


def test_the_trash_is_emptied_after_a_day(space, run):
    space.delete(space.runs()[0].id)
    [deleted] = space.trash.contents()
    for age, is_kept in ((KEEP_SECONDS - 600, True), (KEEP_SECONDS + 600, False)):
        os.utime(deleted.folder, (time.time() - age,) * 2)
        tidy_up(space.queue, None)
        assert deleted.folder.exists() == is_kept


def test_deleted_runs_give_way_to_new_work_oldest_first(idle_queue, trained):
    size = size_of(trained.folder)
    space = Workspace.for_visitor("a", idle_queue, Caps(max_disk_mb=2.5 * size / 1e6))
    for name in "ab":
        shutil.copytree(trained.folder, space.folder / name)
        space.delete(space.runs()[0].id)
    with pytest.raises(GenlabError, match="for each visitor"):
        space.make_room(3 * size)
    assert len(space.trash.contents()) == 2, "nothing is erased in vain"
    space.make_room(size)
    assert [deleted.origin for deleted in space.trash.contents()] == ["b"]
