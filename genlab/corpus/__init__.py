"""Files -> clean text, with a report of what was read and what was left out."""

from genlab.corpus.book import Book, book_from_text, read_book
from genlab.corpus.decoding import decode_text
from genlab.corpus.extract import SUFFIXES

__all__ = ["SUFFIXES", "Book", "book_from_text", "decode_text", "read_book"]
