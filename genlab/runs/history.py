"""Training a run's model, and keeping its record up to date: the chart, checkpoint and scores.

All of this is in memory. recording.py listens, and writes the folder.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from genlab.model.gpt import GPT
from genlab.runs.records import Checkpoint, Point, Progress, Record, digest, usual_rate
from genlab.training.config import Budget
from genlab.training.dataset import Dataset
from genlab.training.device import on_cpu
from genlab.training.loop import Report, train
from genlab.training.loss import sampling_pays
from genlab.training.session import Session
from genlab.wording import count

MOST_POINTS = 400  # a long run's chart is thinned out
SAVE_SECONDS, TELL_SECONDS = 5.0, 0.5


@dataclass(frozen=True, kw_only=True)
class Callbacks:
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_checkpoint: Callable[[Checkpoint], None] = lambda checkpoint: None  # time to save
    should_stop: Callable[[], bool] = lambda: False


def train_session(
    model: GPT, dataset: Dataset, record: Record, budget: Budget, callbacks: Callbacks
) -> Session:
    """Train for one session, and score the result. Without a step, the model stays as it was."""
    history = _History(model, dataset, record, callbacks)
    progress = record.progress
    progress.state, progress.budget = "training", budget
    progress.baselines = dataset.baselines()
    progress.sampled_loss = sampling_pays(model.config.vocab_size, model.device)
    session = train(
        model,
        dataset,
        record.info.config,
        replace(
            budget, learning_rate=budget.learning_rate or usual_rate(record.info, record.checkpoint)
        ),
        tokens_read=history.before.tokens,
        on_report=history.note,
        should_stop=callbacks.should_stop,
    )
    message = _ending_message(session, history.before, dataset)
    if record.checkpoint:
        record.progress = replace(progress.back_at(record.checkpoint, message), scored=1.0)
    else:
        record.progress = Progress(state="stopped", budget=budget, message=message)
    callbacks.on_progress(record.progress)
    return session


def _ending_message(session: Session, before: Checkpoint, dataset: Dataset) -> str:
    if not session.steps:
        return "Training was stopped before its first step, so nothing changed."
    if session.ending != "text":
        return ""
    epochs = round((before.tokens + session.tokens) / dataset.tokens)
    return (
        f"Ended early, after {session.seconds:.0f} s: the model has now read all of the training "
        f"part {count(epochs, 'time')}. More would teach it to recite, not to predict."
    )


class _History:
    def __init__(self, model: GPT, dataset: Dataset, record: Record, callbacks: Callbacks) -> None:
        self.model, self.dataset, self.record, self.callbacks = model, dataset, record, callbacks
        untrained = Checkpoint(vocabulary_sha256=digest(record.vocabulary), sessions=[])
        self.before = record.checkpoint or untrained
        self.next_save, self.next_telling = 1.0, 0.0
        # Points past the checkpoint belong to weights that were never saved.
        points = record.progress.points if record.checkpoint else []
        record.progress.points = [point for point in points if point.step <= self.before.steps]

    def note(self, report: Report) -> None:
        session, progress = report.session, self.record.progress
        progress.done, progress.scored, progress.seconds_left = report.done, 0.0, None
        if session.steps:
            progress.seconds_left = session.seconds * (1 - report.done) / max(report.done, 1e-5)

        if session.ending and session.steps:
            self._save(session, scores={})  # first, since scoring takes a while
            self._tell_scored(0.0)
            scores = self.dataset.score(self.model, self._tell_scored)
            self._save(session, scores)
            self._add_point(report, scores["perplexity"])
        elif not session.ending:
            if session.seconds >= self.next_save:
                self._save(session, scores={})
            if session.steps or not progress.points:
                self._add_point(report, self.dataset.estimate_perplexity(self.model))
            self.callbacks.on_progress(progress)

    def _save(self, session: Session, scores: dict[str, float]) -> None:
        began = time.perf_counter()
        so_far = replace(session, schedule=list(session.schedule))
        checkpoint = replace(self.before, sessions=[*self.before.sessions, so_far], scores=scores)
        self.callbacks.on_checkpoint(checkpoint)
        self.record.checkpoint, self.record.progress.undone_points = checkpoint, []
        cost = time.perf_counter() - began
        self.next_save = session.seconds + max(SAVE_SECONDS, 50 * cost)

    def _tell_scored(self, fraction: float) -> None:
        self.record.progress.scored = fraction
        if time.monotonic() >= self.next_telling:
            self.callbacks.on_progress(self.record.progress)
            self.next_telling = time.monotonic() + TELL_SECONDS

    def _add_point(self, report: Report, held_out: float) -> None:
        progress = self.record.progress
        if len(progress.points) >= MOST_POINTS:
            progress.points = progress.points[::2]
        point = Point(
            step=self.before.steps + report.session.steps,
            seconds=self.before.seconds + report.session.seconds,
            epochs=(self.before.tokens + report.session.tokens) / self.dataset.tokens,
            training=None if report.loss is None else math.exp(report.loss),
            held_out=held_out,
            sample=self.dataset.sample(on_cpu(self.model)),
        )
        earlier = [each for each in progress.points if each.step < point.step]
        progress.points = [*earlier, point]
