"""Train a tiny GPT on your own book, and see what its vocabulary does to what it writes.

The names below are public, and so are the commands. The modules inside are not.
"""

from genlab.api import build_vocabulary, load, train
from genlab.errors import GenlabError
from genlab.vocab import UnknownTokenError

__all__ = ["GenlabError", "UnknownTokenError", "build_vocabulary", "load", "train"]
