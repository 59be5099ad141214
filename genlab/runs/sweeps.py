"""A sweep on disk: runs that share a label and the same terms. Each one holds a copy of those."""

from collections.abc import Sequence
from pathlib import Path

from genlab.runs.records import SweepTerms
from genlab.runs.run import INFO, Run, find_runs
from genlab.training.config import TrainOptions


def sweep_in(folder: Path) -> list[Run]:
    """The runs in a folder that `genlab sweep` made, oldest first. Any other folder has none."""
    if (folder / INFO).exists():
        return []
    runs = [run for run in find_runs(folder) if run.folder.parent == folder and run.info().sweep]
    labels = {run.info().sweep for run in runs}
    return sorted(runs, key=lambda run: run.info().created) if len(labels) == 1 else []


def terms_of(runs: Sequence[Run]) -> SweepTerms:
    infos = [run.info() for run in runs]
    if saved := next((info.sweep_terms for info in infos if info.sweep_terms), None):
        return saved
    # Format 1 kept only a run's latest budget. That is the sweep's, unless it was continued.
    budgets = [run.progress().budget for run in runs if _sessions(run) <= 1]
    if not budgets:
        checkpoint = runs[0].checkpoint()
        assert checkpoint
        budgets = [checkpoint.sessions[0].budget]
    seeds, config = {info.config.seed for info in infos}, infos[0].config
    options = TrainOptions(learning_rate=config.learning_rate, seed=min(seeds))
    return SweepTerms(
        options=options, budget=budgets[0], seeds=len(seeds), batch_tokens=config.batch_tokens
    )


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


def _sessions(run: Run) -> int:
    checkpoint = run.checkpoint()
    return len(checkpoint.sessions) if checkpoint else 0
