"""Text -> tokens -> indexes, and back to readable text."""

from genlab.vocab.building import build_vocabulary, vocabulary_from_json
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import UNK
from genlab.vocab.splitting import SplitText, split_text
from genlab.vocab.vocabulary import UnknownTokenError, Vocabulary

__all__ = [
    "UNK",
    "SplitText",
    "UnknownTokenError",
    "VocabOptions",
    "Vocabulary",
    "build_vocabulary",
    "split_text",
    "vocabulary_from_json",
]
