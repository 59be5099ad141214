"""Training in the command's own process, and what the command then prints."""

import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from genlab.cli.parsing import Result
from genlab.errors import GenlabError
from genlab.files import remove_file
from genlab.runs.console import progress_bar
from genlab.runs.creating import RunPlan
from genlab.runs.run import Run
from genlab.training.config import Budget
from genlab.training.session import Session

LINES = {
    "vocab_size": "Entries: {:,}",
    "source_vocab_size": "Source entries: {:,}",
    "parameters": "Parameters: {:,}",
    "device": "Device: {}",
    "start": "Started from: {}",
    "train_seconds": "Trained for: {:.1f} s",
    "tokens_per_second": "Speed: {:,.0f} tokens/s",
    "perplexity": "Held-out perplexity: {:.2f}",
    "unk_rate": "Held-out UNK rate: {:.1%}",
    "bits_per_char": "Bits per character: {:.3f}",
    "chrf": "chrF: {:.1f}",
    "pairs_too_long": "Pairs too long to train on: {:,}",
}


def tell(sentences: Iterable[str | None]) -> None:
    for sentence in filter(None, sentences):
        print(sentence, file=sys.stderr)


def train_plan(plan: RunPlan, folder: Path) -> Result:
    run = plan.create(folder)
    train_here(run, plan.budget)
    return outcome(run)


def train_here(
    run: Run, budget: Budget, on_interrupt: Callable[[], None] = lambda: None
) -> Session:
    """The first Ctrl-C ends the session and keeps what was learned. A second gives up at once."""
    from genlab.kinds import make_dataset
    from genlab.runs.recording import train_run
    from genlab.training.device import share_cores

    def stop(*_: Any) -> None:
        run.stop_signal.touch()
        on_interrupt()
        signal.signal(signal.SIGINT, usual_handler)

    share_cores()
    with run.locked(), progress_bar() as show:
        remove_file(run.stop_signal)
        usual_handler = signal.signal(signal.SIGINT, stop)
        try:
            return train_run(run, make_dataset, budget, show)
        finally:
            signal.signal(signal.SIGINT, usual_handler)


def outcome(run: Run) -> Result:
    record = run.record()
    if not record.checkpoint:
        raise GenlabError(f"{record.progress.message} To take it up: genlab resume {run.folder}")
    tell([record.progress.message, record.info.score_warning()])
    figures = record.figures()
    lines = [line.format(figures[key]) for key, line in LINES.items() if key in figures]
    lines += [f"Counting ({name}): {value:.2f}" for name, value in figures["baselines"].items()]
    return figures, "\n".join([*lines, f"Saved in {run.folder}"])
