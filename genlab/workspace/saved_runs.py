"""The runs and sweeps that a person can see, each with one id and one name for all pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from genlab.common.errors import GenlabError
from genlab.common.files import Stamp, stamp
from genlab.common.folders import DEMOS
from genlab.common.wording import distinct_names
from genlab.runs.run import WEIGHTS, Run, find_runs
from genlab.runs.schema import Kind, RunInfo, Varied


@dataclass(frozen=True, kw_only=True)
class SavedRun:
    id: str  # the same for as long as the run exists, and never another run's
    name: str  # no other run in the workspace has it
    run: Run
    listed: RunInfo | None  # as it was when the runs were listed; None if it is damaged

    @property
    def info(self) -> RunInfo:
        """The run's info. For a damaged run, this raises an error that names the cause."""
        return self.listed or self.run.info()

    @property
    def is_demo(self) -> bool:
        return self.run.folder.parent == DEMOS

    @property
    def kind(self) -> Kind | None:
        return self.listed.kind if self.listed else None

    def has_weights(self) -> bool:
        try:
            return _has_checkpoint(stamp(self.run.folder / WEIGHTS))
        except (GenlabError, OSError):
            return False


@lru_cache(maxsize=1_024)  # every page asks this of every run
def _has_checkpoint(weights: Stamp) -> bool:
    return Run(weights[0].parent).checkpoint() is not None


def list_runs(folder: Path) -> list[SavedRun]:
    """The runs in a workspace's folder, newest first, and then the demos, largest first."""
    own = [(run, _info(run)) for run in find_runs(folder) if run.folder.parent != DEMOS]
    own.sort(key=lambda row: row[1].created if row[1] else 0)
    demos = _demos()
    # The pages give each run a name of its own, but a command may repeat one. The oldest keeps it.
    names = distinct_names([_name(run, info) for run, info in demos + own])
    saved = [
        SavedRun(id=_id(run, info, folder), name=name, run=run, listed=info)
        for (run, info), name in zip(demos + own, names, strict=True)
    ]
    return saved[::-1]


@cache  # they come with genlab, and never change
def _demos() -> list[tuple[Run, RunInfo | None]]:
    demos = [(run, _info(run)) for run in find_runs(DEMOS)]
    return sorted(demos, key=lambda row: row[1].config.model.parameters if row[1] else 0)


def _info(run: Run) -> RunInfo | None:
    try:
        return run.info()
    except GenlabError:
        return None


def _id(run: Run, info: RunInfo | None, workspace: Path) -> str:
    if run.folder.parent == DEMOS:
        return f"demo:{run.folder.name}"
    # A command may put a new run in the folder of a deleted one, so the folder is not enough.
    return f"{run.folder.relative_to(workspace).as_posix()}@{info.created if info else ''}"


def _name(run: Run, info: RunInfo | None) -> str:
    if info is None:
        return f"Damaged: {run.folder.name}"
    return f"Demo: {info.name}" if run.folder.parent == DEMOS else info.name


@dataclass(frozen=True)
class SavedSweep:
    members: list[SavedRun]  # oldest first

    @property
    def id(self) -> str:
        return sweep_id(self.members[0])

    @property
    def info(self) -> RunInfo:
        """The info of the sweep's first run, which tells its text and its start."""
        return self.members[0].info

    @property
    def is_demo(self) -> bool:
        return self.members[0].is_demo

    @property
    def name(self) -> str:
        name = f"Demo: {self.info.sweep}" if self.is_demo else self.info.sweep
        return f"{name} · head start" if self.info.head_start and self.varied != "start" else name

    @property
    def varied(self) -> Varied | None:
        return self.info.sweep_terms.varied if self.info.sweep_terms else None

    @property
    def runs(self) -> list[Run]:
        return [member.run for member in self.members]


def sweep_id(member: SavedRun) -> str:
    """An id that all the runs of one sweep share. It is empty for any other run."""
    if not member.listed or not member.info.sweep:
        return ""
    if member.is_demo:
        return f"demo:{member.info.sweep}{':base' if member.info.head_start else ''}"
    return f"own:{member.info.sweep}"


def sweeps_among(runs: Sequence[SavedRun]) -> list[SavedSweep]:
    """The person's own, newest first, and then the demos, the one with a head start first."""
    members: dict[str, list[SavedRun]] = defaultdict(list)
    for saved in runs:
        if sweep_id(saved):
            members[sweep_id(saved)].insert(0, saved)
    sweeps = [SavedSweep(each) for each in members.values()]
    own = [sweep for sweep in sweeps if not sweep.is_demo]
    demos = [sweep for sweep in sweeps if sweep.is_demo]
    return own + sorted(demos, key=lambda sweep: not sweep.info.head_start)


def counterparts(sweep: SavedSweep, sweeps: Sequence[SavedSweep]) -> list[SavedSweep]:
    """The sweeps that vary the same thing on the same text, with the other kind of start."""
    return [
        other
        for other in sweeps
        if other.info.source.sha256 == sweep.info.source.sha256
        and other.varied == sweep.varied != "start"
        and bool(other.info.head_start) != bool(sweep.info.head_start)
    ]
