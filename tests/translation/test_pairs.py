import csv
import json
from pathlib import Path

import pytest

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.corpus import Reading, tables
from genlab.translation.pairs import read_pair_files
from tests.corpus.builders import csv_of, xlsx_of, zip_of

PAIRS = (
    ("Good morning, Nell.", "Bonjour, Nell."),
    ("The ferry is late; wait here.", "Le bac est en retard ; attends ici."),
    ('"Come in," she said.', "« Entrez », dit-elle."),
    ("Where is the café?", "Où est le café ?"),
    ("It's summer.", "C’est l’été."),
)
CREDIT = "CC-BY 2.0 (France) Attribution: example.org #1 (a) & #2 (b)"


def read(text, columns=None, **options):
    data = text.encode() if isinstance(text, str) else text
    return read_pair_files([("a.csv", data)], Reading(pair_columns=columns, **options))


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ids=["some", "all"])
@pytest.mark.parametrize("header", [(), (("English", "French"),)], ids=["bare", "header"])
@pytest.mark.parametrize(
    ("separator", "called"), [("\t", "tabs"), (",", "commas"), (";", "semicolons")]
)
def test_separators_headers_and_quotes(separator, called, header, quoting):
    found = read(csv_of(header + PAIRS, separator, quoting=quoting))
    assert (found.pairs, found.header) == (PAIRS, bool(header))
    assert found.columns == (header[0] if header else ("Column 1", "Column 2"))
    assert found.report[0].startswith(f"Read 5 pairs from a table separated by {called}")


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8", "\r"),
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("cp1252", "\r"),
        ("cp1252", "\r\n"),
        ("mac_roman", "\r"),
    ],
)
def test_encodings_and_line_ends(encoding, line_end):
    found = read(csv_of([("en", "fr"), *PAIRS], lineterminator=line_end).encode(encoding))
    assert (found.pairs, found.columns) == (PAIRS, ("en", "fr"))


def test_quotes_in_an_unquoted_tsv_are_text():
    pairs = (('"Go."', '"Va."'), ('"It is late.', '"Il est tard.'), *PAIRS)
    assert read("\n".join(map("\t".join, pairs))).pairs == pairs


def test_cells_are_tidied_as_books_are():
    row = " \x1b[32mThe fer\xadry\x1b[0m  left.\x00,De\u0301ja\u0300\u200b\xa0?"
    assert read(csv_of(PAIRS) + row).pairs[-1] == ("The ferry left.", "Déjà ?")


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize(
    ("row", "columns"),
    [
        (lambda n, source, target: (source, target, CREDIT), (0, 1)),
        (lambda n, source, target: (n, source, n + 100, target), (1, 3)),
        (lambda n, source, target: ("eng", source, "fra", target), (1, 3)),
        (lambda n, source, target: ("", source, target, ""), (1, 2)),
    ],
    ids=["attribution", "numbers", "language codes", "empty"],
)
def test_extra_columns_are_passed_over(row, columns, separator):
    found = read(csv_of([row(n, *pair) for n, pair in enumerate(PAIRS)], separator))
    assert (found.pairs, (found.source, found.target)) == (PAIRS, columns)


def test_columns_can_be_picked_and_swapped():
    text = "English,French,German\nYes.,Oui.,Ja.\n"
    assert read(text).pairs == (("Yes.", "Oui."),)
    assert read(text, columns=(1, 0)).pairs == (("Oui.", "Yes."),)
    picked = read(text, columns=(2, 1))
    assert picked.pairs == (("Ja.", "Oui."),)
    assert "The source is “German” and the target is “French”." in picked.report


@pytest.mark.parametrize(
    "header", ["source_text,target_text", "EN,sw", "Text (en),Text (fr)", "Deutsch,Suomi"]
)
def test_a_header_is_recognised(header):
    assert read(f"{header}\n{csv_of(PAIRS)}").pairs == PAIRS


def test_the_guess_about_the_header_can_be_overruled():
    assert read(f"Nell,Tom\n{csv_of(PAIRS)}", header=True).pairs == PAIRS
    assert read("word,mot\ncat,chat", header=False).pairs == (("word", "mot"), ("cat", "chat"))


def test_any_two_languages():
    pairs = (("Вода стоит низко.", "水が少ない。"), ("Паром опаздывает.", "渡し舟が遅れている。"))
    assert read(csv_of(pairs)).pairs == pairs


def test_every_skipped_row_is_reported_with_its_line():
    lines = ["My phrases", "English,French", "", "Yes, sir.,Oui.", "Alone.,", "English,French"]
    lines += ['"Two', 'lines.",Deux lignes.', ",", '"Never closed,Jamais.', csv_of(PAIRS * 2)]
    found = read("\n".join(lines))
    assert found.pairs == (("Two lines.", "Deux lignes."), *PAIRS * 2)
    assert found.report[2:] == (
        "Line 2 is the header.",
        "Skipped 1 row above the header (line 1).",
        "Skipped 1 row repeating the header (line 6).",
        "Skipped 1 row lacking a sentence or its translation (line 5).",
        "Joined the lines of 1 row, from line 7 on.",
    )
    assert found.warnings == (
        "a.csv: Skipped 1 row with a broken quote (line 10).",
        "a.csv: Skipped 1 row with too many cells; quote text that holds commas (line 4).",
    )


def test_a_cell_of_invisible_characters_is_no_sentence():
    assert read(csv_of([*PAIRS, ("\u200b", "Rien.")])).pairs == PAIRS


