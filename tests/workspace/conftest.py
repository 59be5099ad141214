import pytest

from genlab.workspace.queue import JobQueue
from genlab.workspace.workspace import Workspace


@pytest.fixture
def idle_queue(home, monkeypatch):
    """No worker serves it."""
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    return JobQueue(home)


@pytest.fixture
def space(home, idle_queue):
    return Workspace(home, idle_queue)
