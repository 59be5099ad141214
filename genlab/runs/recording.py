"""One session of training, written into a run's folder as it goes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from genlab.errors import GenlabError, explain
from genlab.files import remove_file, remove_leftovers, replacing
from genlab.runs.history import Callbacks, train_session
from genlab.runs.records import Checkpoint, Progress, Record
from genlab.runs.run import INFO, PREVIOUS, PROGRESS, WEIGHTS, Run
from genlab.runs.weights import load_weights, weights_file
from genlab.training.config import Budget
from genlab.training.dataset import Dataset
from genlab.training.device import is_out_of_memory
from genlab.training.device_choice import choose_device
from genlab.training.session import Session

MakeDataset = Callable[[Record], Dataset]
Publish = Callable[[Progress], None]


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
        for name in (WEIGHTS, PREVIOUS, PROGRESS):
            remove_leftovers(run.folder / name)
        progress = run.progress()
        publish(
            Progress(
                state="training",
                budget=budget,
                points=progress.points,
                undone_points=progress.undone_points,
                sampled_loss=progress.sampled_loss,
                baselines=progress.baselines,
            )
        )
        return _train(run, make_dataset, budget, publish)
    except Exception as error:
        cause = _cause(error)
        with suppress(OSError, GenlabError):  # the disk may be full, or the run gone
            run.write(PROGRESS, _after_failure(run, cause, is_continuation))
        raise GenlabError(cause) from error
    finally:
        remove_file(run.stop_signal)


def _train(run: Run, make_dataset: MakeDataset, budget: Budget, publish: Publish) -> Session:
    record = run.record()
    record.text = run.text()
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
                run.keep_previous()
                run.write(INFO, run.info())  # in today's format, as the weights are about to be

    callbacks = Callbacks(
        on_progress=publish, on_checkpoint=save, should_stop=run.stop_signal.exists
    )
    return train_session(model, dataset, record, budget, callbacks)


def _after_failure(run: Run, cause: str, is_continuation: bool) -> Progress:
    """A continuation that fails leaves the run as sound as its weights are."""
    progress = run.progress()
    with suppress(GenlabError):
        if is_continuation and (checkpoint := run.checkpoint()):
            return progress.back_at(checkpoint, f"Training could not go on. {cause}")
    return replace(progress, state="failed", message=cause)


def _cause(error: Exception) -> str:
    if is_out_of_memory(error):
        return "The device ran out of memory. Choose a smaller model, context or vocabulary."
    return explain(error)
