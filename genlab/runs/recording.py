"""One session of training, written into a run's folder as it goes."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

import torch

from genlab.errors import GenlabError, explain
from genlab.files import remove_leftovers
from genlab.model.gpt import GPT
from genlab.runs.records import Checkpoint, Point, Progress
from genlab.runs.run import PROGRESS, VOCABULARY, WEIGHTS, Run, digest
from genlab.runs.weights import load_weights, save_weights
from genlab.training.config import Budget
from genlab.training.device import choose_device, is_out_of_memory
from genlab.training.loop import train
from genlab.training.session import Session
from genlab.training.step import new_model
from genlab.training.task import Task

MOST_POINTS = 400  # a long run's chart is thinned out
Listener = Callable[[Progress], None]


def train_run(
    run: Run, make_dataset: Callable[[Run], Task], budget: Budget, listen: Listener = lambda _: None
) -> None:
    """Train a new run, or continue one. The caller holds its lock.

    Whatever goes wrong is noted in the run and raised, and the last good checkpoint stays.
    """
    for name in (WEIGHTS, PROGRESS):
        remove_leftovers(run.folder / name)
    progress = run.progress()
    progress.state, progress.budget, progress.done = "training", budget, 0.0
    progress.message, progress.seconds_left = "", None

    def publish() -> None:
        run.write(PROGRESS, progress)
        listen(progress)

    try:
        publish()
        _train(run, make_dataset(run), progress, publish)
    except Exception as error:
        progress.state, progress.message = "failed", _cause(error)
        with suppress(OSError):  # the disk may be full
            run.write(PROGRESS, progress)
        raise GenlabError(progress.message) from error
    finally:
        run.stop_signal.unlink(missing_ok=True)


def _train(run: Run, task: Task, progress: Progress, publish: Callable[[], None]) -> None:
    recipe, budget, saved = run.info().config, progress.budget, run.checkpoint()
    device = choose_device(budget.device)
    model = (load_weights(run) if saved else new_model(recipe, task)).to(device)
    before = saved or Checkpoint(vocabulary_sha256=digest((run.folder / VOCABULARY).read_bytes()))
    session = Session(device=device, threads=torch.get_num_threads())
    progress.baselines = task.baselines
    progress.points = [point for point in progress.points if point.step < before.steps]

    def save(model: GPT, scores: dict[str, float]) -> None:
        sessions = [*before.sessions, session]
        checkpoint = Checkpoint(
            vocabulary_sha256=before.vocabulary_sha256, sessions=sessions, scores=scores
        )
        save_weights(run, model, checkpoint)

    next_save, scores = 1.0, {}
    for report in train(
        model, task, recipe, budget, session, before.tokens, run.stop_signal.exists
    ):
        progress.done, progress.seconds_left = report.done, report.seconds_left
        if session.ending:
            publish()  # scoring takes a moment
            scores = task.score(model)
        if session.ending or session.seconds >= next_save:
            began = time.perf_counter()
            save(model, scores)
            next_save = session.seconds + max(5, 50 * (time.perf_counter() - began))
        point = Point(
            step=before.steps + session.steps,
            seconds=before.seconds + session.seconds,
            training=None if report.loss is None else math.exp(report.loss),
            held_out=scores["perplexity"] if scores else task.estimate(model),
            sample=task.sample(model),
        )
        progress.points = [*progress.points[:: 1 + len(progress.points) // MOST_POINTS], point]
        if session.ending:
            progress.state = "stopped" if session.ending == "stopped" else "finished"
            progress.message = _ending(session, task)
        publish()


def _ending(session: Session, task: Task) -> str:
    if session.ending != "text":
        return ""
    return (
        f"Ended early, after {session.seconds:.0f} s: the model has read all of the training part "
        f"{session.tokens / task.tokens:.0f} times. More would teach it to recite, not to predict."
    )


def _cause(error: Exception) -> str:
    if is_out_of_memory(error):
        return "The device ran out of memory. Choose a smaller model, context or vocabulary."
    return explain(error)
