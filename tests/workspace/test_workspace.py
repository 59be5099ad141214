import os

import pytest

from genlab import GenlabError
from genlab.export.sharing import export_run
from genlab.kinds import open_model
from genlab.workspace.host import Caps, is_shared
from genlab.workspace.uploads import Upload
from genlab.workspace.workspace import Workspace, tidy_up
from tests.helpers import draft


def own(space):
    return [saved for saved in space.runs() if not saved.is_demo]


@pytest.mark.parametrize(
    ("address", "shared"),
    [("127.0.0.1", False), ("localhost", False), ("::1", False), ("0.0.0.0", True), (None, True)],
)
def test_listening_beyond_loopback_is_always_shared(address, shared, monkeypatch):
    monkeypatch.setenv("GENLAB_SHARED", "0")
    assert is_shared(address) == shared
    monkeypatch.setenv("GENLAB_SHARED", "1")
    assert is_shared(address)


def test_caps_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("GENLAB_MAX_SECONDS", "30")
    assert Caps.from_environment() == Caps(max_seconds=30)
    monkeypatch.setenv("GENLAB_IDLE_HOURS", "a day")
    with pytest.raises(GenlabError, match="GENLAB_IDLE_HOURS"):
        Caps.from_environment()


def test_each_visitor_has_their_own_runs_and_one_job(idle_queue, home):
    first, second = (Workspace.for_visitor(token, idle_queue, Caps()) for token in ("../a", "b"))
    [mine], [theirs] = first.start([draft()]), second.start([draft()])
    assert (own(first), own(second), own(Workspace(home, idle_queue))) == ([mine], [theirs], [])
    with pytest.raises(GenlabError, match="already have a job"):
        first.start([draft(seconds=5)])
    first.stop([mine.id])
    [again] = first.start([draft()])
    assert idle_queue.waiting() == [theirs.run, again.run]
    first.delete(again.id)
    assert idle_queue.waiting() == [theirs.run]


@pytest.mark.parametrize(
    ("caps", "cause"),
    [
        (Caps(max_seconds=100), "allows 100 s"),
        (Caps(max_seconds=999, max_parameters=1_000), "parameters"),
        (Caps(max_seconds=999, max_disk_mb=0.5), "0.5 MB for each visitor"),
        (Caps(max_seconds=999, max_total_disk_mb=0.5), "no room left"),
    ],
)
def test_a_job_over_a_cap_is_refused_whole(idle_queue, caps, cause):
    space = Workspace.for_visitor("a", idle_queue, caps)
    with pytest.raises(GenlabError, match=cause):
        space.start([draft(), draft()])
    assert own(space) == []


@pytest.mark.parametrize("caps", [Caps(max_parameters=1_000), Caps(max_disk_mb=0.1)])
def test_an_import_obeys_the_caps(idle_queue, trained, caps):
    space = Workspace.for_visitor("a", idle_queue, caps)
    with pytest.raises(GenlabError, match="over"):
        space.import_file("x.genlab", export_run(trained), open_model)
    assert own(space) == []


def test_only_idle_workspaces_expire(idle_queue):
    idle, waiting, recent = (Workspace.for_visitor(token, idle_queue, Caps()) for token in "abc")
    idle.keep("book", Upload([("a.txt", b"text")]))
    waiting.start([draft()])
    for space in (idle, waiting):
        os.utime(space.folder, (0, 0))
    tidy_up(idle_queue, Caps())
    assert [space.folder.exists() for space in (idle, waiting, recent)] == [False, True, True]
