"""What Project Gutenberg and Aozora Bunko add to a book."""

import pytest

from genlab.common.errors import GenlabError
from genlab.corpus import Reading, book_from_text
from tests.corpus.builders import epub_of, page_of, read

STORY = "THE FERRY\n\nNell went down to the river.\n\nThe water was low."
HEADER = "The Project Gutenberg eBook of The Ferry\n\nTitle: The Ferry\n\nLanguage: English"
LICENCE = "\n\n".join(["Project Gutenberg has terms for copying this file."] * 30)
START = "*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***"
END = "*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***"
EBOOK = "\n\n".join([HEADER, START, STORY, END, LICENCE])

AOZORA = f"""渡し舟

{"-" * 55}
【テキスト中に現れる記号について】

《》：ルビ
{"-" * 55}

［＃５字下げ］毎朝｜渡し舟《わたしぶね》の船頭《せんどう》は※［＃「口＋亞」、第3水準1-15-8］と言った。

底本：「渡し舟」川の文庫
入力：ある人
"""


@pytest.mark.parametrize(
    "start",
    [
        START,
        "*** START OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***",
        "***START OF THE PROJECT GUTENBERG EBOOK THE FERRY***",
        "***START OF THIS PROJECT GUTENBERG EBOOK THE FERRY***",
        "*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY AT\nLOW WATER ***",
        f"{START}\n\nProduced by a volunteer and the\nproofreading team",
        f"{LICENCE}\n\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
        f"{LICENCE}\n\n*END THE SMALL PRINT! FOR PUBLIC DOMAIN EBOOKS*Ver.02/11/02*END*",
    ],
    ids=lambda start: start[-60:],
)
def test_each_form_of_header(start):
    assert read("\n\n".join([HEADER, start, STORY])).text == STORY


@pytest.mark.parametrize(
    "end",
    [
        END,
        "*** END OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***",
        "***END OF THE PROJECT GUTENBERG EBOOK THE FERRY***",
        "End of Project Gutenberg's The Ferry, by A. Writer",
        "End of the Project Gutenberg EBook of The Ferry, by\nA. Writer",
        f"End of Project Gutenberg’s The Ferry\n\n{END}",
    ],
)
@pytest.mark.parametrize("licence", [LICENCE, ""], ids=["licence", "no licence"])
def test_each_form_of_ending(end, licence):
    assert read("\n\n".join([STORY, end, licence])).text == STORY


def test_boilerplate_goes_from_every_format_and_is_reported():
    body = "".join(f"<p>{paragraph}</p>" for paragraph in EBOOK.split("\n\n"))
    for data in (EBOOK, EBOOK.replace("\n", "\r\n"), page_of(body), epub_of(body)):
        book = read(data)
        assert book.text == STORY
        assert book.report[1].startswith("Left out Project Gutenberg's header, credits and licence")


def test_several_texts_in_one_file_are_all_kept():
    own = "A story of my own. " * 40 + "The end."
    assert read("\n\n".join([EBOOK, EBOOK, own])).text == "\n\n".join([STORY, STORY, own])


@pytest.mark.parametrize(
    "text",
    [
        "Gutenberg built a press.\n\nShe read to the\nend of Project Gutenberg's list.",
        "她读了《水经注》和《山海经》。",
    ],
)
def test_a_book_that_only_resembles_boilerplate_is_left_alone(text):
    book = read(text)
    assert (book.text, book.report[1:]) == (text, ())


def test_aozora_notation():
    book = read(AOZORA.encode("shift_jis"))
    assert book.text == "渡し舟\n\n毎朝渡し舟の船頭は啞と言った。"
    assert book.report[1] == (
        "Left out 2 Aozora Bunko ruby readings, 1 typesetting note, 1 notation key, 1 colophon."
    )


@pytest.mark.parametrize("text", [EBOOK, AOZORA], ids=["Gutenberg", "Aozora"])
def test_cleaning_can_be_turned_off(text):
    for book in (read(text, no_clean=True), book_from_text(text, Reading(no_clean=True))):
        assert book.text == text.strip() and "Left out" not in "".join(book.report)


@pytest.mark.parametrize("no_clean", [False, True])
def test_a_start_line_without_an_end_line_is_cut_short(no_clean):
    book = read(f"{HEADER}\n\n{START}\n\n{STORY}", no_clean=no_clean)
    assert book.text.endswith(STORY)
    assert book.warnings[0].startswith("book is cut short")
    assert read(EBOOK, no_clean=no_clean).warnings == ()
    assert (
        read(f"{HEADER}\n\n*END*THE SMALL PRINT!*END*\n\n{STORY}", no_clean=no_clean).warnings == ()
    )


@pytest.mark.parametrize("no_clean", [False, True])
@pytest.mark.parametrize(
    ("text", "title"),
    [
        (EBOOK.replace("Title: The Ferry", "Title: Nell; or, The Ferry\n   A Tale"), "Nell"),
        (
            f"{START.replace('FERRY', 'FERRY’S LAST OF THE DAY')}\n{STORY}",
            "The Ferry’s Last of the Day",
        ),
        (f"*** START OF THE PROJECT GUTENBERG EBOOK 84 ***\n{STORY}", "book"),
        (f"Title: Not a header\n\n{STORY}", "book"),
        (AOZORA, "渡し舟"),
    ],
    ids=["Title line", "start marker", "number", "no marker", "Aozora"],
)
def test_boilerplate_gives_the_title(text, title, no_clean):
    assert read(text, no_clean=no_clean).name == title


def test_pasted_text_takes_its_title_unless_it_is_named():
    assert book_from_text(EBOOK).name == "The Ferry"


def test_only_boilerplate():
    with pytest.raises(GenlabError, match=r"holds only boilerplate\. Turn cleaning off"):
        read(EBOOK.replace(STORY, ""))
