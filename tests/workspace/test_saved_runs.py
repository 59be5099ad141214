import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from genlab import GenlabError
from genlab.kinds import make_dataset, open_model
from genlab.runs.archive import export_run
from genlab.runs.train import train_run
from genlab.training.config import Budget
from genlab.workspace import selection
from tests.helpers import draft


def serve(space):
    space.queue.serve(lambda run, budget: train_run(run, make_dataset, budget))
    return selection.choose_finished(space)


def test_every_run_has_a_name_of_its_own(space, run):
    run.rename("X")
    second, third = (space.import_file("x.genlab", export_run(run), open_model) for _ in "ab")
    assert (second.name, third.name) == ("X (2)", "X (3)")
    with pytest.raises(GenlabError, match=r"Another model is called X \(2\)"):
        space.rename(third.id, " X  (2)")
    shutil.copytree(run.folder, run.folder.with_name("zcopy"))
    assert sorted(s.name for s in space.runs() if not s.is_demo) == ["X", "X (2)", "X (3)", "X (4)"]
    space.delete(second.id)
    assert space.own_run(third.id).name == "X (3)"


def test_a_job_asked_for_twice_at_once_starts_once(space):
    plans = [draft(seconds=5), draft(seconds=6)]
    with ThreadPoolExecutor(2) as pool:
        labelled = ([plan.with_info(sweep=label) for plan in plans] for label in "ab")
        first, second = pool.map(space.start, labelled)
    assert first == second
    assert space.queue.waiting() == [saved.run for saved in first]
    space.stop([saved.id for saved in first])
    assert space.start(plans) != first, "once it has ended, it can be started again"


def test_only_a_single_run_that_finishes_takes_over(space, run):
    chosen = selection.chosen_model(space, "novel")
    space.start([draft(steps=2).with_info(sweep="sweep")])
    assert serve(space) == []

    [left] = space.start([draft(steps=3)])
    selection.await_run(space, left)
    space.stop([left.id])
    assert serve(space) == []
    assert selection.chosen_model(space, "novel") == chosen

    [single] = space.start([draft(steps=3)])
    selection.await_run(space, single)
    assert selection.chosen_model(space, "novel") == chosen
    assert serve(space) == [single]
    assert selection.chosen_model(space, "novel") == selection.managed_run(space) == single

    selection.await_run(space, space.resume(chosen.id, Budget(steps=2, device="cpu")))
    space.stop([chosen.id])
    assert serve(space) == [], "a continuation that left the queue has not finished"
