"""One column of a CSV, TSV, Excel or JSON Lines file."""

import json
from datetime import date

import pytest

from genlab.common.errors import GenlabError
from genlab.corpus import Reading, read_book
from tests.corpus.builders import csv_of, read, xlsx_of

POSTS = [
    "The ferry is late, again.",
    'Nell said "wait".',
    "Tea at the café 😀",
    "Low water; no boats.",
]
TEXT = "\n\n".join(POSTS)
HEADER = ["id", "date", "author", "text"]
ROWS = [[n, date(2024, 3, n), "nell", post] for n, post in enumerate(POSTS, 1)]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
FILES = {
    "a.csv": csv_of([HEADER, *ROWS]),
    "semicolons.CSV": csv_of([HEADER, *ROWS], ";"),
    "a.tsv": csv_of([HEADER, *ROWS], "\t"),
    "unicode text.txt": csv_of([HEADER, *ROWS], "\t").encode("utf-16"),
    "titled.csv": csv_of([["My posts", "", "", ""], [], HEADER, *ROWS, ["", "", "", ""]]),
    "typed.csv": "\n".join(", ".join(map(str, row)) for row in [HEADER, *ROWS]),
    "a.xlsx": xlsx_of(About=[["My posts"]], Posts=[HEADER, *ROWS]),
    "a.jsonl": "\n".join(json.dumps(record, default=str) for record in RECORDS),
    "a.json": json.dumps(RECORDS, default=str, indent=2),
}


@pytest.mark.parametrize("name", FILES)
def test_the_column_of_text_is_guessed_and_reported(name):
    book = read(FILES[name], name)
    assert (book.text, book.columns, book.used_columns) == (TEXT, tuple(HEADER), ("text",))
    assert book.report[1] == "Used the column “text”, number 4 of 4: 4 rows."
    assert book.warnings == ()


@pytest.mark.parametrize("column", ["date", " DATE", "2", 2])
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl"])
def test_a_column_is_picked_by_name_or_number(name, column):
    book = read(FILES[name], name, column=column, keep_lines=True)
    assert book.text == "2024-03-01\n2024-03-02\n2024-03-03\n2024-03-04"
    assert book.used_columns == ("date",)


@pytest.mark.parametrize("column", ["body", 0, 5, "-1"])
def test_a_wrong_column_is_named_with_the_choices(column):
    message = f"a.csv has no column “{column}”. Choose from: 1 id, 2 date, 3 author, 4 text."
    with pytest.raises(GenlabError, match=f"^{message}$"):
        read(FILES["a.csv"], "a.csv", column=column)


def test_a_column_needs_a_table_and_leaves_other_files_alone():
    story = ("story.txt", b"Well, it rained.\nThen, it cleared.")
    with pytest.raises(GenlabError, match="no column “text” to read in story"):
        read_book([story], Reading(columns=("text",)))
    book = read_book([story, ("a.csv", FILES["a.csv"].encode())], Reading(columns=("text",)))
    assert book.text == f"{story[1].decode()}\n\n{TEXT}"


@pytest.mark.parametrize(
    "header",
    [[], [["Nr", "Tag", "Wer", "Beitrag"]], [["", "", "", "text"]], [["text"] * 4]],
    ids=["none", "unknown names", "nameless columns", "repeated names"],
)
def test_no_row_is_lost_to_the_header_and_no_header_is_read(header):
    book = read(csv_of(header + ROWS), "a.csv")
    assert (book.text, len(set(book.columns))) == (TEXT, 4)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", "Nell\nTom\nAda\nIvo\n"),
        ("a.csv", "Nell\nTom\nAda\nIvo\n"),
        ("a.csv", "First name\nNell\nTom\nAda\nIvo\n"),
        ("a.csv", "Nell,F,20\nTom,M,15\nAda,F,12\nIvo,M,3\n"),
        ("a.xlsx", xlsx_of(Names=[["Nell"], ["Tom"], ["Ada"], ["Ivo"]])),
        ("a.jsonl", '"Nell"\n"Tom"\n"Ada"\n"Ivo"\n'),
    ],
    ids=["text", "bare", "headed", "with counts", "Excel", "JSON strings"],
)
def test_a_list_keeps_its_first_name(name, data):
    book = read(data, name, keep_lines=True)
    assert (book.text, book.form) == ("Nell\nTom\nAda\nIvo", "list")


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "text",
    [
        "Well, it rained.\nThen, it cleared.\nLater, we left.\nSo, that was that.",
        "The ferry left at six,\nand came back at nine,\nwith sheep aboard.",
        '"Go," she said.\n"No," said Tom.\nThey stayed.',
        "Smith, Nell\nJones, Tom\nBrown, Ada",
        "[1] The ferry\n{left} at six",
    ],
)
def test_prose_with_commas_is_not_a_table(text, name):
    book = read(text, name)
    assert (book.text, book.columns) == (text, ())


