"""Plain text: encodings, tidying, names and several files."""

import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genlab.common.errors import GenlabError
from genlab.corpus import ENCODINGS, Reading, book_from_text, read_book
from tests.corpus.builders import read, zip_of

ROOT = Path(__file__).parents[2]
FRENCH = (
    "L’été dernier, ma sœur a acheté un vieux bateau à côté du marché.\n"
    "« Où irons-nous ? » demanda-t-elle, déjà prête à partir.\n\n"
    "Personne ne répondit — la rivière était trop basse ce jour-là."
)
RUSSIAN = (
    "Каждое утро девочка спускалась к реке и ждала, когда придёт паром.\n\n"
    "Старый лодочник ещё спал, а вода стояла очень низко."
)
JAPANESE = "毎朝、少女は川へ下りて渡し舟を待っていた。\n\n年をとった船頭は、まだ眠っていた。"
HEBREW = "בכל בוקר ירדה הילדה אל הנהר וחיכתה למעבורת."
HINDI = "हर सुबह लड़की नदी के किनारे नाव की प्रतीक्\u200dषा करती थी।"
CHINESE = "每天早上，女孩都到河边读《水经注》，等渡船来。"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "text",
    [FRENCH, RUSSIAN, JAPANESE, HEBREW, HINDI, CHINESE],
    ids=["fr", "ru", "ja", "he", "hi", "zh"],
)
def test_unicode(text, encoding):
    bom = "\ufeff" if "16" in encoding else ""
    assert read((bom + text).encode(encoding)).text == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("text", "encoding", "called"),
    [
        ("Plain words.", "ascii", "ASCII"),
        (FRENCH, "cp1252", "Windows-1252"),
        (FRENCH, "utf-16-le", "utf-16-le"),
        (RUSSIAN, "cp1251", "Windows-1251"),
        (JAPANESE, "shift_jis", "SHIFT_JIS"),
    ],
    ids=["ascii", "cp1252", "utf-16", "cp1251", "shift_jis"],
)
def test_an_encoding_with_no_bom_is_found_and_reported(text, encoding, called):
    book = read(text.encode(encoding), "a.txt")
    assert book.text == text
    assert book.report[0] == f"Read a.txt as plain text ({called}): {len(text)} characters."
    assert book.warnings == ()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = "The ferry was late again that morning.\n" * 8_000 + "“To the café,” she said."
    assert read(text.encode(encoding)).text == text


def test_a_character_cut_in_half_is_reported():
    book = read(RUSSIAN.encode()[:-2])
    assert book.text == RUSSIAN[:-2] + "\ufffd"
    assert book.warnings == ("book has 1 unreadable character, shown as \ufffd.",)


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(FRENCH.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(FRENCH.replace("\n", "\r"), id="CR"),
        pytest.param(FRENCH.replace("\n\n", "\u2029").replace("\n", "\u2028"), id="separators"),
        pytest.param(unicodedata.normalize("NFD", FRENCH), id="NFD"),
        pytest.param(FRENCH.replace(" ", "\xa0"), id="NBSP"),
        pytest.param(FRENCH.replace(" ?", "\u202f?"), id="narrow NBSP"),
        pytest.param(FRENCH.replace("bateau", "ba\xadteau"), id="soft hyphen"),
        pytest.param(FRENCH.replace("bateau", "ba\xad\r\nteau"), id="soft hyphen at a line end"),
        pytest.param(FRENCH.replace("bateau", "ba\u200bteau\ufeff\x00"), id="invisible"),
        pytest.param(FRENCH.replace("bateau", "\x1b[1;32mbateau\x1b[0m"), id="colour codes"),
        pytest.param("\n\t" + FRENCH.replace("\n\n", " \n \n\n   ") + "\n\n", id="stray spaces"),
    ],
)
def test_the_same_text_however_it_was_saved(saved):
    assert read(saved).text == book_from_text(saved).text == FRENCH


@pytest.mark.parametrize(
    ("file_name", "name"),
    [
        ("Dr. Jekyll.TXT", "Dr. Jekyll"),
        ("Dr. Jekyll", "Dr. Jekyll"),
        ("really text.pdf", "really text"),
        ("../../été.html", "été"),
        ("two\nlines.txt", "two lines"),
        ("", "Untitled"),
    ],
)
def test_the_file_name_names_the_book_and_changes_nothing_else(file_name, name):
    book = read(FRENCH, file_name)
    assert (book.name, book.text) == (name, FRENCH)


def test_markdown_in_a_plain_text_file_stays_as_typed():
    text = (
        '<div align="center">The ferry</div>\n\n# Chapter one\n\n'
        "It cost *$5* :boat: and [ran late](../times.html).\n\n> All aboard!\n\n- rope\n- oars"
    )
    assert read(text, "a.txt").text == text


def test_pasted_html_stays_as_typed():
    assert book_from_text("<p>a &amp; b</p>").text == "<p>a &amp; b</p>"


def test_paragraphs_marked_by_a_new_line_or_an_indent():
    long = "word " * 50 + "end."
    assert read(f"{long}\nNext.").text == f"{long}\n\nNext."
    assert read("  First line\nand second.\n" * 11).text.split("\n\n") == (
        ["First line\nand second."] * 11
    )


def test_files_are_joined_in_order_and_each_is_reported():
    book = read_book([("b.txt", RUSSIAN.encode()), ("a.txt", FRENCH.encode())])
    assert (book.name, book.text) == ("b and 1 more", f"{RUSSIAN}\n\n{FRENCH}")
    assert [sentence.split()[1] for sentence in book.report] == ["b.txt", "a.txt"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "No file was given"),
        ([("a.txt", b"")], "a.txt is empty"),
        ([("a.txt", b"Words."), ("b.txt", b" \r\n\t")], "b.txt is blank"),
    ],
)
def test_nothing_to_read(files, message):
    with pytest.raises(GenlabError, match=message):
        read_book(files)


