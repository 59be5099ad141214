"""Reading the book that a command names, and advising on its options."""

from argparse import Namespace

from genlab.cli import parsing
from genlab.corpus import read_book, read_paths
from genlab.novel.preparing import PreparedBook, prepare, reading_for
from genlab.vocab.advice import size_notice, words_notice


def prepare_book(args: Namespace) -> PreparedBook:
    options = parsing.vocab_options_from(args)
    book = read_book(read_paths(args.files), reading_for(options, parsing.reading_from(args)))
    return prepare(book, options)


def advice_on(prepared: PreparedBook) -> list[str | None]:
    """The warnings about a book, and the options that would suit it better."""
    book, options = prepared.book, prepared.vocabulary.options
    advice = [*book.warnings, size_notice(prepared.vocabulary)]
    if book.encoding_guess:
        advice.append("To choose the encoding, give --encoding, as in --encoding utf-8.")
    if book.form == "list" and not options.is_list:
        advice.append("This looks like a list. Give --list to learn and write whole items.")
    if book.form == "verse" and not options.keep_lines:
        advice.append("This looks like verse or a play. Give --keep-lines to keep its line breaks.")
    if options.kind == "word" and (notice := words_notice(prepared.split)):
        advice.append(f"{notice} Give --kind char or --kind subword.")
    return advice
