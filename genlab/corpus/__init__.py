"""Files -> clean text, with a report of what was read and what was left out."""

from genlab.corpus.book import Book, book_from_text, read_book
from genlab.corpus.decode import ENCODINGS
from genlab.corpus.extract import Reading
from genlab.corpus.files import read_paths
from genlab.corpus.form import Form

__all__ = ["ENCODINGS", "Book", "Form", "Reading", "book_from_text", "read_book", "read_paths"]
