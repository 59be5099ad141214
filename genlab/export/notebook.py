"""A notebook that repeats a run through the public API, with the run's own options.

The template is a script, in which a line `# %%` begins a cell of code, and `# %% markdown` one of
text.
"""

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Template

from genlab.arguments import options_of
from genlab.corpus.book import has_boilerplate
from genlab.corpus.catalogue import DEFAULT_URL, read_catalogue
from genlab.errors import GenlabError
from genlab.export.transformers_folder import is_gpt2
from genlab.folders import DATA
from genlab.novel.generate import load_vocabulary
from genlab.runs.run import Run
from genlab.runs.schema import BASE, SCRATCH, RunInfo, Source
from genlab.training.config import Session
from genlab.vocab import VocabOptions
from genlab.wording import escape_markdown

TEMPLATE = Path(__file__).with_name("notebook.txt")
METADATA = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


def snippet(run: Run, file_name: str) -> str:
    """A few lines that open the run's download."""
    use = {
        "novel": 'print(model.generate("It was", style="natural").full_text)',
        "translation": 'print(model.translate("Good morning.").text)',
        "music": 'with open("tune.mid", "wb") as file:\n    file.write(model.generate().to_midi())',
    }
    return f"import genlab\n\nmodel = genlab.load({file_name!r})\n{use[run.info().kind]}"


def notebook(run: Run, book_file: str) -> str:
    info, checkpoint = run.info(), run.checkpoint()
    if info.kind != "novel" or not checkpoint:
        raise GenlabError("A notebook repeats a run on a book, once that has been trained.")
    values = {
        "name": escape_markdown(info.name),
        "book_file": repr(book_file),
        "book_options": _as_dict(book_options(load_vocabulary(run).options) | _cleaning(run)),
        "training_options": _as_dict(training_options(info, checkpoint.sessions[0])),
        "prompt": repr(info.prompt or ("" if load_vocabulary(run).options.is_list else "It was")),
        "demo_address": _address(info.source) if info.source.credit else "",
        "continued": len(checkpoint.sessions) > 1,
        "own_start": info.start not in (SCRATCH, BASE),
        "several_files": len(info.source.starts) > 1,
    }
    # The cells are cut apart first, so that nothing a person typed can begin a new one.
    _, *parts = re.split(r"(?m)^# %% ?(markdown|)\n", TEMPLATE.read_text("utf-8"))
    cells = [
        _cell(number, kind or "code", Template(source).render(values).strip())
        for number, (kind, source) in enumerate(zip(parts[::2], parts[1::2], strict=True))
    ]
    contents = {"nbformat": 4, "nbformat_minor": 5, "metadata": METADATA, "cells": cells}
    return json.dumps(contents, indent=1)


def _cleaning(run: Run) -> dict[str, bool]:
    """`no_clean`, if the run was made so or cleaning would change its text."""
    text = run.text() if run.has_text() else ""
    return {"no_clean": True} if run.info().source.reading.no_clean or has_boilerplate(text) else {}


def _address(source: Source) -> str:
    """Where Project Gutenberg has a demo's book."""
    for listing in read_catalogue(DATA / "catalogue.json"):
        if listing.title == source.name:
            return f"{DEFAULT_URL}/ebooks/{listing.number}"
    return ""


def book_options(options: VocabOptions) -> dict[str, Any]:
    """The API's keywords for these options, where they are not the defaults."""
    keywords: dict[str, Any] = {"kind": options.kind, "size": options.size}
    for keyword, field in options_of(VocabOptions).items():
        if (value := getattr(options, field.name)) != field.default:
            keywords[keyword] = value
    return keywords


def training_options(info: RunInfo, first: Session) -> dict[str, Any]:
    """The API's keywords that repeat a run. A sweep's run is repeated by its steps."""
    model, budget = info.config.model, first.budget
    keywords: dict[str, Any] = {"steps": max(first.steps, 1)}
    if budget.is_timed:
        keywords = {"seconds": budget.seconds, "keep_going": not budget.end_early}
    if info.head_start:
        keywords["start"] = BASE if info.start == BASE else Path(info.start).name
    else:
        keywords["preset"] = "textbook" if is_gpt2(model) else "auto"
        keywords |= {"layers": model.layers, "heads": model.heads, "width": model.width}
    config = info.config
    if config.share < 1:
        keywords["share"] = config.share
    return keywords | {
        "context": model.context,
        "learning_rate": config.learning_rate,
        "seed": config.seed,
    }


def _as_dict(keywords: dict[str, Any]) -> str:
    lines = [f"    {name}={value!r},\n" for name, value in keywords.items()]
    return f"dict(\n{''.join(lines)})"


def _cell(number: int, kind: str, source: str) -> dict[str, Any]:
    cell: dict[str, Any] = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    return cell | {"source": source.splitlines(keepends=True)}
