"""A comparison as one HTML page that needs no network and no script."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Template

from genlab.novel.comparison import ComparedModel, table
from genlab.novel.verdict import caveats, verdict

WHY_NOT_PERPLEXITY = (
    "Perplexity rewards the smallest vocabulary: UNK is easy to predict, and says nothing. Bits "
    "per character also charges for saying which word each UNK stood for, so it can rank them."
)
CHARTS = [  # each figure's key, title and format
    ("perplexity", "Perplexity", "{:,.1f}"),
    ("unk_rate", "UNK rate", "{:.1%}"),
    ("parameters", "Parameters", "{:,.0f}"),
    ("tokens_per_second", "Training tokens a second", "{:,.0f}"),
    ("variety", "Variety: distinct words written", "{:.0%}"),
]
COLUMNS = [
    ("model", "Model", "{}"),
    ("bits_per_char", "Bits per character", "{:.3f}"),
    ("steps", "Steps", "{:,.0f}"),
    ("train_seconds", "Seconds", "{:,.1f}"),
    *CHARTS,
]


class Output(NamedTuple):
    spans: list[str]  # one for each token
    prompt_length: int


def html_report(
    models: Sequence[ComparedModel],
    outputs: Sequence[Output],
    how: str,
    *,
    terms: str = "",
    unscored: int = 0,
) -> str:
    """`how` says what the models were asked to write, and `terms` how they were trained."""
    template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    source = models[0].runs[0].info().source
    return template.render(
        source=source,
        terms=terms,
        verdict=verdict(models, unscored),
        caveats=caveats(models),
        why=WHY_NOT_PERPLEXITY,
        charts=CHARTS,
        columns=COLUMNS[:4],
        rows=table(models),
        outputs=outputs,
        how=how,
    )