def test_a_spreadsheets_single_column_loses_its_quotes():
    assert read(csv_of([post] for post in POSTS), "a.csv").text == TEXT


def test_a_text_file_with_no_header_is_a_table_only_on_request():
    data = "Yes.\tOui.\nNo.\tNon.\nNever.\tJamais."
    assert read(data, "a.txt").columns == ()
    assert read(data, "a.txt", column=2).text == "Oui.\n\nNon.\n\nJamais."


def test_long_cells_keep_their_lines_and_a_stray_break_does_not():
    song = "\n\n".join(["Row, row, the ferry,\nover the river"] * 5_000)
    data = csv_of([["title", "lyrics"], ["One", song], ["Two", song]])
    assert read(data, "a.csv", keep_lines=True).text == f"{song}\n\n{song}"
    data = csv_of([["id", "text"], [1, "Come\nover"], [2, "Yes"], [3, "No"]])
    assert read(data, "a.csv", keep_lines=True).text == "Come over\nYes\nNo"


def test_nested_json_and_missing_keys():
    records = [{"user": {"name": "Nell"}}, {"messages": [{"content": "Hi."}, {"content": "Bye."}]}]
    book = read("\n".join(map(json.dumps, records)))
    assert (book.text, book.columns) == ("Hi.\nBye.", ("user.name", "messages.content"))
    assert book.report[-1] == "Skipped 1 row with nothing in that column (line 1)."


@pytest.mark.parametrize(
    ("name", "extra", "warning"),
    [
        ("a.jsonl", '\n{"id": 5, "te', "1 row of truncated or invalid JSON (line 5)"),
        ("a.csv", '5,2024-03-05,nell,"Never closed', "1 row with a broken quote (line 6)"),
    ],
)
def test_a_broken_row_is_a_warning(name, extra, warning):
    book = read(FILES[name] + extra, name)
    assert (book.text, book.warnings) == (TEXT, (f"{name}: Skipped {warning}.",))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "id,text\n", "has a header but no rows"),
        ("a.csv", ",,\n,,\n", "is blank"),
        ("a.jsonl", "{'id': 1}\n", "is not valid JSON or JSON Lines, from line 1"),
        ("a.xlsx", xlsx_of(Empty=[]), "has no sheet with cells"),
    ],
    ids=["header only", "blank", "not JSON", "empty workbook"],
)
def test_refusals_name_the_file_and_the_cause(name, data, cause):
    with pytest.raises(GenlabError, match=f"^{name} {cause}"):
        read(data, name)


def test_a_json_field_that_is_sometimes_a_list_keeps_its_words():
    texts = [
        "see you there",
        ["bring the ", {"type": "bold", "text": "map"}, ", please"],
        [{"type": "italic", "text": "all of it"}],
        {"type": "plain", "value": "good night"},
    ]
    chat = {"name": "Chat", "messages": [{"id": n, "text": text} for n, text in enumerate(texts)]}
    book = read(json.dumps(chat), "result.json")
    assert book.text == "see you there\n\nbring the map, please\n\nall of it\n\ngood night"
    assert "4 rows" in book.report[1]


def test_several_columns_are_read_a_row_at_a_time():
    rows = [["id", "ask", "answer"], [1, "Who rows?", "Nell."], [2, "", "Tom."], [3, "Why?", ""]]
    for name, data in {"a.csv": csv_of(rows), "a.xlsx": xlsx_of(A=rows)}.items():
        book = read(data, name, columns=("ask", "3", "Ask"))
        assert book.text == "Who rows?\nNell.\n\nTom.\n\nWhy?"
        assert book.used_columns == ("ask", "answer")
