"""A comparison as one HTML page that needs no network and no script."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Template

from genlab.novel.comparison import ComparedModel, caveats, table, verdict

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


def html_report(
    models: Sequence[ComparedModel], outputs: Sequence[tuple[list[str], int]], how: str
) -> str:
    """`outputs` hold each model's text, a span for each token, and the prompt's length."""
    template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    source = models[0].runs[0].info().source
    return template.render(
        source=source,
        verdict=verdict(models),
        caveats=caveats(models),
        why=WHY_NOT_PERPLEXITY,
        charts=CHARTS,
        rows=table(models),
        outputs=outputs,
        how=how,
    )
