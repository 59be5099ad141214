"""One HTML file that runs a model, or a sweep's models, in the browser.

The scripts in web/ follow the Python modules that they name. Tests hold the two to the same
indexes, probabilities and text.
"""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Template
from torch import Tensor

from genlab import limits
from genlab.export.books import BookModel
from genlab.novel.planning import describe
from genlab.novel.prompting import opening
from genlab.novel.steering import entries_inside_words, entries_of_marks
from genlab.novel.stopping import MOST_EXTRA_WORDS, TOKENS_PER_WORD
from genlab.novel.styles import Style, settings_of
from genlab.runs.run import Run
from genlab.vocab import Vocabulary
from genlab.vocab.spelling import SubwordSpeller

WEB = Path(__file__).with_name("web")
SCRIPTS = "scripts tokenising quotes prose vocabulary gpt steering writer page"


def web_page(runs: Sequence[Run], prompt: str | None = None) -> str:
    """Several runs get a slider over their sizes. Of those with one size, the first is taken."""
    models = _one_of_each_size(runs)
    info = models[0].record.info
    template = Template(_read("page.html"), autoescape=True)
    return template.render(
        source=info.source,
        prompt=info.prompt if prompt is None else prompt,
        longest_prompt=limits.PROMPT_CHARACTERS,
        temperature=_style(models[0].vocabulary).temperature,
        has_unk=any(model.vocabulary.unk is not None for model in models),
        models=[_model_data(model) for model in models],
        style=_read("page.css"),
        script="\n".join(_read(f"{name}.js") for name in SCRIPTS.split()),
    )


def _one_of_each_size(runs: Sequence[Run]) -> list[BookModel]:
    trained = [run for run in runs if run.checkpoint()]
    models: dict[tuple[int, str], BookModel] = {}
    for model in map(BookModel, trained or runs):  # with none trained, the first says why
        models.setdefault((len(model.vocabulary), model.vocabulary.options.kind), model)
    return [models[size] for size in sorted(models)]


def _model_data(model: BookModel) -> dict[str, Any]:
    return {
        "label": describe(model.vocabulary),
        "facts": model.facts(),
        "vocabulary": _vocabulary_data(model.vocabulary),
        "writing": _writing_data(model.vocabulary),
        "config": asdict(model.network.config),
        "weights": {name: _packed(weight) for name, weight in model.network.state_dict().items()},
    }


def _vocabulary_data(vocabulary: Vocabulary) -> dict[str, Any]:
    entries, speller = vocabulary.entries, vocabulary.speller
    data: dict[str, Any] = {
        "entries": entries,
        "options": asdict(vocabulary.options),
        "prose": asdict(vocabulary.prose),
    }
    if isinstance(speller, SubwordSpeller):
        data["merges"] = speller.merges
        data["pieces"] = [speller.bytes_of.get(entry, b"").decode("latin-1") for entry in entries]
    return data


def _writing_data(vocabulary: Vocabulary) -> dict[str, Any]:
    tokens_per_word = TOKENS_PER_WORD[vocabulary.options.kind]
    return _style(vocabulary)._asdict() | {
        "opening": opening(vocabulary),
        "opening_quote": vocabulary.sentences.speech[0],
        "pairs": list(vocabulary.sentences.closer_of.items()),
        "marks": entries_of_marks(vocabulary),
        "inside_words": entries_inside_words(vocabulary),
        "tokens_per_word": tokens_per_word,
        "most_extra_tokens": int(MOST_EXTRA_WORDS * tokens_per_word),
    }


def _style(vocabulary: Vocabulary) -> Style:
    return settings_of("natural", is_list=vocabulary.options.is_list)


def _packed(weight: Tensor) -> dict[str, str]:
    """A matrix as 16-bit integers times a scale for each row: finer than float16, and as small."""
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
