"""One HTML file that runs a model, or a sweep's models, in the browser.

The scripts in web/ follow the Python modules that they name. Tests hold the two to the same
indexes, probabilities and text.
"""

import base64
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from jinja2 import Template
from torch import Tensor

from genlab.book.plan import describe, describe_model
from genlab.common import limits
from genlab.export.sharing import load_for_export
from genlab.export.splitting import stand_ins, tidying
from genlab.runs.run import Run
from genlab.runs.weights import record_of
from genlab.vocab import UNK, Vocabulary, capitals, marks, scripts
from genlab.vocab.split import marker_pattern, token_pattern
from genlab.vocab.subwords import SubwordTokenizer
from genlab.writing import sentences, steering
from genlab.writing.options import WritingOptions
from genlab.writing.sentences import Sentences, marks_of, spellable_contractions
from genlab.writing.steering import (
    TOKENS_PER_WORD,
    Request,
    entries_inside_words,
    make_request,
    most_tokens,
    opening,
)
from genlab.writing.writer import Writer

WEB = Path(__file__).with_name("web")
SCRIPTS = "vocabulary detokenize gpt writer page"
USUAL_WORDS = 60
CONSTANTS = {  # the scripts take these from the Python modules, under the same names
    scripts: "BREAK GAP UNK APOSTROPHES TERMINALS UNSPACED WORD NUMBER WIDE",
    marks: "OPENS CLOSES APART JOINS BY_PAIR MARKER DEFAULT_ROLES CLIPPED STRAIGHT DASHES INVERTED",
    capitals: "SMALL TITLE CAPITALS SENTENCE_START SPEECH_TAG LONGEST_HEADING",
    sentences: "LOOK_BACK",
    steering: "ITALICS PAUSES ASIDE_ENDS PATIENCE REPEAT_WORDS LONGEST_REPEAT",
}


def web_page(runs: Sequence[Run], ask: Callable[[Vocabulary], Request] | None = None) -> str:
    """A page for one run, or with a slider over the sizes of several.

    `ask` gives the prompt, the length and the style with which each model begins. Without it the
    prompt is empty.
    """
    models = _one_of_each_size(runs)
    info = record_of(models[0]).info
    ask = ask or partial(_usual_request, allow_unk=len(models) > 1)
    requests = [ask(model.vocabulary) for model in models]
    template = Template(_read("page.html"), autoescape=True)
    return template.render(
        source=info.source,
        prompt=requests[0].prompt,
        longest_prompt=limits.PROMPT_CHARACTERS,
        temperature=requests[0].sampling.temperature,
        has_unk=any(model.vocabulary.unk is not None for model in models),
        allow_unk=not any(request.sampling.banned for request in requests),
        models=list(map(_model_data, models, requests)),
        constants=_constants(),
        style=_read("page.css"),
        script="\n".join(_read(f"{name}.js") for name in SCRIPTS.split()),
    )


def _constants() -> dict[str, Any]:
    values = {
        name: getattr(module, name) for module in CONSTANTS for name in CONSTANTS[module].split()
    }
    return msgspec.to_builtins(values, order="deterministic")


def _usual_request(vocabulary: Vocabulary, allow_unk: bool) -> Request:
    words = USUAL_WORDS / 3 if vocabulary.options.is_list else USUAL_WORDS
    tokens = round(words * TOKENS_PER_WORD[vocabulary.options.kind])
    options = WritingOptions(tokens=tokens, style="natural", allow_unk=allow_unk)
    return make_request(vocabulary, "", options)


def _one_of_each_size(runs: Sequence[Run]) -> list[Writer]:
    trained = [run for run in runs if run.checkpoint()]
    models: dict[tuple[int, str], Writer] = {}
    for model in map(load_for_export, trained or runs):  # with none trained, the first says why
        models.setdefault((len(model.vocabulary), model.vocabulary.options.kind), model)
    return [models[size] for size in sorted(models)]


def _model_data(model: Writer, request: Request) -> dict[str, Any]:
    return {
        "label": describe(model.vocabulary),
        "facts": describe_model(record_of(model), model.vocabulary),
        "vocabulary": _vocabulary_data(model.vocabulary),
        "writing": _writing_data(model.vocabulary, request),
        "config": asdict(model.network.config),
        "weights": {name: _packed(weight) for name, weight in model.network.state_dict().items()},
    }


def _vocabulary_data(vocabulary: Vocabulary) -> dict[str, Any]:
    entries, tokenizer = vocabulary.entries, vocabulary.tokenizer
    options, prose = vocabulary.options, vocabulary.prose
    character = rf"{marker_pattern([*options.markers, UNK])}|[\s\S]"
    data: dict[str, Any] = {
        "entries": entries,
        "unk": vocabulary.unk,
        "options": asdict(options) | {"is_exact": vocabulary.is_exact},
        "tidying": [*tidying(vocabulary), *stand_ins(vocabulary)],
        "token": character if vocabulary.is_exact else token_pattern(options),
        "prose": asdict(replace(prose, contractions=None, uses={}))
        | {"pairs": prose.pairs, "endings": prose.endings},
    }
    if isinstance(tokenizer, SubwordTokenizer):
        data["merges"] = tokenizer.merges
        data["pieces"] = [tokenizer.bytes_of.get(entry, b"").decode("latin-1") for entry in entries]
    return data


def _writing_data(vocabulary: Vocabulary, request: Request) -> dict[str, Any]:
    contractions = spellable_contractions(vocabulary)
    return {
        "length": request.stopping.tokens,
        "most_tokens": most_tokens(request.stopping, vocabulary),
        "finish": request.stopping.finish,
        "at_marker": request.stopping.at_marker,
        "top_k": request.sampling.top_k,
        "top_p": request.sampling.top_p,
        "repetition_penalty": request.repetition_penalty,
        "opening": opening(vocabulary),
        "first_marks": Sentences(vocabulary).first_marks,
        "marks": marks_of(vocabulary),
        "inside_words": entries_inside_words(vocabulary),
        "contractions": contractions and asdict(contractions),
        "tokens_per_word": TOKENS_PER_WORD[vocabulary.options.kind],
    }


def _packed(weight: Tensor) -> dict[str, str]:
    """Pack a matrix as 16-bit integers with a scale for each row, which is finer than float16."""
    numbers = weight.numpy()
    if numbers.ndim == 1:
        return {"values": _base64(numbers.astype("<f4"))}
    scales = np.abs(numbers).max(axis=1, keepdims=True).clip(min=1e-12) / 32_767
    return {
        "values": _base64((numbers / scales).round().astype("<i2")),
        "scales": _base64(scales.astype("<f4")),
    }


def _base64(numbers: np.ndarray) -> str:
    return base64.b64encode(numbers.tobytes()).decode()


def _read(name: str) -> str:
    return (WEB / name).read_text("utf-8")
