"""The sweeps among a person's runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from genlab.hosting.saved_runs import SavedRun
from genlab.runs.records import RunInfo
from genlab.runs.run import Run


@dataclass(frozen=True)
class SavedSweep:
    members: list[SavedRun]  # oldest first

    @property
    def id(self) -> str:
        return sweep_id(self.members[0])

    @property
    def info(self) -> RunInfo:
        """Its first run's, which tells the text and the start."""
        assert self.members[0].info
        return self.members[0].info

    @property
    def is_demo(self) -> bool:
        return self.members[0].is_demo

    @property
    def name(self) -> str:
        name = f"Demo: {self.info.sweep}" if self.is_demo else self.info.sweep
        return f"{name} · head start" if self.info.head_start else name

    @property
    def runs(self) -> list[Run]:
        return [member.run for member in self.members]


def sweep_id(member: SavedRun) -> str:
    """The same for all the runs of one sweep, and empty for any other run."""
    if not member.info or not member.info.sweep:
        return ""
    if member.is_demo:
        return f"demo:{member.info.sweep}{':base' if member.info.head_start else ''}"
    return f"own:{member.info.sweep}"


def sweeps_among(runs: Sequence[SavedRun]) -> list[SavedSweep]:
    """The person's own, newest first, and then the demos, the one from nothing first."""
    members: dict[str, list[SavedRun]] = defaultdict(list)
    for saved in runs:
        if sweep_id(saved):
            members[sweep_id(saved)].insert(0, saved)
    sweeps = [SavedSweep(each) for each in members.values()]
    own = [sweep for sweep in sweeps if not sweep.is_demo]
    return own + sorted((sweep for sweep in sweeps if sweep.is_demo), key=lambda sweep: sweep.id)


def counterparts(sweep: SavedSweep, sweeps: Sequence[SavedSweep]) -> list[SavedSweep]:
    """The sweeps of the same text with the other kind of start."""
    return [
        other
        for other in sweeps
        if other.info.source.sha256 == sweep.info.source.sha256
        and bool(other.info.head_start) != bool(sweep.info.head_start)
    ]
