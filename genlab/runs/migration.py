"""Reading the files of older formats. Each file is brought up to date in memory, on its own."""

from typing import Any

from genlab import limits
from genlab.errors import GenlabError
from genlab.runs.records import FORMAT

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


class NewerFormatError(GenlabError):
    pass


def current_info(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of run.json."""
    if _known_format(fields["format"]) == 1:
        recipe = fields["recipe"]
        # Format 1 had one design at every size, "textbook" too. It is ModelConfig's default.
        model = dict(recipe["shape"])
        model["source_vocab_size"] = model.pop("input_only", 0)
        translates = model["source_vocab_size"] > 0
        model["pointer"] = not translates
        config = recipe | {"model": model, "epochs": recipe["passes"]}
        config["token_swaps"] = not translates
        return fields | {"format": FORMAT, "config": config}
    return fields


def current_checkpoint(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of the weights' metadata. `format` stays, since it says how they are named."""
    if "format" not in fields:
        sessions = [session | {"budget": _budget_of(session)} for session in fields["sessions"]]
        return fields | {"format": 1, "sessions": sessions}
    _known_format(fields["format"])
    return fields


def saved_name(name: str, version: int) -> str:
    """The name under which a file of this format holds one of the model's weights."""
    if version == 1:
        for new, old in FORMAT_1_NAMES.items():
            if name.endswith(new):
                return name.removesuffix(new) + old
    return name


def _budget_of(session: dict[str, Any]) -> dict[str, Any]:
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
