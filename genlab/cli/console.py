"""Training in the foreground, with a progress bar on standard error."""

import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from genlab.cli.parsing import Result
from genlab.runs.records import Progress
from genlab.runs.run import Run, RunPlan
from genlab.training.config import Budget

LINES = {
    "vocab_size": "Entries: {:,}",
    "source_vocab_size": "Source entries: {:,}",
    "parameters": "Parameters: {:,}",
    "device": "Device: {}",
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


def train_draft(draft: RunPlan, folder: Path) -> Result:
    return train_here(draft.create(folder), draft.budget)


def train_here(run: Run, budget: Budget) -> Result:
    """The first Ctrl-C ends the session and keeps what was learned. A second gives up at once."""
    from genlab.kinds import make_dataset
    from genlab.runs.recording import train_run
    from genlab.training.device import share_cores

    def stop(*_: Any) -> None:
        run.stop_signal.touch()
        signal.signal(signal.SIGINT, usual)

    def show(progress: Progress) -> None:
        if progress.points:
            bar.update(progress.done - bar.n)
            bar.set_postfix_str(f"held-out perplexity {progress.points[-1].held_out:,.1f}")

    share_cores()
    layout = "Training {percentage:3.0f}% |{bar:20}| {elapsed}{postfix}"
    # The bar waits a moment, so that a refusal is the only line printed.
    with run.locked(), tqdm(total=1, bar_format=layout, file=sys.stderr, delay=1e-3) as bar:
        run.stop_signal.unlink(missing_ok=True)
        usual = signal.signal(signal.SIGINT, stop)
        try:
            train_run(run, make_dataset, budget, show)
        finally:
            signal.signal(signal.SIGINT, usual)
    progress = run.progress()
    tell([progress.message])
    figures = run.figures() | {"baselines": progress.baselines, "state": progress.state}
    lines = [line.format(figures[key]) for key, line in LINES.items() if key in figures]
    lines += [f"Counting ({name}): {value:.2f}" for name, value in progress.baselines.items()]
    return figures, "\n".join([*lines, f"Saved in {run.folder}"])
