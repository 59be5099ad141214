"""Upgrading what older versions of genlab stored. No other module knows an older format.

Each file is upgraded in memory as it is read, so an upgrade cannot be interrupted and needs no
room on the disk. A file takes today's format on disk when something else next changes it.
docs/run-format.md lists the formats.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError, safe_open

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.files import read_file, read_json
from genlab.corpus.decode import is_utf8
from genlab.runs.schema import BASE, FORMAT, Checkpoint, Point, digest

Fields = dict[str, Any]  # a file's JSON
# What reading a file raises if its contents are not what genlab writes.
DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    SafetensorError,
)

# The parts of weights' names that differ in format 1: today's, and that format's.
FORMAT_1_NAMES = {
    "token_embedding.weight": "embeddings",
    "attention.query_key_value.weight": "query_key_value",
    "attention.output.weight": "attention_out",
    "feed_forward.token_shift.mix": "look_back",
    "feed_forward.expand.weight": "expand",
    "feed_forward.output.weight": "contract",
    "output.gain": "gain",
    "output.bias": "bias",
    "pointer.query_key_sentinel.weight": "pointer",
    "pointer.query_key_sentinel.bias": "pointer_bias",
}
# The facts that each table of rules looked at, until tables named their own.
FORMAT_3_SPACING_LEVELS = (
    "mark",
    "mark class_after",
    "mark class_before",
    "mark class_before class_after",
    "mark class_before after",
    "mark before class_after",
)
FORMAT_3_CASE_LEVELS = (
    "place usual",
    "before place usual",
    "place word",
    "before place word",
    "place word after",
)
# Until format 4, a run kept one earlier model. A revert that was cut short left it in the second.
REPLACED_WEIGHTS = ("previous.safetensors", "swapping.safetensors")
# Format 1's weights have no checksum. Runs that started from them know them by a hash of this text.
FORMAT_1_CHECKPOINT = (
    "Checkpoint(format=1, sha256='', vocabulary_sha256={0.vocabulary_sha256!r}, "
    "sessions=[{1}], scores={0.scores!r})"
)
FORMAT_1_SESSION = (
    "Session(budget=Budget(seconds={0.budget.seconds!r}, steps=None, epochs=None, "
    "device={0.device!r}, end_early=True, learning_rate=None, schedule=None), "
    "device={0.device!r}, threads={0.threads}, tokens={0.tokens}, seconds={0.seconds!r}, "
    "schedule={0.schedule!r}, ending={0.ending!r})"
)


class NewerFormatError(GenlabError):
    pass


# Runs


def upgrade_info(fields: Fields, folder: Path) -> Fields:
    """The fields of the run.json in `folder`."""
    version = _known_format(fields["format"])
    if version < 2:
        fields = fields | {"config": _config_of(fields["recipe"])}
    if column := fields["source"].get("reading", {}).get("column"):  # formats 1 to 3 read one
        reading = fields["source"]["reading"] | {"columns": [column]}
        fields = fields | {"source": fields["source"] | {"reading": reading}}
    if version < 3 and fields.get("head_start"):
        location = _find_start(fields["start"], folder)
        fields = fields | {"head_start": fields["head_start"] | {"location": location}}
    if "from_base" in (start := fields.get("head_start") or {}):  # formats 2 and 3 had one base
        language = "en" if start["from_base"] else None
        fields = fields | {"head_start": start | {"base_language": language}}
    if version < 3 and fields.get("sweep") and not fields.get("sweep_terms"):
        fields = fields | {"sweep_terms": _sweep_terms(fields, folder)}
    if version < 4 and (terms := fields.get("sweep_terms")):
        options = terms["options"] | terms["options"].get("changes", {})
        fields = fields | {"sweep_terms": terms | {"options": options}}
    return fields | {"format": FORMAT}


def _config_of(recipe: Fields) -> Fields:
    """Format 1 had one design at every size, "textbook" too. It is ModelConfig's default."""
    model = dict(recipe["shape"])
    model["source_vocab_size"] = model.pop("input_only", 0)
    translates = model["source_vocab_size"] > 0
    model["pointer"] = not translates
    return recipe | {"model": model, "epochs": recipe["passes"], "token_swaps": not translates}


def _find_start(start: str, folder: Path) -> str:
    """Format 2 kept a start's path as it was typed, usually in a folder above the run."""
    if start == BASE:
        return BASE
    for place in (*folder.absolute().parents, Path.cwd()):
        if os.path.isfile(place / start / "run.json"):  # noqa: PTH113 (never raises)
            return str(place / start)
    return start


