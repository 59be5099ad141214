"""Which run each page shows.

A person selects a run by picking it on any page, or by starting to train it. Each page shows the
most recently selected run among those that it can show.
"""

from collections.abc import Sequence

from genlab.runs.schema import Kind
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.settings import Choice
from genlab.workspace.workspace import RunGoneError, Workspace

SELECTED: Choice[list[str]] = Choice("run.selected", list[str], [])  # ids, the latest first


def choose(space: Workspace, run_id: str) -> None:
    with space.locked():
        ids = {saved.id for saved in space.runs()}
        if run_id not in ids:
            raise RunGoneError
        earlier = [each for each in space.choices.get(SELECTED) if each in ids - {run_id}]
        space.choices.set(SELECTED, [run_id, *earlier])


def selected_among(space: Workspace, runs: Sequence[SavedRun]) -> SavedRun | None:
    """The run that was selected last. If none of them ever was, it is the first.

    A sweep's runs come last in that case, so that starting a sweep changes no other page.
    """
    by_id = {saved.id: saved for saved in runs}
    selected = [by_id[each] for each in space.choices.get(SELECTED) if each in by_id]
    single = [saved for saved in runs if saved.is_demo or not (saved.listed and saved.info.sweep)]
    return next(iter([*selected, *single, *runs]), None)


def usable_models(space: Workspace, kind: Kind) -> list[SavedRun]:
    return [saved for saved in space.runs(kind) if saved.has_weights()]


def chosen_model(space: Workspace, kind: Kind) -> SavedRun | None:
    return selected_among(space, usable_models(space, kind))


def watchable_runs(space: Workspace, kind: Kind, *, with_demos: bool) -> list[SavedRun]:
    """The runs whose training can be shown: the person's own, and then perhaps the demos.

    Demos that began from nothing come first among those, since their curves show the most.
    """
    runs = space.runs(kind)
    demos = [each for each in runs if each.is_demo and with_demos]
    own = [each for each in runs if not each.is_demo]
    return own + sorted(demos, key=lambda demo: bool(demo.info.head_start))
