"""A notebook that repeats a run through the public API, with the run's own options.

The template is a script, in which a line `# %%` begins a cell of code, and `# %% markdown` one of
text.
"""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Template

from genlab.common.errors import GenlabError
from genlab.common.folders import DATA
from genlab.common.wording import escape_markdown
from genlab.corpus.book import has_boilerplate
from genlab.corpus.catalogue import DEFAULT_URL, read_catalogue
from genlab.experiments.compare import Member
from genlab.experiments.repeating import book_keywords, start_name
from genlab.export.transformers_folder import is_gpt2
from genlab.runs.run import Run
from genlab.runs.schema import BASE, SCRATCH, RunInfo, Source
from genlab.training.config import Budget, Session, TrainOptions, training_keywords
from genlab.writing.writer import load_vocabulary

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
    """`book_file` is the name under which the run's text is to be saved beside the notebook."""
    member = Member.read(run, load_vocabulary(run))
    info, checkpoint = member.record.info, member.record.checkpoint
    if not checkpoint:
        raise GenlabError("A notebook repeats a run, once that has been trained.")
    book_options = {"size": None} | book_keywords(member, from_files=False)
    if run.has_text() and has_boilerplate(run.text()):  # cleaning it again would change it
        book_options["no_clean"] = True
    values = {
        "name": escape_markdown(info.name),
        "book_file": repr(book_file),
        "book_options": _as_dict(book_options),
        "training_options": _as_dict(_training_options(info, checkpoint.sessions[0])),
        "prompt": repr("" if member.vocabulary.options.is_list else "It was"),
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


def _address(source: Source) -> str:
    """Where Project Gutenberg has a demo's book."""
    for listing in read_catalogue(DATA / "catalogue.json"):
        if listing.title == source.name:
            return f"{DEFAULT_URL}/ebooks/{listing.number}"
    return ""


def _training_options(info: RunInfo, first: Session) -> dict[str, Any]:
    """The keywords that repeat a run's first training. One by epochs is repeated by its steps."""
    config, model = info.config, info.config.model
    options = TrainOptions(
        context=model.context,
        learning_rate=config.learning_rate,
        seed=config.seed,
        start=start_name(info),
        share=config.share,
    )
    if not info.head_start:
        options = replace(
            options,
            preset="textbook" if is_gpt2(model) else "auto",
            layers=model.layers,
            heads=model.heads,
            width=model.width,
        )
    budget = first.budget if first.budget.is_timed else Budget(steps=max(first.steps, 1))
    return training_keywords(options, replace(budget, device="auto"))


def _as_dict(keywords: dict[str, Any]) -> str:
    lines = [f"    {name}={value!r},\n" for name, value in keywords.items()]
    return f"dict(\n{''.join(lines)})"


def _cell(number: int, kind: str, source: str) -> dict[str, Any]:
    cell: dict[str, Any] = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    return cell | {"source": source.splitlines(keepends=True)}
