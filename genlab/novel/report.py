"""A comparison as a person sees it, on the Compare page and in the report that they hand in."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Template

from genlab.model.sampling import Guess
from genlab.novel import verdict
from genlab.novel.compare import COLUMNS, ComparedModel, learning_curves, table, varied_among
from genlab.novel.generate import Writer, draw_tokens
from genlab.novel.options import PLAIN
from genlab.novel.repeating import Commands, command_line, repeat_runs, repeat_sweep, settings_of
from genlab.novel.steering import Request, make_request
from genlab.novel.variables import TEMPERATURE, VARIABLES, Variable
from genlab.novel.writing_options import WritingOptions
from genlab.runs.run import Run, terms_of
from genlab.runs.schema import Varied
from genlab.vocab import Vocabulary

TOKENS = {"word": 26, "subword": 36, "char": 120}  # about as much text from each
ONE_SAMPLE = "One sample can flatter a loser, since each token is drawn by chance."
ONE_MODEL = (
    "There is no winner: one model wrote every row, and temperature changes only how its guesses "
    "are drawn."
)
# These colours stay apart for colour-blind readers, and the dashes do on a grey printout.
COLOURS = ("#2b8f9b", "#d9730d", "#7b6fd6", "#c9457f", "#6b9a1f", "#8a8f98")
DASHES = ("1 0", "7 3", "2 3", "10 3 2 3", "4 4")


class Output(NamedTuple):
    spans: list[str]  # one for each token
    prompt_length: int = 0
    drawn: Sequence[int] = ()  # the indexes after the prompt's
    guesses: Sequence[list[Guess]] = ()  # what each of those was drawn from


@dataclass(frozen=True, kw_only=True)
class SharedRequest:
    """What every model is asked to write."""

    prompt: str = ""
    seed: int = 1
    temperature: float = PLAIN.temperature
    allow_unk: bool = True

    def for_model(self, vocabulary: Vocabulary) -> Request:
        options = WritingOptions(
            tokens=TOKENS[vocabulary.options.kind],
            temperature=self.temperature,
            seed=self.seed,
            allow_unk=self.allow_unk,
            finish=True,
        )
        return make_request(vocabulary, self.prompt, options)

    def write(self, writer: Writer) -> Output:
        asked = self.for_model(writer.vocabulary)
        tokens = list(draw_tokens(writer, asked, asked.stopping))
        drawn = [token.id for token in tokens]
        spans = writer.vocabulary.render(asked.prompt_ids + drawn)
        return Output(spans, len(asked.prompt_ids), drawn, [token.guesses() for token in tokens])


class Row(NamedTuple):
    """One text of a comparison: who writes it, and how."""

    model: ComparedModel
    request: SharedRequest


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A sweep's models, or any saved ones, or one model at several temperatures."""

    models: Sequence[ComparedModel]
    unscored: int = 0  # runs that belong to it too
    sweep: Sequence[Run] = ()  # all of its runs, oldest first, if it is a sweep
    temperatures: Sequence[float] = ()

    @property
    def varied(self) -> Varied | None:
        if self.temperatures:
            return None
        return terms_of(self.sweep).varied if self.sweep else varied_among(self.models)

    @property
    def variable(self) -> Variable | None:
        if self.temperatures:
            return TEMPERATURE
        return VARIABLES[self.varied] if self.varied else None

    @property
    def question(self) -> str:
        return self.variable.question if self.variable else "Which model writes best?"

    @property
    def terms(self) -> str:
        return verdict.describe_terms(self.sweep) if self.sweep else ""

    @property
    def verdict(self) -> str:
        return ONE_MODEL if self.temperatures else verdict.verdict(self.models, self.unscored)

    @property
    def can_be_ranked(self) -> bool:
        return not self.temperatures and not verdict.why_incomparable(self.models)

    @property
    def unk_differs(self) -> bool:
        """Whether UNK costs the models differently, so that their perplexities mislead."""
        return len({round(model.mean("unk_rate"), 4) for model in self.models}) > 1

    def rows(self, request: SharedRequest) -> dict[str, Row]:
        """The texts to write, by their labels."""
        if not self.temperatures:
            return {model.label: Row(model, request) for model in self.models}
        return {
            f"temperature {each:g}": Row(self.models[0], replace(request, temperature=each))
            for each in self.temperatures
        }


