"""A sweep on disk: runs that share a label and the same terms. Each one holds a copy of those."""

from collections.abc import Sequence
from pathlib import Path

from genlab.errors import GenlabError
from genlab.runs.records import SweepTerms
from genlab.runs.run import INFO, Run, find_runs


def sweep_in(folder: Path) -> list[Run]:
    """The runs in a folder that `genlab sweep` made, oldest first. Any other folder has none."""
    if (folder / INFO).exists():
        return []
    runs = [run for run in find_runs(folder) if run.folder.parent == folder and run.info().sweep]
    labels = {run.info().sweep for run in runs}
    return sorted(runs, key=lambda run: run.info().created) if len(labels) == 1 else []


def terms_of(runs: Sequence[Run]) -> SweepTerms:
    terms = runs[0].info().sweep_terms
    if not terms:
        raise GenlabError("This sweep's terms are missing. Train a new sweep.")
    return terms


def is_cut_short(run: Run) -> bool:
    """Whether it never got to the end of a training.

    To finish the sweep, such a run starts over: going on would give it another schedule of
    learning rates than the others had.
    """
    checkpoint = run.checkpoint()
    if not checkpoint:
        return True
    ended = checkpoint.sessions if checkpoint.scores else checkpoint.sessions[:-1]
    return not any(session.ending in ("budget", "text") for session in ended)


def is_left_midway(run: Run) -> bool:
    """Whether it had finished, and was then continued and stopped. It is not started over."""
    checkpoint = run.checkpoint()
    return checkpoint is not None and checkpoint.state != "finished" and not is_cut_short(run)
