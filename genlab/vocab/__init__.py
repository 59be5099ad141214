"""Text -> tokens -> indexes, and back to readable text."""

from genlab.vocab.book import SplitText, split_text
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import UNK
from genlab.vocab.vocabulary import UnknownTokenError, Vocabulary, build_vocabulary

__all__ = [
    "UNK",
    "SplitText",
    "UnknownTokenError",
    "VocabOptions",
    "Vocabulary",
    "build_vocabulary",
    "split_text",
]
