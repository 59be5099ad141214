"""A training's progress bar, on standard error: in a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from genlab.runs.records import Progress

LAYOUT = "Training {percentage:3.0f}% |{bar:20}| {elapsed}{postfix}"


@contextmanager
def progress_bar(*, hidden: bool = False) -> Iterator[Callable[[Progress], None]]:
    """The bar first shows with the chart's first point, so a refusal is the only line printed."""
    settings = {"delay": 1e-3, "mininterval": 0, "miniters": 0, "disable": hidden}
    with tqdm(total=1, bar_format=LAYOUT, file=sys.stderr, **settings) as bar:

        def show(progress: Progress) -> None:
            if not progress.points or not progress.done:
                return
            status = f"held-out perplexity {progress.points[-1].held_out:,.1f}"
            if progress.state == "training" and progress.done >= 1:
                status = f"scoring {progress.scored:.0%}"
            bar.set_postfix_str(status, refresh=False)
            bar.update(progress.done - bar.n)

        yield show
