"""Keeping line breaks, and telling verse and lists from prose."""

import json
import textwrap

import pytest

from genlab.cli import main
from genlab.common.folders import DATA
from genlab.corpus import Reading, book_from_text
from genlab.corpus.form import suggest_form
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


@pytest.mark.parametrize(
    "exchange",
    [
        "nell: is the ferry late again today?\n\ntom: it is always late on a monday.\n\n",
        "nell_77: late?\ntom (sighing): yes\n",
        "nell :\nest-il en retard ce matin ?\n\ntom :\nil est toujours en retard.\n\n",
        "דנה: המעבורת מאחרת היום?\nיוסי: היא תמיד מאחרת.\n",
        "सीता: क्या नाव देर से आएगी?\nमोहन: वह हमेशा देर से आती है।\n",
        "小明：船又晚了吗？\n小红：它总是晚到，你知道的。\n",
        "太郎「船はまた遅れているの？」\n花子「いつものことです。」\n",
    ],
)
def test_a_script_needs_no_capitals(exchange):
    assert suggest_form(exchange * 3) == "verse"


def test_a_story_that_says_who_spoke_is_prose():
    assert suggest_form("他说：“船又晚了吗？”\n她说：“它总是晚到，你知道的。”\n" * 3) == "prose"


def test_short_posts_in_a_text_file_are_lines():
    posts = [
        "so the ferry is late again. " * 4 + "and I am still on the bank #stuck",
        "Tea, at last!",
        "@tom bring the rope. And the oars. And, if you can find it, the map that we lost in May.",
        "Nobody told me. " * 14 + "😀",
    ]
    assert suggest_form("\n".join(posts * 2)) == "verse"


@pytest.mark.parametrize("hyphen", "¬⸗")
def test_an_old_hyphen_at_a_lines_end_is_a_hyphen(hyphen, command, tmp_path):
    (tmp_path / "a.txt").write_text(f"The har{hyphen} \nbour, {hyphen} p", "utf-8")
    assert {"harbour", hyphen} < set(command("vocab", tmp_path / "a.txt")["entries"])


@pytest.mark.parametrize("keep_lines", [False, True])
def test_dropped_indents_are_reported(keep_lines):
    code = "if late:\n    wait()\n  \n\tsigh()"
    for data, name in ((code, "a.txt"), (json.dumps([code]), "a.json")):
        book = read(data, name, keep_lines=keep_lines)
        assert book.report[-1] == "Left out the indents of 2 lines."


def test_special_tokens_are_offered_as_markers(tmp_path, capsys):
    (tmp_path / "a.txt").write_text(text := "<|start|>Low tide.<|endoftext|>\n" * 3)
    assert read(text).found_markers == ("<|endoftext|>", "<|start|>")
    main(["vocab", str(tmp_path / "a.txt"), "--marker", "<|start|>"])
    assert "Give --marker '<|endoftext|>' to keep" in capsys.readouterr().err