@given(st.text(st.characters() | st.sampled_from(" \n\r\xad\xa0\u0301e")))
def test_any_text_comes_out_tidy(text):
    tidy = book_from_text(f"a{text}z").text
    assert unicodedata.is_normalized("NFC", tidy)
    assert not any(untidy in tidy for untidy in ("\r", "\xa0", "\xad", "  ", " \n", "\n\n\n"))


def test_reading_plain_text_loads_no_other_readers_library():
    code = (
        "import sys, genlab.corpus, genlab.translation.pairs; print(*sys.modules); "
        "genlab.corpus.read_book([('a.txt', b'The ferry, the river.')]); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    imported, after_reading = (set(line.split()) for line in printed.splitlines())
    libraries = {"docx", "inscriptis", "lxml", "markdown_it", "openpyxl", "pypdfium2", "pysubs2"}
    libraries |= {"dateutil", "ftfy", "striprtf"}
    assert "chardet" not in imported
    assert not libraries & after_reading


STRAY_BYTE = (FRENCH * 20).encode() + b" caf\xe9 " + FRENCH.encode()


def test_a_legacy_encoding_is_called_a_guess_and_shown():
    book = read(("The ferry was late.\n" * 50 + FRENCH).encode("cp1252"), "a.txt")
    assert book.warnings == ()
    assert "a.txt is a guess: Windows-1252" in book.report[1] and FRENCH[:40] in book.report[1]


@pytest.mark.parametrize(
    ("text", "encoding"), [(RUSSIAN, "cp1251"), ("Chciał wziąć łódkę.", "cp1250")], ids=["ru", "pl"]
)
def test_a_guess_that_reads_badly_is_a_warning(monkeypatch, text, encoding):
    monkeypatch.setattr("chardet.detect", lambda *_, **__: {"encoding": "Windows-1252"})
    book = read(text.encode(encoding))
    assert "is a guess: Windows-1252" in book.warnings[0]


@pytest.mark.parametrize("data", [b"Plain words.", FRENCH.encode(), FRENCH.encode("utf-16")])
def test_ascii_and_unicode_are_not_guesses(data):
    book = read(data)
    assert (book.report[1:], book.warnings) == ((), ())


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_one_stray_byte_costs_one_character_in_utf_8(start):
    book = read(start + STRAY_BYTE)
    assert "(utf-8)" in book.report[0]
    assert book.text == f"{FRENCH * 20} caf\ufffd {FRENCH}"
    assert book.warnings == ("book has 1 unreadable character, shown as \ufffd.",)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_of_the_menu_can_be_chosen(encoding):
    text = "é я λ ש ع ก 水 한".encode(encoding, errors="ignore").decode(encoding)
    book = read(f"a {text} z".encode(encoding), encoding=encoding)
    assert (book.text.split(), book.warnings) == (["a", *text.split(), "z"], ())
    assert not book.text.isascii()


@pytest.mark.parametrize("encoding", ["klingon", "base64", "idna", ""])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(GenlabError, match=f"^“{encoding}” is not a known text encoding"):
        read(FRENCH, encoding=encoding)


def test_utf_16_read_as_utf_8_names_the_encoding():
    with pytest.raises(GenlabError, match="its encoding is not utf-8"):
        read(FRENCH.encode("utf-16"), encoding="utf-8")


@pytest.mark.parametrize(
    ("data", "whole", "unreadable"),
    [
        (RUSSIAN.encode()[1:], RUSSIAN[1:], 1),
        (FRENCH.encode() + " Où, déjà?".encode("cp1252"), FRENCH, 3),
        (b"\xef\xbb\xbfPlain \x92 and \x93 plain.", "plain.", 2),
    ],
    ids=["cut start", "two encodings", "only a BOM"],
)
def test_damaged_utf_8_is_still_utf_8(data, whole, unreadable):
    book = read(data)
    assert whole in book.text
    assert book.text.count("\ufffd") == unreadable


def test_an_encoding_belongs_to_its_file():
    files = [("a", RUSSIAN.encode("cp866")), ("b", FRENCH.encode()), ("c", FRENCH.encode("cp1252"))]
    each = read_book(files, Reading(file_encodings=("cp866", None, "cp1252")))
    assert each.text == f"{RUSSIAN}\n\n{FRENCH}\n\n{FRENCH}"
    for shared in (files[:2], [("both.zip", zip_of(dict(files[:2])))]):
        assert read_book(shared, Reading(encoding="cp866")).text == f"{RUSSIAN}\n\n{FRENCH}"


@pytest.mark.parametrize(
    ("files", "text"),
    [
        ({"a": "One.", "b": "Two. <e>", "c": "Three."}, "One. <e>\n\nTwo. <e>\n\nThree. <e>"),
        ({"a.csv": "id,text\n1,One.\n2,Two."}, "One. <e>\n\nTwo. <e>"),
        ({"a": "One."}, "One."),
        ({"a": "One <e> more.", "b": "Two."}, "One <e> more.\n\nTwo."),
    ],
    ids=["files", "rows", "one file", "a marker with another meaning"],
)
def test_a_marker_follows_each_file_or_row(files, text):
    named = [(name, contents.encode()) for name, contents in files.items()]
    assert read_book(named, Reading(markers=("<e>",))).text == text