def test_a_long_list_of_lines_is_cut_short():
    report = read("Yes.\tOui.\nNo.\t\n" * 7 + "Yes.\tOui.").report
    assert report[-1].endswith(" or its translation (lines 2, 4, 6, 8, 10 and more).")


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("", None, "is empty"),
        (" \n\n", None, "is not a table"),
        (b"PK\x03\x04\x14\x00", None, "is truncated or damaged"),
        (zip_of({"a.txt": "Yes.,Oui."}), None, "is a zip where one file is needed"),
        (b"\xd0\xcf\x11\xe0", None, "is an old or password-locked Office document"),
        ("One sentence.\nAnd another.\n", None, "is not a table with even columns"),
        ("Yes.,\nNo.,\n", None, "has no row with two cells"),
        ("English,French\n", None, "has a header but no rows"),
        ("English,French\nYes.,,a\nNo.,,b\n", None, "does not have two columns of sentences"),
        ("Yes.,Oui.\n", (0, 0), "cannot be translated from column 1 into column 1"),
        ("Yes.,Oui.\n", (0, 2), "cannot be .* Choose two different ones among its 2"),
        ("Yes.,Oui.,\n", (0, 2), "has no pairs in columns 1 and 3"),
        ("Yes.," * 1_001, None, "is over the limit of 1,000 columns"),
    ],
)
def test_refusals_name_the_file_and_the_cause(text, columns, cause):
    with pytest.raises(GenlabError, match=f"^a.csv {cause}.*$"):
        read(text, columns=columns)


@pytest.mark.parametrize(
    ("module", "limit", "unit"),
    [
        (limits, "TEXT_BYTES", "MB"),
        (tables, "MOST_LINES", "lines"),
        (tables, "MOST_CELLS", "cells"),
    ],
)
def test_limits(monkeypatch, module, limit, unit):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(GenlabError, match=rf"the limit of \d+ {unit}"):
        read(csv_of(PAIRS))


def test_excel_and_json_lines():
    nested = ({"id": n, "translation": {"en": en, "fr": fr}} for n, (en, fr) in enumerate(PAIRS))
    found = read("\n".join(map(json.dumps, nested)))
    assert (found.pairs, found.columns) == (PAIRS, ("id", "translation.en", "translation.fr"))
    found = read(xlsx_of(Phrases=[["My phrases"], [], ["English", "French"], *PAIRS]))
    assert (found.pairs, found.columns) == (PAIRS, ("English", "French"))
    assert found.report[0] == "Read 5 pairs from an Excel sheet."


@pytest.mark.parametrize(
    ("header", "row", "pair"),
    [
        ("", "{n},number {n}", ("1", "number 1")),
        ("source,target,remark", "{n},number {n},as in row {n}", ("1", "number 1")),
        ("id,digits,spelled", "{n},{n}0,number {n}0", ("10", "number 10")),
        ("written,iso", "{n}/3/2024,2024-03-0{n}", ("1/3/2024", "2024-03-01")),
    ],
)
def test_a_column_may_hold_numbers_or_dates(header, row, pair):
    found = read("\n".join([header, *(row.format(n=n) for n in range(1, 7))]))
    assert (len(found.pairs), found.pairs[0]) == (6, pair)
    assert "holds numbers, dates or ids" in found.report[-1]


def test_a_guessed_encoding_is_reported_and_can_be_overruled():
    data = csv_of(PAIRS).encode("cp1252")
    assert "is a guess: Windows-1252" in " ".join(read(data).report) and not read(data).warnings
    found = read(data, encoding="cp1252")
    assert (found.pairs, found.warnings) == (PAIRS, ())


def parallel(source, target, **options):
    files = [("a.en", source.encode()), ("a.fr", target.encode("utf-16"))]
    return read_pair_files(files, Reading(**options))


def test_parallel_files():
    english, french = zip(*PAIRS, strict=True)
    found = parallel("\n".join(english), "\r\n".join(french).replace(", ", ",\u2028") + "\r\n\r\n")
    assert (found.pairs, found.columns, found.warnings) == (PAIRS, ("a.en", "a.fr"), ())


def test_blank_lines_in_parallel_files_keep_their_place():
    found = parallel("One\n\nTwo\nThree\nFour", "Un\n\nDeux\n\nQuatre")
    assert found.pairs == (("One", "Un"), ("Two", "Deux"), ("Four", "Quatre"))
    assert found.report[-1] == "Skipped 1 row lacking a sentence or its translation (line 4)."
    assert "first at line 4. Check that the lines below still correspond" in found.warnings[0]


def test_parallel_files_can_be_swapped():
    found = parallel("One\nTwo", "Un\nDeux", pair_columns=(1, 0))
    assert (found.pairs, found.name) == ((("Un", "One"), ("Deux", "Two")), "a.fr → a.en")


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("a\nb\nc", "x\ny", "a.en has 3 lines and a.fr has 2, .* Give each line"),
        ("a\n\nb", "x\ny", "a.en has 3 lines and a.fr has 2, .* Remove the blank lines"),
        ("a\n\nb\nc", "x\ny\n\nz", "blank lines in different places, first at line 2"),
        (" ", " ", "has no row with two cells"),
        (r"{\rtf1 One}", "x", "a.en is not plain text"),
    ],
)
def test_parallel_files_that_do_not_correspond(source, target, message):
    with pytest.raises(GenlabError, match=message):
        parallel(source, target)


def test_the_bundled_pairs():
    data = (Path(__file__).parents[2] / "data" / "pairs.tsv").read_bytes()
    found = read(data)
    assert found.columns == ("English", "French")
    assert len(found.pairs) == len(data.splitlines()) - 1 > 300


def test_tatoeba(corpora):
    data = (corpora / "pairs" / "fra_every3rd.txt").read_bytes()
    found = read(data)
    assert (len(found.pairs), found.header, found.report[3:]) == (47_596, False, ())
    quotes = sum(sentence.count('"') for pair in found.pairs for sentence in pair)
    assert quotes == data.count(b'"') > 0
