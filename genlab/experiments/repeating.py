"""How runs can be repeated: the options that ask for them, as keywords or as a command.

These go into reports and notebooks, which people hand on. So they name files and folders without
their paths, and put a placeholder for each phrase that was dropped from the book.
"""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from genlab.book.head_start import has_earlier_base
from genlab.common.options import as_keywords
from genlab.experiments.compare import Member, Sweep
from genlab.experiments.values import type_values
from genlab.runs.schema import BASE, FORMAT, SCRATCH, RunInfo, digest
from genlab.training.config import training_keywords

TEXT_FILE = "book.txt"  # what a command calls a text that came from no file
PHRASE = "PHRASE_"  # with a number, it stands for a dropped phrase


class Commands(NamedTuple):
    lines: list[str]
    note: str  # what they need, and how near their result will be


def book_keywords(member: Member, *, from_files: bool) -> dict[str, Any]:
    """The options that give a run's vocabulary, from the book's files or from the run's text."""
    reading, options = member.record.info.source.reading, member.vocabulary.options
    keywords: dict[str, Any] = {"no_clean": True} if reading.no_clean else {}
    if from_files:  # the run's text is UTF-8, and has its columns chosen and its phrases dropped
        encoding = next(filter(None, reading.file_encodings), reading.encoding)
        keywords = as_keywords(replace(reading, encoding=encoding))
    if phrases := keywords.get("drop"):
        keywords["drop"] = tuple(f"{PHRASE}{number + 1}" for number in range(len(phrases)))
    # The kind is always named, since a list has another by default.
    return keywords | {"kind": options.kind} | as_keywords(options)


def start_name(info: RunInfo) -> str:
    """A run's start: scratch, base, or the name of another run's folder."""
    if not info.head_start or info.start == BASE:
        return info.start
    return _as_path(PureWindowsPath(info.start).name or "start")  # it knows both separators


def command_line(words: Sequence[object], flags: dict[str, Any]) -> str:
    """A genlab command, quoted for a POSIX shell. A flag that is None or False is left out."""
    parts = ["genlab", *map(str, words)]
    for name, given in flags.items():
        flag = f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, tuple) else [given]:
            if value is True:
                parts.append(flag)
            elif str(value).startswith("-"):  # or it would be taken for another flag
                parts.append(f"{flag}={value}")
            elif value is not None and value is not False:
                parts += [flag, str(value)]
    return shlex.join(parts)


def repeat_runs(members: Sequence[Member]) -> Commands:
    """The commands for runs that were not trained as one sweep."""
    lines = [
        command_line(["repeat", _as_path(each.run.folder.name)], {"out": _new_folder(each)})
        for each in members
    ]
    note = "Run each beside that run's folder. A run without its text also needs the book's file."
    return Commands(lines, note)


def repeat_sweep(sweep: Sweep) -> Commands:
    """The command that trains a sweep again."""
    terms, first = sweep.terms, sweep.members[0]
    info, infos = first.record.info, [member.record.info for member in sweep.members]
    starts = {each.start: start_name(each) for each in infos}
    values = [
        starts.get(value, value) if isinstance(value, str) else value for value in sweep.by_value
    ]
    flags = {
        "vary": f"{terms.varied}={type_values(values, ',')}",
        **book_keywords(first, from_files=bool(terms.files)),
        **training_keywords(replace(terms.options, start=start_name(info)), terms.budget),
        "vocab_from": None,  # a sweep always counts the training part
        sweep.variable.keyword: None,
        "repeats": terms.seeds,
    }
    if set(sweep.by_value) != set(terms.values):  # planned anew, they could get other terms
        flags |= {"batch": terms.batch_tokens, "regularisation": terms.parameters_per_token}
    files = map(_as_path, terms.files or [TEXT_FILE])
    line = command_line(["sweep", *files], flags | {"out": _new_folder(first)})

    notes = ["Run it in a folder that holds the book."]
    if not terms.files:
        notes = [f"First save the plain text of {info.source.name} as {TEXT_FILE}."]
    if set(starts) - {SCRATCH, BASE}:
        notes.append("Give the full path of each run that the models started from.")
    if "drop" in flags:
        notes.append(f"Replace each {PHRASE}N with a phrase that was dropped from the book.")
    if obstacle := _obstacle(sweep):
        notes.append(f"Its scores will be similar, and not the same: {obstacle}.")
    else:
        notes.append("On the same machine's CPU, with as many threads, it gives the same scores.")
    return Commands([line], " ".join(notes))


def _as_path(name: str) -> str:
    """A file's or folder's name that a command cannot take for a flag or for a named start."""
    return f"./{name}" if name.startswith("-") or name in (SCRATCH, BASE) else name


def _new_folder(member: Member) -> str:
    """A name for --out that no other run's report has."""
    return f"repeated-{digest(repr(member.record.info.created).encode())[:6]}"


def _obstacle(sweep: Sweep) -> str | None:
    """Why the command will not give exactly these scores, if it will not."""
    terms, records = sweep.terms, [member.record for member in sweep.members]
    source, checkpoints = records[0].info.source, [r.checkpoint for r in records if r.checkpoint]
    obstacles = {
        "these models were trained by the clock": terms.budget.is_timed,
        "these models started from an earlier base": any(has_earlier_base(r.info) for r in records),
        "a model was trained further after the sweep": any(c.sessions[1:] for c in checkpoints),
        "some seeds of the sweep are missing": len(records) != terms.seeds * len(sweep.by_value),
        "an earlier genlab trained these models": any(c.format < FORMAT for c in checkpoints),
        "these models read several files, and held out the end of each": (
            len(source.starts) > 1 and not terms.files
        ),
        "the files were read in different encodings, and a command takes only one": (
            len(set(filter(None, source.reading.file_encodings))) > 1
        ),
    }
    return next((obstacle for obstacle, holds in obstacles.items() if holds), None)
