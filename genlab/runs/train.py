"""Training a run: its chart, checkpoints and scores, written into its folder as it goes.

`train_session` works in memory. `train_run` listens to it, and writes the files.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from tqdm import tqdm

from genlab.common.errors import GenlabError, explain
from genlab.common.files import remove_file, remove_leftovers, replacing
from genlab.common.wording import count
from genlab.model.gpt import GPT
from genlab.runs.run import INFO, PROGRESS, WEIGHTS, Record, Run
from genlab.runs.schema import Checkpoint, Point, Progress, digest, usual_rate
from genlab.runs.weights import load_weights, weights_file
from genlab.training.config import Budget, Session
from genlab.training.data import Dataset
from genlab.training.device import OUT_OF_MEMORY, is_out_of_memory, on_cpu
from genlab.training.device_choice import choose_device
from genlab.training.loss import sampling_pays
from genlab.training.schedule import Report
from genlab.training.train import train

MakeDataset = Callable[[Record], Dataset]
Publish = Callable[[Progress], None]

MOST_POINTS = 400  # a long run's chart is thinned out
SAVE_SECONDS, TELL_SECONDS = 5.0, 0.5

BAR_FORMAT = "Training {percentage:3.0f}% |{bar:20}| {elapsed}{postfix}"


def train_run(
    run: Run,
    make_dataset: MakeDataset,
    budget: Budget,
    on_progress: Publish = lambda progress: None,
) -> Session:
    """Train a new run, or continue one. The caller holds its lock.

    Whatever goes wrong is noted in the run and raised, and the last good checkpoint stays.
    """

    def publish(progress: Progress) -> None:
        run.write(PROGRESS, progress)
        on_progress(progress)

    is_continuation = (run.folder / WEIGHTS).exists()
    try:
        for name in (WEIGHTS, PROGRESS):
            remove_leftovers(run.folder / name)
        begun = replace(run.progress(), state="training", budget=budget, done=0.0, scored=0.0)
        publish(replace(begun, seconds_left=None, message=""))
        return _train(run, make_dataset, budget, publish)
    except Exception as error:
        cause = OUT_OF_MEMORY if is_out_of_memory(error) else explain(error)
        with suppress(OSError, GenlabError):  # the disk may be full, or the run gone
            run.write(PROGRESS, _after_failure(run, cause, is_continuation))
        raise GenlabError(cause) from error
    finally:
        remove_file(run.stop_signal)


def _train(run: Run, make_dataset: MakeDataset, budget: Budget, publish: Publish) -> Session:
    record = run.record(with_text=False)
    record.text = run.text()  # raises if it is missing or damaged
    dataset = make_dataset(record)
    if record.checkpoint:
        model, _ = load_weights(run)
    else:
        model = dataset.first_model()
    model.to(choose_device(budget.device))
    earlier = record.checkpoint

    def save(checkpoint: Checkpoint) -> None:
        is_first_save = record.checkpoint is earlier
        with replacing(run.folder / WEIGHTS, weights_file(model, checkpoint)):
            if is_first_save:
                run.keep_weights()
                # In today's format, as the weights are about to be, and with their true start.
                run.write(INFO, replace(run.info(), head_start=record.info.head_start))

    callbacks = Callbacks(
        on_progress=publish, on_checkpoint=save, should_stop=run.stop_signal.exists
    )
    return train_session(model, dataset, record, budget, callbacks)


def _after_failure(run: Run, cause: str, is_continuation: bool) -> Progress:
    """The progress to store after a failure. A continued run goes back to its checkpoint."""
    progress = run.progress()
    with suppress(GenlabError):
        if is_continuation and (checkpoint := run.checkpoint()):
            return progress.back_at(checkpoint, f"Training could not go on. {cause}")
    return replace(progress, state="failed", message=cause)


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
    """Turns each training report into a chart point, a checkpoint and a progress update."""

    def __init__(self, model: GPT, dataset: Dataset, record: Record, callbacks: Callbacks) -> None:
        self.model, self.dataset, self.record, self.callbacks = model, dataset, record, callbacks
        untrained = Checkpoint(vocabulary_sha256=digest(record.vocabulary), sessions=[])
        self.before = record.checkpoint or untrained
        self.next_save, self.next_telling = 1.0, 0.0
        record.progress.points = list(self.before.points)

    def note(self, report: Report) -> None:
        session, progress = report.session, self.record.progress
        progress.done, progress.scored, progress.seconds_left = report.done, 0.0, None
        if session.steps:
            progress.seconds_left = session.seconds * (1 - report.done) / max(report.done, 1e-5)

        if session.ending and session.steps:
            self._finish(report)
        elif not session.ending:
            if session.steps or not progress.points:
                self._add_point(report, self.dataset.estimate_perplexity(self.model))
            if session.seconds >= self.next_save:
                self._save(session, scores={})
            self.callbacks.on_progress(progress)

    def _finish(self, report: Report) -> None:
        """Score the model. Its perplexity is published as soon as it is known."""
        progress = self.record.progress
        self._save(report.session, scores={})  # first, since scoring takes a while
        scores = self.dataset.score(self.model, self._tell_scored)
        self._add_point(report, scores["perplexity"])
        progress.scored = 1.0
        self.callbacks.on_progress(progress)

        info = self.record.info
        # A sweep ranks its runs against each other, and this would double its time for scoring.
        if info.head_start and not info.sweep and not progress.untrained_perplexity:
            with suppress(GenlabError):  # a continued run's start may be gone
                self._score_head_start()
        self._save(report.session, scores | self.dataset.further_scores(self.model))

    def _score_head_start(self) -> None:
        """Score the first weights on the whole held-out part, as the trained ones were."""
        progress, untrained = self.record.progress, self.dataset.first_model()
        perplexity = self.dataset.score(untrained.to(self.model.device))["perplexity"]
        progress.untrained_perplexity = perplexity
        *estimated, last = progress.points
        if not self.before.sessions:
            # The estimates all come from one sample, whose error is now known from the first.
            error = estimated[0].held_out / perplexity
            progress.points = [*(replace(p, held_out=p.held_out / error) for p in estimated), last]
        self.callbacks.on_progress(progress)

    def _save(self, session: Session, scores: dict[str, float]) -> None:
        began = time.perf_counter()
        so_far = replace(session, schedule=list(session.schedule))
        sessions, points = [*self.before.sessions, so_far], self.record.progress.points
        checkpoint = replace(self.before, sessions=sessions, scores=scores, points=points)
        self.callbacks.on_checkpoint(checkpoint)
        self.record.checkpoint = checkpoint
        cost = time.perf_counter() - began
        self.next_save = session.seconds + max(SAVE_SECONDS, 50 * cost)

    def _tell_scored(self, fraction: float) -> None:
        self.record.progress.scored = min(fraction, 0.99)  # 1 says that the score is known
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


@contextmanager
def progress_bar(*, hidden: bool = False) -> Iterator[Callable[[Progress], None]]:
    """A progress bar on standard error. It appears late, so a refusal is the only line printed."""
    settings = {"delay": 1e-3, "mininterval": 0, "miniters": 0, "disable": hidden}
    with tqdm(total=1, bar_format=BAR_FORMAT, file=sys.stderr, **settings) as bar:

        def show(progress: Progress) -> None:
            if not progress.points or not progress.done:
                return
            status = f"held-out perplexity {progress.points[-1].held_out:,.1f}"
            if progress.done >= 1 > progress.scored:
                status = f"scoring {progress.scored:.0%}"
            bar.set_postfix_str(status, refresh=False)
            bar.update(progress.done - bar.n)

        yield show