def _sweep_terms(fields: Fields, folder: Path) -> Fields:
    """Format 1 kept no terms, and only each run's latest budget. The oldest run's is the sweep's.

    A run that was continued has a later budget, so those that were not continued come first.
    """
    members = sorted(_sweep_members(fields["sweep"], folder), key=lambda member: member[:2])
    seeds = {seed for _, _, seed, _ in members} or {fields["config"]["seed"]}
    config = fields["config"]
    return {
        "options": {"learning_rate": config["learning_rate"], "seed": min(seeds)},
        "budget": members[0][3] if members else {},
        "seeds": len(seeds),
        "batch_tokens": config["batch_tokens"],
    }


def _sweep_members(label: str, folder: Path) -> Iterator[tuple[bool, float, int, Fields]]:
    """For each run of a sweep: whether it was continued, its time, its seed and its budget."""
    for path in folder.absolute().parent.glob("*/run.json"):
        with suppress(OSError, *DAMAGE):
            info = read_json(path)
            if info["sweep"] != label:
                continue
            budget, sessions = read_json(path.with_name("progress.json"))["budget"], []
            if (weights := path.with_name("model.safetensors")).exists():
                with safe_open(weights, "numpy") as file:
                    sessions = read_checkpoint(
                        file.metadata()["checkpoint"], weights.parent
                    ).sessions
            if len(sessions) > 1:
                budget = msgspec.to_builtins(sessions[0].budget)
            seed = (info.get("config") or info["recipe"])["seed"]
            yield len(sessions) > 1, info["created"], seed, budget


def upgrade_vocabulary(fields: Fields) -> Fields:
    """Until format 4, ties went by first appearance, and decoding had other tables."""
    prose = fields["prose"]
    if "spacing" not in prose:
        return fields
    uses = {mark: [opens, closes, 0] for mark, (opens, closes) in prose["quotes"].items()}
    for mark in "'’":  # an apostrophe inside a word was counted as closing
        uses[mark][2] = max(uses[mark][1] - uses["'" if mark == "'" else "‘"][0], 0)
    new = {
        "roles": list(_roles_of(prose)),
        "spaces": [(["left", "right"], {"word\twide": " "})] if prose.get("gaps") else [],
        "capitals": list(map(_table_of, FORMAT_3_CASE_LEVELS, prose["capitals"])),
        "uses": uses,
        "casing": "turkish" if prose.get("casing") == "turkish" else "latin",
    }
    return fields | {"options": {"ties": "first"} | fields["options"], "prose": prose | new}


def _table_of(level: str, answers: Fields) -> tuple[list[str], Fields]:
    """Format 3 joined a rule's facts with "|". The rules about that mark itself are left out."""
    names = level.split()
    kept = [context for context in answers if context.count("|") == len(names) - 1]
    return names, {context.replace("|", "\t"): answers[context] for context in kept}


def _roles_of(prose: Fields) -> Iterator[tuple[list[str], Fields]]:
    """The old rules for the spaces around marks, as rules for their roles."""
    for level, old in zip(FORMAT_3_SPACING_LEVELS, prose["spacing"], strict=False):
        unpaired = {
            context.replace("|None", ""): old[context] for context in old if "|None" in context
        }
        names, roles = _table_of(level, unpaired)
        # Of two marks side by side, the second used to decide, so the first must allow a space.
        yield names, {context: role.rstrip(" ") + " " for context, role in roles.items()}
        for kind in ("word", "number"):
            yield (
                [*names, "class_after"],
                {f"{context}\t{kind}": roles[context] for context in roles},
            )
    yield ["mark", "shape"], {f"{mark}\tx": "x" for mark in ".,:’"}  # as in 10:30
    joined = ("\t".join(re.split("([.@:])", words)) for words in prose.get("joined", ()))
    yield ["before", "mark", "after"], dict.fromkeys(joined, "x")  # as in a.m
    # `pairing` counted how often a straight quote opened, closed and joined beside each neighbour.
    sure = {
        clue.replace("|>", "|").replace("|", "|?|", 1): role
        for clue, times in prose["pairing"].items()
        for role, number in zip((" x", "x ", "x"), times, strict=True)
        if number >= 8 + 30 * (sum(times) - number)
        and (role != "x" or not prose.get("contractions"))
    }
    yield _table_of("mark shape class_before class_after", sure)
    yield _table_of("mark shape after", sure)


def read_checkpoint(metadata: str, folder: Path) -> Checkpoint:
    """The checkpoint of a run's weights. Its `format` stays, as that says how they are stored."""
    fields = json.loads(metadata)
    if "format" not in fields:
        fields = _format_1_checkpoint(fields)
    _known_format(fields["format"])
    if "points" not in fields:
        steps = sum(len(session["schedule"]) for session in fields["sessions"])
        fields["points"] = _curve_up_to(steps, folder)
    return msgspec.convert(fields, Checkpoint)


