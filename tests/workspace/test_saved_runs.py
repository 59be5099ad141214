import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from genlab import GenlabError
from genlab.export.sharing import export_run
from genlab.kinds import make_dataset, open_model
from genlab.runs.train import train_run
from genlab.workspace import selection
from tests.helpers import draft


def serve(space):
    space.queue.serve(lambda run, budget: train_run(run, make_dataset, budget))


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


def test_a_selected_run_is_the_model_once_it_has_weights(space):
    demo = selection.chosen_model(space, "novel")
    space.start([draft(steps=2).with_info(sweep="sweep")])
    serve(space)
    assert selection.chosen_model(space, "novel") == demo, "a sweep selects none of its runs"

    [single] = space.start([draft(steps=3)])
    selection.choose(space, single.id)
    assert selection.selected_among(space, space.runs()) == single
    assert selection.chosen_model(space, "novel") == demo
    serve(space)
    assert selection.chosen_model(space, "novel") == single


def test_a_run_of_another_kind_or_a_deleted_one_leaves_the_earlier_selection(space, run):
    own, *_, demo = selection.usable_models(space, "novel")
    for saved in (demo, own, selection.chosen_model(space, "music")):
        selection.choose(space, saved.id)
    assert selection.chosen_model(space, "novel") == own
    space.delete(own.id)
    assert selection.chosen_model(space, "novel") == demo


@pytest.mark.parametrize("is_awaited", [False, True])
def test_the_selections_of_format_3_keep_their_model(space, run, is_awaited):
    own, other, *_, demo = selection.usable_models(space, "novel")
    stored = {"run.watched.novel": other.id, "run.managed": other.id, "run.chosen.novel": demo.id}
    stored["run.awaited"] = {own.id: 0} if is_awaited else {}
    space.inputs.mkdir(exist_ok=True)
    space.choices.path.write_text(json.dumps(stored))
    assert selection.chosen_model(space, "novel") == (own if is_awaited else demo)
