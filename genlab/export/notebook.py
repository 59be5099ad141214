"""tiny_gpt.py as a notebook. Its numbered comments become text, and `main` is run step by step."""

import json
import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from genlab.common.folders import PACKAGE

TINY_GPT = PACKAGE / "tiny_gpt.py"
BOOK = "book.txt"
METADATA = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}

OPENING = f"""\
# A GPT in one notebook

It reads a book, learns to guess each next word, and writes. It needs only torch, and uses a GPU \
if there is one. Put a book in plain text beside it, as `{BOOK}`; on Colab, it asks you for one."""

READING = f'''\
import sys

book = Path("{BOOK}")
if not book.exists() and "google.colab" in sys.modules:
    from google.colab import files

    book.write_bytes(b"\\n".join(files.upload().values()))
text = book.read_text(encoding="utf-8-sig")
steps, prompt = None, PROMPT  # a number of steps, or None for the usual'''

EXERCISES = """\
## Exercises

1. Call `generate` with a `temperature` of 0.1, and then of 1.5. Which text loops, and why?
2. Raise `top_k` to the vocabulary's size. Which kind of word begins to turn up?
3. In `Vocabulary`, keep only the 500 commonest tokens, and train again. The perplexity falls. \
Is the writing better?
4. In `Attention`, leave out the mask, and train again. The perplexity falls far, and the writing \
gets worse. What has the model learned to do?
5. In `GPT`, leave out the position embedding. How much does the perplexity change?"""


def notebook() -> str:
    cells = []
    for number, (kind, source) in enumerate(_cells()):
        cell: dict[str, Any] = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
        if kind == "code":
            cell |= {"execution_count": None, "outputs": []}
        cells.append(cell | {"source": source.splitlines(keepends=True)})
    contents = {"nbformat": 4, "nbformat_minor": 5, "metadata": METADATA, "cells": cells}
    return json.dumps(contents, indent=1)


def _cells() -> Iterator[tuple[str, str]]:
    _docstring, _, source = TINY_GPT.read_text("utf-8").partition('"""\n\n')
    *definitions, main, _command_line = source.split("\n\n\n")
    yield "markdown", OPENING
    for block in definitions:
        if block.startswith("# "):
            yield "markdown", "## " + re.sub(r"(?m)^# ", "", block)
        else:
            yield "code", block
    yield "code", READING
    for paragraph in dedent(main.partition("\n")[2]).split("\n\n"):
        yield "code", paragraph
    yield "markdown", EXERCISES
