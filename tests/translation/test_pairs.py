import csv
import io
from pathlib import Path

import pytest

from genlab import limits
from genlab.errors import GenlabError
from genlab.translation import table
from genlab.translation.pairs import read_pairs

PAIRS = (
    ("Good morning, Nell.", "Bonjour, Nell."),
    ("The ferry is late; wait here.", "Le bac est en retard ; attends ici."),
    ('"Come in," she said.', "« Entrez », dit-elle."),
    ("Where is the café?", "Où est le café ?"),
    ("It's summer.", "C’est l’été."),
)
CREDIT = "CC-BY 2.0 (France) Attribution: example.org #1 (a) & #2 (b)"


def saved(rows, separator=",", **dialect):
    """The rows as a spreadsheet writes them."""
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **dialect).writerows(rows)
    return stream.getvalue()


def read(text, **options):
    return read_pairs("a.csv", text.encode() if isinstance(text, str) else text, **options)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ids=["some", "all"])
@pytest.mark.parametrize("header", [(), (("English", "French"),)], ids=["bare", "header"])
@pytest.mark.parametrize(
    ("separator", "called"), [("\t", "tabs"), (",", "commas"), (";", "semicolons")]
)
def test_separators_headers_and_quotes(separator, called, header, quoting):
    found = read(saved(header + PAIRS, separator, quoting=quoting))
    assert (found.pairs, found.header) == (PAIRS, bool(header))
    assert found.columns == (header[0] if header else ("Column 1", "Column 2"))
    assert found.report[0] == f"Read 5 pairs, separated by {called}."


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
    found = read(saved([("en", "fr"), *PAIRS], lineterminator=line_end).encode(encoding))
    assert (found.pairs, found.columns) == (PAIRS, ("en", "fr"))


def test_quotes_in_an_unquoted_tsv_are_text():
    pairs = (('"Go."', '"Va."'), ('"It is late.', '"Il est tard.'), *PAIRS)
    assert read("\n".join(map("\t".join, pairs))).pairs == pairs


def test_cells_are_tidied_as_books_are():
    row = " \x1b[32mThe fer\xadry\x1b[0m  left.\x00,De\u0301ja\u0300\u200b\xa0?"
    assert read(saved(PAIRS) + row).pairs[-1] == ("The ferry left.", "Déjà ?")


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
    found = read(saved([row(n, *pair) for n, pair in enumerate(PAIRS)], separator))
    assert (found.pairs, (found.source, found.target)) == (PAIRS, columns)


def test_columns_can_be_picked_and_swapped():
    text = "English,French,German\nYes.,Oui.,Ja.\n"
    assert read(text).pairs == (("Yes.", "Oui."),)
    assert read(text, columns=(1, 0)).pairs == (("Oui.", "Yes."),)
    picked = read(text, columns=(2, 1))
    assert picked.pairs == (("Ja.", "Oui."),)
    assert "The source is column 3 (German) and the target is column 2 (French)." in picked.report


@pytest.mark.parametrize(
    "header", ["source_text,target_text", "EN,sw", "Text (en),Text (fr)", "Deutsch,Suomi"]
)
def test_a_header_is_recognised(header):
    assert read(f"{header}\n{saved(PAIRS)}").pairs == PAIRS


def test_the_guess_about_the_header_can_be_overruled():
    assert read(f"Nell,Tom\n{saved(PAIRS)}", header=True).pairs == PAIRS
    assert read("word,mot\ncat,chat", header=False).pairs == (("word", "mot"), ("cat", "chat"))


def test_any_two_languages():
    pairs = (("Вода стоит низко.", "水が少ない。"), ("Паром опаздывает.", "渡し舟が遅れている。"))
    assert read(saved(pairs)).pairs == pairs


def test_every_skipped_row_is_reported_with_its_line():
    lines = ["My phrases", "English,French", "", "Yes, sir.,Oui.", "Alone.,", "English,French"]
    lines += ['"Two', 'lines.",Deux lignes.', ",", '"Never closed,Jamais.', saved(PAIRS * 2)]
    found = read("\n".join(lines))
    assert found.pairs == (("Two lines.", "Deux lignes."), *PAIRS * 2)
    assert found.report == (
        "Read 11 pairs, separated by commas.",
        "Line 2 is the header.",
        "The source is column 1 (English) and the target is column 2 (French).",
        "Skipped 1 row above the header (line 1).",
        "Skipped 2 rows left blank (lines 3, 9).",
        "Skipped 1 row with too many cells; quote sentences that hold commas (line 4).",
        "Skipped 1 row lacking a sentence or its translation (line 5).",
        "Skipped 1 row repeating the header (line 6).",
        "Skipped 1 row with a broken quote or an overlong cell (line 10).",
        "Joined the lines of 1 row with a line break inside quotes (line 7).",
    )


def test_a_long_list_of_lines_is_cut_short():
    report = read("Yes.\tOui.\n\n" * 8).report
    assert report[-1] == "Skipped 7 rows left blank (lines 2, 4, 6, 8, 10 and more)."


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("", None, "is empty"),
        (" \n\n", None, "is empty"),
        (b"PK\x03\x04\x14\x00", None, "is a workbook or a zip. Save it as CSV"),
        ("One sentence.\nAnd another.\n", None, "does not divide evenly into columns"),
        ("Yes.,\nNo.,\n", None, "has no row with two cells"),
        ("English,French\nYes.,\n", None, "has a header but no pairs"),
        ("1,Yes.\n2,No.\n", None, "does not have two columns of sentences"),
        ("Yes.,Oui.\n", (0, 0), "has 2 columns. Choose two different"),
        ("Yes.,Oui.\n", (0, 2), "has 2 columns. Choose two different"),
        ("Yes.,Oui.,\n", (0, 2), "has no pairs in columns 1 and 3"),
        ("Yes.," * 101, None, "has over 100 columns"),
    ],
)
def test_refusals_name_the_file_and_the_cause(text, columns, cause):
    with pytest.raises(GenlabError, match=f"^a.csv {cause}.*$"):
        read(text, columns=columns)


@pytest.mark.parametrize(
    ("module", "limit", "unit"),
    [(limits, "TEXT_BYTES", "MB"), (table, "LINES", "lines"), (table, "CELLS", "cells")],
)
def test_limits(monkeypatch, module, limit, unit):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(GenlabError, match=rf"the limit of \d+ {unit}"):
        read(saved(PAIRS))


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
