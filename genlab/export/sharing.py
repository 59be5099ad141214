"""What a run may show to other people. Every export begins here.

A person's text may be a diary. Unless they include it, an export holds no word that is not an
entry, nothing in the text's order, and nothing that they typed elsewhere.
"""

from dataclasses import replace
from pathlib import PureWindowsPath

import msgspec

from genlab.common.errors import GenlabError
from genlab.common.files import read_file
from genlab.common.folders import DEMOS
from genlab.kinds import KINDS
from genlab.model.gpt import GPT
from genlab.runs.archive import pack
from genlab.runs.run import WEIGHTS, Record, Run
from genlab.runs.schema import RunInfo, digest
from genlab.runs.weights import load_run, weights_file
from genlab.writing.writer import Writer, read_vocabulary

WHAT_IT_HOLDS = "An exported model holds each word of its vocabulary, names included."


def export_run(run: Run, *, with_text: bool = False) -> bytes:
    """The run as a .genlab file."""
    if with_text or _is_demo(run):
        _, record = load_run(run)
        record = _without_traces(replace(record, text=run.text() if with_text else None))
        return pack(record, read_file(run.folder / WEIGHTS))
    network, record = _load_without_text(run)
    assert record.checkpoint
    return pack(record, weights_file(network, record.checkpoint))


def load_for_export(run: Run) -> Writer:
    """A book's model, for the exports that run it elsewhere."""
    kind = run.info().kind
    if not KINDS[kind].runs_elsewhere:
        raise GenlabError(f"This is a {kind} model, which can be saved only as a .genlab file.")
    network, record = load_run(run) if _is_demo(run) else _load_without_text(run)
    return Writer(network, read_vocabulary(record.vocabulary, record.info), record)


def _is_demo(run: Run) -> bool:
    """A demo has read a public book, so it goes out as it is, with the indexes that it has here."""
    return run.folder.resolve().is_relative_to(DEMOS)


def _load_without_text(run: Run) -> tuple[GPT, Record]:
    network, record = load_run(run)
    assert record.checkpoint
    if share_vocabulary := KINDS[record.info.kind].share_vocabulary:
        saved, old_rows = share_vocabulary(record)
        record.vocabulary = msgspec.json.encode(saved)
        _reorder_rows(network, old_rows)
    # A sample begins with the person's prompt, and a model that knows its text by heart recites it.
    points = [replace(point, sample="") for point in record.checkpoint.points]
    record.progress.points = points
    record.checkpoint = replace(
        record.checkpoint, points=points, vocabulary_sha256=digest(record.vocabulary)
    )
    info = replace(record.info, prompt="")
    if terms := info.sweep_terms:
        info = replace(info, sweep_terms=replace(terms, options=replace(terms.options, prompt="")))
    return network, _without_traces(replace(record, info=info, text=None))


def _reorder_rows(network: GPT, old_rows: list[int]) -> None:
    """Move each entry's weights to its new index. A translator's source has no output rows."""
    for name, weight in network.state_dict().items():
        if name in ("token_embedding.weight", "output.weight", "output.bias"):
            weight.copy_(weight[old_rows[: len(weight)]])


def _without_traces(record: Record) -> Record:
    """Leave out what not even the text would show: dropped phrases, and this machine's folders."""
    source = record.info.source
    info = replace(record.info, source=replace(source, reading=replace(source.reading, drop=())))
    progress = replace(record.progress, message="")  # an error may name a file
    return replace(record, info=_with_relative_start(info), progress=progress)


def _with_relative_start(info: RunInfo) -> RunInfo:
    start = _relative(info.start)
    head_start = info.head_start and replace(info.head_start, location=start)
    if terms := info.sweep_terms:
        terms = replace(terms, options=replace(terms.options, start=_relative(terms.options.start)))
    return replace(info, start=start, head_start=head_start, sweep_terms=terms)


def _relative(folder: str) -> str:
    path = PureWindowsPath(folder)  # it knows the separators of every system
    return f"./{path.name}" if path.anchor or folder.startswith(("~", "..")) else folder
