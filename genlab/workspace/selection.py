"""Which run each page shows.

There is one chosen model of each kind. It changes when the person chooses another, when a single
run that they started finishes, and when it is deleted.
"""

from collections.abc import Sequence
from contextlib import suppress

from genlab.errors import GenlabError
from genlab.runs.schema import BUSY, Kind
from genlab.workspace.saved_runs import SavedRun
from genlab.workspace.settings import Choice
from genlab.workspace.workspace import RunGoneError, Workspace

MANAGED = Choice("run.managed", str, "")  # on the Models page, where it may be of any kind
# The runs to choose as they finish, each with the steps that it had when it was queued.
AWAITED: Choice[dict[str, int]] = Choice("run.awaited", dict[str, int], {})


def model_choice(kind: Kind) -> Choice[str]:
    return Choice(f"run.chosen.{kind}", str, "")


def watched_choice(kind: Kind) -> Choice[str]:
    """The run whose training is shown. It may have no weights yet."""
    return Choice(f"run.watched.{kind}", str, "")


def usable_models(space: Workspace, kind: Kind) -> list[SavedRun]:
    return [saved for saved in space.runs() if saved.kind == kind and saved.has_weights()]


def chosen_model(space: Workspace, kind: Kind) -> SavedRun | None:
    """The model in use, which is then saved as the chosen one."""
    return _keep(space, model_choice(kind), model_in_use(space, kind))


def model_in_use(space: Workspace, kind: Kind) -> SavedRun | None:
    """The chosen model of a kind. With none chosen, the newest idle run, or else a demo."""
    models = usable_models(space, kind)
    if chosen := _find(models, space.choices.get(model_choice(kind))):
        return chosen
    idle = (saved for saved in models if saved.is_demo or not space.queue.is_busy(saved.run))
    return next(idle, None)


def managed_run(space: Workspace) -> SavedRun | None:
    runs = space.runs()
    if managed := _find(runs, space.choices.get(MANAGED)):
        return managed
    return _keep(space, MANAGED, chosen_model(space, "novel") or next(iter(runs), None))


def watchable_runs(space: Workspace, kind: Kind) -> list[SavedRun]:
    """The runs whose training can be shown: the person's own and, for books, the demos."""
    runs = [saved for saved in space.runs() if saved.kind == kind]
    return [saved for saved in runs if kind == "novel" or not saved.is_demo]


def watched_run(space: Workspace, kind: Kind) -> SavedRun | None:
    runs = watchable_runs(space, kind)
    if watched := _find(runs, space.choices.get(watched_choice(kind))):
        return watched
    if own := [saved for saved in runs if not saved.is_demo]:
        busy = [saved for saved in reversed(own) if space.queue.is_busy(saved.run)]
        return _keep(space, watched_choice(kind), (busy + own)[0])
    return next((demo for demo in runs if demo.listed and not demo.info.head_start), None)


def choose(space: Workspace, run_id: str) -> SavedRun:
    """Show a run on every page that can show it. A run that is training stays in view."""
    runs = space.runs()
    saved = _find(runs, run_id)
    if not saved:
        raise RunGoneError
    space.choices.set(MANAGED, run_id)
    if saved.kind and saved.has_weights():
        space.choices.set(model_choice(saved.kind), run_id)
    if saved.kind and not saved.is_demo:
        watched = _find(runs, space.choices.get(watched_choice(saved.kind)))
        if not watched or not space.queue.is_busy(watched.run):
            space.choices.set(watched_choice(saved.kind), run_id)
    return saved


def await_run(space: Workspace, saved: SavedRun) -> None:
    """Watch a single run that has just been queued, and choose it when it finishes."""
    assert saved.kind
    chosen_model(space, saved.kind)  # settle the model that is used until then
    space.choices.set(watched_choice(saved.kind), saved.id)
    with space.locked():
        space.choices.set(AWAITED, {saved.id: _steps(saved)} | space.choices.get(AWAITED))


def choose_finished(space: Workspace) -> list[SavedRun]:
    """Choose the awaited runs that have finished since the last call, and return them."""
    if not space.choices.get(AWAITED):
        return []
    finished, unfinished = [], {}
    with space.locked():
        runs = space.runs()
        awaited = space.choices.get(AWAITED)
        for saved in reversed(runs):
            if saved.id in awaited:
                with suppress(GenlabError):
                    state = space.queue.progress(saved.run).state
                    if state in BUSY:
                        unfinished[saved.id] = awaited[saved.id]
                    elif state == "finished" and _steps(saved) > awaited[saved.id]:
                        finished.append(choose(space, saved.id))
        space.choices.set(AWAITED, unfinished)
    return finished


def _steps(saved: SavedRun) -> int:
    checkpoint = saved.run.checkpoint()
    return checkpoint.steps if checkpoint else 0


def _find(runs: Sequence[SavedRun], run_id: str) -> SavedRun | None:
    return next((saved for saved in runs if saved.id == run_id), None)


def _keep(space: Workspace, choice: Choice[str], saved: SavedRun | None) -> SavedRun | None:
    if saved and space.choices.get(choice) != saved.id:
        with suppress(OSError):  # on a full disk, the pages must still open
            space.choices.set(choice, saved.id)
    return saved
