import os

import pytest

from genlab import GenlabError
from genlab.hosting.caps import Caps, is_shared
from genlab.hosting.queue import JobQueue
from genlab.hosting.workspace import Upload, Workspace, expire_idle
from genlab.kinds import open_model
from genlab.runs.archive import export_run
from tests.helpers import draft


@pytest.fixture
def line(home, monkeypatch):
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    return JobQueue(home)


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


def test_each_visitor_has_their_own_runs_and_one_job(line, home):
    first, second = (Workspace.for_visitor(token, line, Caps()) for token in ("../a", "b"))
    [mine], [theirs] = first.start([draft()]), second.start([draft()])
    assert (first.runs(), second.runs(), Workspace(home, line).runs()) == ([mine], [theirs], [])
    with pytest.raises(GenlabError, match="already have a job"):
        first.start([draft()])
    line.stop(mine)
    [again] = first.start([draft()])
    assert list(line.waiting().values()) == [theirs, again]
    first.delete(again)
    assert list(line.waiting().values()) == [theirs]


@pytest.mark.parametrize(
    ("caps", "cause"),
    [
        (Caps(max_seconds=100), "allows 100 s"),
        (Caps(max_seconds=999, max_parameters=1_000), "parameters"),
        (Caps(max_seconds=999, max_disk_mb=0.5), "0.5 MB for each visitor"),
        (Caps(max_seconds=999, max_total_disk_mb=0.5), "no room left"),
    ],
)
def test_a_job_over_a_cap_is_refused_whole(line, caps, cause):
    space = Workspace.for_visitor("a", line, caps)
    with pytest.raises(GenlabError, match=cause):
        space.start([draft(), draft()])
    assert space.runs() == []


@pytest.mark.parametrize("caps", [Caps(max_parameters=1_000), Caps(max_disk_mb=0.1)])
def test_an_import_obeys_the_caps(line, trained, caps):
    space = Workspace.for_visitor("a", line, caps)
    with pytest.raises(GenlabError, match="over"):
        space.import_file("x.genlab", export_run(trained), open_model)
    assert space.runs() == []


def test_only_idle_workspaces_expire(line):
    idle, waiting, recent = (Workspace.for_visitor(token, line, Caps()) for token in "abc")
    idle.keep("book", Upload([("a.txt", b"text")]))
    waiting.start([draft()])
    for space in (idle, waiting):
        os.utime(space.folder, (0, 0))
    expire_idle(line, Caps())
    assert [space.folder.exists() for space in (idle, waiting, recent)] == [False, True, True]
