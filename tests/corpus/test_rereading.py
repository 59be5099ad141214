"""Finding again the text that a run was made from."""

from itertools import product

import pytest

from genlab.corpus import book_from_text, possible_texts, read_book, rereading
from genlab.errors import GenlabError
from tests.corpus.builders import epub_of, zip_of

TABLE = "id,name,text\n1,Zoë,The café is shut.\n2,Tom,So is the ferry.\n".encode()
EBOOK = (
    "*** START OF THE PROJECT GUTENBERG EBOOK X ***\nThe café\n\n\n\nis shut".encode() + b"\xe9 "
)


@pytest.mark.parametrize(
    ("files", "columns"),
    [
        ([("a.txt", EBOOK)], [None]),
        ([("a.csv", TABLE), ("a.txt", EBOOK)], [None, 1, "name"]),
        ([("a.zip", zip_of({"a.csv": TABLE, "b.csv": "name,id\nAda,3\nIvo,4"}))], [2, "name"]),
        ([("a.csv", b"Nell,Tom\nAda,Ivo\nBo,Al\n")], [2, "Tom"]),
        ([("a.txt", b"Yes.\tOui.\nNo.\tNon.\n")], [None, 2]),
    ],
    ids=["text", "table and text", "two tables", "unusual header", "table on request"],
)
def test_every_choice_of_options_is_found_once(files, columns):
    texts = list(possible_texts(files))
    assert texts[0] == read_book(files).text
    assert len(texts) == len(set(texts))
    choices = product([True, False], [True, False], [None, "utf-8", "cp1251"], columns)
    for clean, keep_lines, encoding, column in choices:
        book = read_book(
            files, clean=clean, keep_lines=keep_lines, encoding=encoding, column=column
        )
        assert book.text in texts


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# The *ferry*"),
        ("a.csv", TABLE.decode().strip()),
        ("a.jsonl", '{"text": "Hi."}'),
        ("a.json", "{not JSON}"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi."),
    ],
)
def test_structured_files_are_also_read_as_typed(name, text):
    assert f"{text}\n\nMore." in possible_texts([(name, text.encode()), ("b.txt", b"More.")])


def test_an_epub_is_also_read_without_its_cdata():
    files = [("a.epub", epub_of("<p>The <![CDATA[last]]> ferry</p>"))]
    assert list(possible_texts(files)) == ["The last ferry", "The ferry"]


def test_markup_that_was_pasted_is_found_in_a_file():
    markup = "<p>The ferry</p>"
    assert book_from_text(markup).text in possible_texts([("a.html", markup.encode())])


def test_the_first_text_costs_one_reading(monkeypatch):
    calls, read_contents = [], rereading.read_contents
    monkeypatch.setattr(
        rereading, "read_contents", lambda *given: calls.append(given) or read_contents(*given)
    )
    next(possible_texts([("a.csv", TABLE)]))
    assert len(calls) == 1


def test_files_that_cannot_be_read_at_all_give_their_error():
    with pytest.raises(GenlabError, match=r"a\.txt is empty"):
        list(possible_texts([("a.txt", b"")]))
