"""Keeping line breaks, and telling verse and lists from prose."""

import textwrap

import pytest

from genlab.corpus import Reading, book_from_text, suggest_form
from genlab.folders import DATA
from tests.corpus.builders import docx_of, epub_of, page_of, pdf_of, read

STANZAS = [
    ["The ferry waits below the hill", "And no one comes", "The water in the reeds is still"],
    ["A heron stands", "Upon the post beside the stair,", "And minds the sands."],
]
POEM = "\n\n".join("\n".join(stanza) for stanza in STANZAS)
STORY = read((DATA / "story.txt").read_bytes()).text.split("\n\n")[:150]


def each_stanza(stanza, line, between=""):
    return "".join(stanza.format(between.join(map(line.format, lines))) for lines in STANZAS)


POEMS = {
    "text": "\n  " + POEM.replace("\n", " \r\n\t") + "\n",
    "markdown.md": POEM.replace("heron", "*heron*"),
    "breaks": page_of(each_stanza("<p>{}</p>", "{}", "<br/>\n")),
    "divs": page_of(each_stanza("<div>{}</div>", "<div>{}</div>")),
    "lists": page_of(each_stanza("<ul>{}</ul>", "<li>{}</li>")),
    "no margins": page_of(each_stanza("{}<br/>", "<p style='margin:0'>{}</p>")),
    "EPUB": epub_of(each_stanza("<div>{}</div>", "{}", "<br/>")),
    "Word lines": docx_of(*POEM.split("\n")),
    "Word stanzas": docx_of(*POEM.split("\n\n")),
    "PDF": pdf_of(POEM.split("\n")),
}


@pytest.mark.parametrize("name", POEMS)
def test_a_poem_keeps_its_lines_in_every_format(name):
    assert read(POEMS[name], name, keep_lines=True).text == POEM
    assert read(POEMS[name], name).form == "verse"


def test_no_paragraph_is_guessed_and_no_blank_line_merged():
    text = "word " * 50 + "end.\nNext.\n\n\n\nLast."
    assert (
        read(text, keep_lines=True).text
        == book_from_text(text, Reading(keep_lines=True)).text
        == text
    )


def test_a_pdf_with_its_lines_kept_rejoins_no_word():
    lines = [
        "It was, she said, a most won-",
        "derful thing to see on the riv-",
        "er",
        "",
        "The end",
    ]
    book = read(pdf_of(lines), keep_lines=True)
    assert (book.text, book.report[1:]) == ("\n".join(lines), ())


@pytest.mark.parametrize("width", [25, 30, 40, 50, 60, 72, 80, 100, 132, 10_000])
@pytest.mark.parametrize(
    ("between_lines", "between_paragraphs"), [("\n", "\n\n"), ("\n", "\n"), ("\n\n", "\n\n")]
)
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_wrapped_prose_is_prose(width, between_lines, between_paragraphs, case):
    paragraphs = [between_lines.join(textwrap.wrap(case(text), width)) for text in STORY]
    assert suggest_form(between_paragraphs.join(paragraphs)) == "prose"
    assert suggest_form(between_paragraphs.join(paragraphs[:8])) == "prose"


@pytest.mark.parametrize(
    ("text", "form"),
    [
        (POEM.lower(), "verse"),
        (POEM.replace("\n\n", "\n"), "verse"),
        ("NELL:\nIs it late?\n\nTOM:\nIt is always late.\n\n" * 3, "verse"),
        ("NELL. Is the ferry late?\n\nTOM. It is always late.\n\n" * 3, "verse"),
        ("low tide\na heron folds\nthe evening\n\n" * 3, "verse"),
        ("江上一舟横，山前夜雨声。\n渡头人不见，独坐到天明。\n" * 3, "verse"),
        ("nell\ntom\nada\nivo\n", "list"),
        ("Nell Ward\n\nTom Ash\n\nAda van Dyke\n\nIvo Reed Jr.\n\nBo Lee", "list"),
        ("Low Water\nThe Last Ferry Home\nHeron\nA Bridge at Dusk\n", "list"),
        ("山田太郎\n佐藤花子\n鈴木一\n高橋次郎\n", "list"),
        ("It rained.\nWe left.\nThe ferry was late.\nNobody minded.\n", "prose"),
        ("The har-\nbour master had a won-\nderful boat, and he knew it.\n\n" * 3, "prose"),
        ("", "prose"),
        ("word " * 5_000, "prose"),
    ],
    ids=range(14),
)
def test_forms(text, form):
    assert suggest_form(text) == form
