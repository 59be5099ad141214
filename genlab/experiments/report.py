"""A comparison as a person sees it, on the Compare page and in the report that they hand in."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Template

from genlab.book.head_start import has_earlier_base
from genlab.book.plan import describe
from genlab.common.options import as_keywords
from genlab.experiments import verdict
from genlab.experiments.compare import COLUMNS, ComparedModel, Comparison, learning_curves, table
from genlab.experiments.repeating import Commands, command_line, repeat_runs, repeat_sweep
from genlab.experiments.variables import describe_start
from genlab.model.sampling import Guess
from genlab.vocab import Vocabulary
from genlab.writing.options import PLAIN, WritingOptions
from genlab.writing.steering import Request, make_request
from genlab.writing.writer import Writer, draw_tokens

TOKENS = {"word": 26, "subword": 36, "char": 120}  # about as much text from each
USUAL_WRITING = WritingOptions(seed=1, temperature=PLAIN.temperature, allow_unk=True)
ONE_SAMPLE = "One sample can flatter a loser, since each token is drawn by chance."
HOLDS_WORDS = "holds words of the vocabulary, names included"  # said beside every export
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
    options: WritingOptions = USUAL_WRITING

    def options_for(self, vocabulary: Vocabulary) -> WritingOptions:
        return replace(self.options, tokens=TOKENS[vocabulary.options.kind], finish=True)

    def for_model(self, vocabulary: Vocabulary) -> Request:
        return make_request(vocabulary, self.prompt, self.options_for(vocabulary))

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


def rows_of(comparison: Comparison, request: SharedRequest) -> dict[str, Row]:
    """The texts to write, by their labels."""
    if not comparison.temperatures:
        return {model.label: Row(model, request) for model in comparison.models}
    return {
        f"temperature {each:g}": Row(
            comparison.models[0],
            replace(request, options=replace(request.options, temperature=each)),
        )
        for each in comparison.temperatures
    }


def csv_rows(comparison: Comparison, outputs: Mapping[str, Output]) -> list[dict[str, Any]]:
    """The figures of each model, or else each temperature with what the model wrote at it."""
    rows = table(comparison.models)
    if not comparison.temperatures:
        return rows
    del rows[0]["variety"]  # it was measured at one temperature
    return [
        {"temperature": temperature, "text": "".join(output.spans), **rows[0]}
        for temperature, output in zip(comparison.temperatures, outputs.values(), strict=True)
    ]


def html_report(
    comparison: Comparison,
    request: SharedRequest,
    outputs: Mapping[str, Output],
    author: str = "",
    conclusion: str = "",
) -> str:
    """One HTML page that needs no network and no script. `outputs` are the texts of its rows."""
    models = comparison.models
    rows, settings = table(models), [_settings(model) for model in models]
    template = Template(Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True)
    return template.render(
        comparison=comparison,
        author=author,
        conclusion=conclusion,
        date=time.strftime("%Y-%m-%d"),
        books=list(dict.fromkeys(model.info.source.name for model in models)),
        credits=list(dict.fromkeys(model.info.source.credit for model in models)),
        request=request,
        outputs=outputs,
        one_sample=ONE_SAMPLE,
        bits_mean=verdict.BITS_MEAN,
        why_not_perplexity=verdict.WHY_NOT_PERPLEXITY,
        verdict=verdict.judge(comparison),
        caveats=verdict.caveats(comparison),
        terms=comparison.sweep and verdict.describe_terms(comparison.sweep),
        columns=[column for column in COLUMNS if column[0] != "tokens_per_second"],
        rows=rows,
        curves=_curves_chart(models),
        settings=settings,
        differing=[name for name in settings[0] if len({each[name] for each in settings}) > 1],
        commands=_commands(comparison, request),
    )


def _commands(comparison: Comparison, request: SharedRequest) -> Commands:
    if comparison.sweep:
        return repeat_sweep(comparison.sweep)
    if not comparison.temperatures:
        return repeat_runs(comparison.members)
    lines = []
    for model, asked in rows_of(comparison, request).values():
        flags = {"prompt": asked.prompt} | as_keywords(asked.options_for(model.vocabulary))
        lines.append(command_line(["generate", model.run.folder.name], flags))
    return Commands(lines, "Run each beside the model's folder. It writes the same text.")


def _settings(model: ComparedModel) -> dict[str, str]:
    """Every setting of a model, by its name in the report."""
    info, options = model.info, model.vocabulary.options
    config, design = info.config, info.config.model
    checkpoints = filter(None, (member.record.checkpoint for member in model.members))
    sessions = [session for checkpoint in checkpoints for session in checkpoint.sessions]
    splitting = {
        "a list": options.is_list,
        "lines kept": options.keep_lines and not options.is_list,
        "paragraphs kept": options.keep_paragraphs,
        "hyphens kept": options.hyphens == "keep",
        "hyphens dropped": options.hyphens == "drop",
        f"markers {' '.join(options.markers)}": bool(options.markers),
    }
    dropout = f"dropout {design.dropout:g}"
    if config.growing_dropout:
        dropout = "dropout that grows with each epoch"
        if config.parameters_per_token:
            dropout += f", as for {config.parameters_per_token:.2f} parameters a token"
    return {
        "Book": f"{info.source.name} (the text's SHA-256 begins {info.source.sha256[:12]})",
        "Held out": "a tenth of the items" if options.is_list else "the last tenth of each file",
        "Trained on": f"{100 * config.share:g}% of the rest, from its start",
        "Vocabulary": describe(model.vocabulary),
        "Entries": (
            f"counted on {'the whole text' if options.vocab_from == 'all' else 'the training part'}"
            f", minimum count {options.min_count}, in {options.order} order"
        ),
        "Capitals": "kept" if options.keep_case else "lowercase",
        "Splitting": ", ".join(name for name, chosen in splitting.items() if chosen) or "as usual",
        "Start": describe_start(info.start) + " from an earlier base" * has_earlier_base(info),
        "Positions": design.positions,
        "Activation": design.activation.replace("_", " "),
        "Pointer": "on" if design.pointer else "off",
        "Layers": str(design.layers),
        "Heads": str(design.heads),
        "Width": str(design.width),
        "Context": f"{design.context:,} tokens",
        "Steps": f"{model.mean('steps'):,.0f}",
        "Batch": f"{config.batch_tokens:,} tokens",
        "Optimiser": "Muon and AdamW" if config.optimiser == "muon" else "AdamW",
        "Learning rate": f"{config.learning_rate:g}",
        "Regularisation": dropout + (", and token swaps" if config.token_swaps else ""),
        "Weight decay": f"{config.weight_decay:g}" if config.weight_decay else "grows with epochs",
        "Random seeds": ", ".join(str(each.record.info.config.seed) for each in model.members),
        "Device": ", ".join(sorted({session.device.upper() for session in sessions})),
        "Threads": ", ".join(sorted({str(session.threads) for session in sessions})),
    }


# The report's chart is SVG. Positions here are fractions of an axis, which the template scales.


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