@dataclass(frozen=True, kw_only=True)
class Author:
    name: str = ""
    conclusion: str = ""


def html_report(
    comparison: Comparison,
    request: SharedRequest,
    outputs: Mapping[str, Output],
    author: Author,
    paths: Sequence[str] = (),
) -> str:
    """The comparison as one HTML page that needs no network and no script.

    `outputs` are the texts of its rows. `paths` are the book's files, if they are known in full.
    """
    models = comparison.models
    rows = table(models)
    settings = [settings_of(model) for model in models]
    differing = [name for name in settings[0] if len({each[name] for each in settings}) > 1]
    template = Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    return template.render(
        comparison=comparison,
        author=author,
        date=time.strftime("%Y-%m-%d"),
        books=list(dict.fromkeys(model.info.source.name for model in models)),
        credits=list(dict.fromkeys(model.info.source.credit for model in models)),
        request=request,
        outputs=outputs,
        one_sample=ONE_SAMPLE,
        bits_mean=verdict.BITS_MEAN,
        why_not_perplexity=verdict.WHY_NOT_PERPLEXITY,
        explanation=verdict.explanation(models, comparison.unscored),
        caveats=verdict.caveats(models),
        columns=[column for column in COLUMNS if column[0] != "tokens_per_second"],
        rows=rows,
        curves=_curves_chart(models),
        scores=_scores_chart(rows),
        settings=settings,
        differing=differing,
        commands=_commands(comparison, request, paths),
    )


def _commands(comparison: Comparison, request: SharedRequest, paths: Sequence[str]) -> Commands:
    if comparison.sweep:
        return repeat_sweep(comparison.sweep, paths)
    if not comparison.temperatures:
        return repeat_runs(comparison.models)
    lines = []
    for model, asked in comparison.rows(request).values():
        flags = vars(asked) | {"tokens": TOKENS[model.vocabulary.options.kind], "finish": True}
        lines.append(command_line(["generate", model.runs[0].folder.name], flags))
    return Commands(lines, "Run each beside the model's folder. It writes the same text.")


# The report's charts are SVG. Positions here are fractions of an axis, which the template scales.


class Axis(NamedTuple):
    lowest: float
    highest: float
    step: float

    def place(self, value: float) -> float:
        return (value - self.lowest) / (self.highest - self.lowest)

    def ticks(self) -> list[tuple[float, str]]:
        steps = round((self.highest - self.lowest) / self.step)
        values = [self.lowest + number * self.step for number in range(steps + 1)]
        return [(self.place(value), f"{round(value, 6):,.10g}") for value in values]


def _axis(values: Sequence[float]) -> Axis:
    """An axis around these values, with about five round ticks."""
    span = max(max(values) - min(values), 0.001)
    power = 10 ** math.floor(math.log10(span / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / 5)
    lowest = step * math.floor(min(values) / step)
    highest = step * math.ceil(max(values) / step - 0.05)  # 2.004 epochs need no further tick
    return Axis(lowest, max(highest, lowest + step), step)


def _curves_chart(models: Sequence[ComparedModel]) -> dict[str, Any] | None:
    title, points = learning_curves(models)
    if not points:  # the runs have lost their progress.json
        return None
    across = _axis([point["across"] for point in points])
    up = _axis([point["bits_per_char"] for point in points])
    lines = [
        {
            "label": model.label,
            "colour": COLOURS[number % len(COLOURS)],
            "dashes": DASHES[number % len(DASHES)],
            "points": [
                (across.place(point["across"]), up.place(point["bits_per_char"]))
                for point in points
                if point["model"] == model.label
            ],
        }
        for number, model in enumerate(models)
    ]
    return {"title": title, "across": across.ticks(), "up": up.ticks(), "lines": lines}


def _scores_chart(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Each value's score, with its range over the seeds. The values are evenly spaced."""
    keys = ("bits_per_char", "lowest_bits_per_char", "highest_bits_per_char")
    up = _axis([row[key] for row in rows for key in keys])
    places = [(number + 0.5) / len(rows) for number in range(len(rows))]
    return {
        "across": [(place, row["model"]) for place, row in zip(places, rows, strict=True)],
        "up": up.ticks(),
        "points": [
            (place, *[up.place(row[key]) for key in keys])
            for place, row in zip(places, rows, strict=True)
        ],
    }
