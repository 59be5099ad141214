"""Train a tiny GPT on your own book, and see what its vocabulary does to what it writes.

The names below are public, and so are the commands. The modules inside are not.
"""

import importlib
from typing import TYPE_CHECKING, Any

from genlab.common.errors import GenlabError
from genlab.vocab import UnknownTokenError

if TYPE_CHECKING:
    from genlab.api import build_vocabulary, load, train

__all__ = ["GenlabError", "UnknownTokenError", "build_vocabulary", "load", "train"]


def __getattr__(name: str) -> Any:
    """Import the API when it is first used, so that importing one module does not load them all."""
    if name not in __all__:
        raise AttributeError(f"module 'genlab' has no attribute {name!r}")
    return getattr(importlib.import_module("genlab.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
