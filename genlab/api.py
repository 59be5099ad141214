"""genlab from Python. docs/commands.md lists all that is public."""

import os
from pathlib import Path
from typing import Any

from genlab.runs.run import Run


def load(folder: str | os.PathLike[str]) -> Any:
    """The trained model in a run's folder, on the CPU.

    A run on a book gives `.vocabulary`, `.generate(prompt)` and `.next_token_probabilities(ids)`.
    A translator gives `.translate(text)`, and a music model `.generate()`.
    """
    from genlab.kinds import open_model  # here, so that `import genlab` does not import torch

    return open_model(Run(Path(folder)))