def _format_1_checkpoint(fields: Fields) -> Fields:
    sessions = [session | {"budget": _budget_of(session)} for session in fields["sessions"]]
    fields = fields | {"format": 1, "sessions": sessions}
    checkpoint = msgspec.convert(fields, Checkpoint)
    listed = ", ".join(map(FORMAT_1_SESSION.format, checkpoint.sessions))
    return fields | {"sha256": digest(FORMAT_1_CHECKPOINT.format(checkpoint, listed).encode())}


def _curve_up_to(steps: int, folder: Path) -> list[Point]:
    """Until format 4, progress.json held one curve for both of a run's models."""
    with suppress(OSError, *DAMAGE):
        progress = read_progress(folder)
        points = [*progress.get("undone_points", []), *progress["points"]]
        by_step = {point["step"]: point for point in points if point["step"] <= steps}
        return msgspec.convert([by_step[step] for step in sorted(by_step)], list[Point])
    return []


def read_progress(folder: Path) -> Fields:
    """The fields of a run's progress.json. The points of formats 1 and 2 are given epochs."""
    fields = read_json(folder / "progress.json")
    points = [*fields.get("points", []), *fields.get("undone_points", [])]
    if uncounted := [point for point in points if point.get("epochs") is None]:
        steps = _steps_in_an_epoch(folder) or max(point["step"] for point in points) or 1
        for point in uncounted:
            point["epochs"] = point["step"] / steps
    return fields


def _steps_in_an_epoch(folder: Path) -> float:
    """An estimate from the vocabulary's counts or from music's text, or 0 without either."""
    info, vocabulary = read_json(folder / "run.json"), read_json(folder / "vocabulary.json")
    if info["kind"] == "translation":
        tokens = sum(vocabulary["source"]["counts"] + vocabulary["target"]["counts"])
    elif info["kind"] == "novel":
        counted_part = 0.9 if vocabulary["options"].get("vocab_from") == "train" else 1
        tokens = 0.9 * sum(vocabulary["counts"]) / counted_part
    else:
        text = folder / "text.txt"
        tokens = 0.9 * len(read_file(text).split()) if text.exists() else 0
    return tokens / (info.get("config") or info["recipe"])["batch_tokens"]


def has_checksum(checkpoint: Checkpoint) -> bool:
    return checkpoint.format > 1


def saved_name(name: str, checkpoint: Checkpoint) -> str:
    """The name under which a checkpoint's file holds one of the model's weights."""
    if checkpoint.format == 1:
        for new, old in FORMAT_1_NAMES.items():
            if name.endswith(new):
                return name.removesuffix(new) + old
    return name


def _budget_of(session: Fields) -> Fields:
    """Format 1 kept only the latest budget. The time that a session took stands for its own."""
    seconds = min(max(round(session.get("seconds", 0)), 1), limits.TRAINING_SECONDS)
    return {"seconds": seconds, "device": session["device"]}


def _known_format(version: object) -> int:
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"there is no format {version}")
    if version > FORMAT:
        raise NewerFormatError(
            f"This run has a newer format ({version}) than this genlab reads ({FORMAT}). "
            "Update genlab to open it."
        )
    return version


# Workspaces


def upgrade_choices(choices: Fields, inputs: Path) -> Fields:
    """The contents of the choices.json in a workspace's folder of `inputs`."""
    choices = dict(choices)
    # Format 1 kept the vocabulary's options together, with one size for any kind.
    if isinstance(options := choices.pop("options", None), dict):
        options = options | {f"size.{options.get('kind')}": options.get("size")}
        choices |= {f"vocabulary.{name}": value for name, value in options.items()}
    # Format 2 had one encoding for all of a book's files.
    if encoding := choices.pop("vocabulary.encoding", None):
        with suppress(OSError, ValueError, LookupError, TypeError):
            files = msgspec.msgpack.decode(read_file(inputs / "book.msgpack"))["files"]
            for name, data in files:
                if len(files) == 1 or not is_utf8(data):
                    file_id = digest(f"{name}/{digest(data)}".encode())[:16]
                    choices[f"vocabulary.encoding.{file_id}"] = encoding
    if column := choices.pop("vocabulary.column", None):  # formats 1 to 3 read one column
        choices["vocabulary.columns"] = [column]
    # Format 3 selected a run for each use, and listed the runs to select once they had finished.
    selected = []
    for use in ("run.awaited", "run.chosen.", "run.managed", "run.watched."):
        for name in [name for name in choices if name.startswith(use)]:
            value = choices.pop(name)
            selected += list(value) if isinstance(value, dict) else [value]
    if selected:
        choices["run.selected"] = selected
    return choices


def upgrade_ticket(data: bytes) -> Fields:
    """A waiting job's file. Format 1 wrote only the run's path, and kept the budget in the run."""
    if data.startswith(b"{"):
        return json.loads(data)
    folder = os.fsdecode(data)
    return {"folder": folder, "budget": read_json(Path(folder, "progress.json"))["budget"]}
