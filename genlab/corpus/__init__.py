"""Files -> clean text, with a report of what was read and what was left out."""

from genlab.corpus.decoding import decode_text
from genlab.corpus.extract import SUFFIXES

__all__ = ["SUFFIXES", "decode_text"]
