"""Dates, times and verse numbers at the starts of lines."""

import textwrap

import pytest

from genlab.corpus import book_from_text
from tests.corpus.builders import docx_of, read

MESSAGES = ["Nell: is the ferry in", "Tom: at 10:30, they say", "Nell: 3/4 full?", "Tom: yes"]
CHAT = "\n".join(MESSAGES)
VERSES = ["The tide went out.", "And the boats lay down.", "Then came the gulls.", "So it was."]


def stamped(stamp, lines, numbers=(12, 17, 25, 48)):
    return "\n".join(stamp.format(n) + line for n, line in zip(numbers, lines, strict=True))


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/24, 9:{}\u202fAM - ",
        "14/03/2024, 21:{} - ",
        "14/03/2024 à 21:{} - ",
        "14.03.24, 9:{} vorm. - ",
        "14/3/24, 9:{} p.\xa0m. - ",
        "14/03/24 9:{} da manhã - ",
        "14/03/24, 9:{} in the evening - ",
        "14-03-2024 21:{} - ",
        "14.3.2024 klo 21.{} - ",
        "14/03/24 21.{} - ",
        "2024-03-14, 9 h {} - ",
        "14.03.2024 ÖÖ 9:{} - ",
        "14.03.24 г., 9:{} ч. - ",
        "2024/3/14 下午9:{} - ",
        "2024. 3. 14. 오후 9:{} - ",
        "2024년 3월 14일 오후 9:{}, ",
        "2024年3月14日(木) 21:{} ",
        "١٤\u200f/٣\u200f/٢٠٢٤، ٩:{} م - ",
        "\u200e[14/03/2024, 21:{}:05] ",
        "[3/14/24, 9:{}:05\u202fPM] ",
        "[14/3/24, 9:{}:05 μ.μ.] ",
        "[21:{}, 14/03/2024] ",
        "[9:{} PM, 3/14/2024] ",
        "[14-Mar-24 09:{} PM] ",
        "[14/03, 21:{}] ",
        "2024-03-14T21:{}:05.120Z ",
        "2024-03-14 21:{}:05 +01:00 | ",
        "Mar 14 21:{}:05 ",
        "Thu Mar 14 21:{}:05 2024 ",
        "Thursday, March 14, 2024 at 9:{} PM: ",
        "jeudi 14 mars 2024 21:{} – ",
        "14 de marzo de 2024, 21:{} - ",
        "14 марта 2024 г. в 21:{} ",
        "(9:{}:05 PM) ",
        "21:{}\t",
        "[00:{}.000 --> 00:59.000]  ",
        "20{}-03-14: ",
    ],
)
def test_a_chat_keeps_its_speakers_and_loses_its_stamps(stamp):
    book = read(stamped(stamp, MESSAGES))
    assert (book.text, book.form) == (CHAT, "verse")
    assert book.report[1:] == ("Left out 4 date or time stamps.",)


@pytest.mark.parametrize(
    "entry",
    [
        "[21:{n}] <{name}> {words}\n",
        "[14/03/2024 21:{n}] {name}\n{words}\n\n\n",
        "Mar 14, 2024  9:{n}:05 PM\n{name}\n{words}\n\n",
        "21:{n}:05 {name}:\n\t{words}\n",
        "2024/03/14 21:{n} {name}：{words}\n",
    ],
)
def test_a_speaker_may_be_in_brackets_or_above_the_message(entry):
    pairs = [message.split(": ") for message in MESSAGES]
    entries = [entry.format(n=10 + n, name=name, words=w) for n, (name, w) in enumerate(pairs)]
    assert read("".join(entries)).text == CHAT


def test_a_chat_is_the_same_pasted_or_in_a_document_and_can_be_kept_whole():
    log = stamped("3/14/24, 9:{} AM - ", MESSAGES)
    assert book_from_text(log).text == read(docx_of(*log.split("\n"))).text == CHAT
    assert read(log, no_clean=True).text == log


def test_a_message_is_one_line_and_the_apps_own_words_go():
    lines = [
        "Die Nachrichten sind verschlüsselt.",
        "Nell: bring\nrope\n\noars\nbread\ntea\njam\nand\na\nmap",
        "Tom: <Medien ausgeschlossen>",
        "Nell: \u200eBild weggelassen",
        "Tom: <3 " + "yes " * 60 + "<Diese Nachricht wurde bearbeitet>",
        "Nell: good",
    ]
    book = read(stamped("14.03.24, 21:{} - ", lines, range(10, 16)))
    assert book.text.split("\n") == [
        lines[0],
        "Nell: bring rope oars bread tea jam and a map",
        "Tom: <3" + " yes" * 60,
        "Nell: good",
    ]
    assert book.report[1] == "Left out 6 date or time stamps, 3 attachment or app's notes."


@pytest.mark.parametrize(
    ("stamp", "line"),
    [
        ("2024-03-{} ", "paid 10.50 for tea"),
        ("2024-03-{} ", "Lunch 12:30 with Nell"),
        ("2024-03-14 09:{} ", "Am Morgen kam er."),
        ("2024-03-14 09:{} ", "tired - did nothing"),
        ("3/14/24, 9:{} AM - ", "Tom - work: hello"),
    ],
)
def test_a_stamp_takes_no_word_with_it(stamp, line):
    assert read(stamped(stamp, [line] * 4)).text == "\n".join([line] * 4)


def test_a_transcript_that_names_only_a_new_speaker_loses_no_line():
    lines = [*MESSAGES, "and it is late"]
    assert read(stamped("[00:{}] ", lines, range(10, 60, 10))).text == "\n".join(lines)


@pytest.mark.parametrize(
    "stamp",
    ["1:{} ", "[3:{}] ", "01:001:0{:02} ", "Ruth 1:{}\t", "1 Kings 2:{} ", "Быт.1:{} ", "2|{}|"],
)
@pytest.mark.parametrize("first", [1, 8, 16])
def test_verse_numbers_go(stamp, first):
    book = read(stamped(stamp, VERSES, range(first, first + 4)))
    assert (book.text, book.report[1]) == ("\n".join(VERSES), "Left out 4 verse numbers.")


def test_wrapped_verses_lose_the_numbers_inside_their_paragraphs_too():
    verse = " ".join(VERSES * 2)
    paragraphs = [f"1:{n} {verse}" for n in range(1, 6)]
    paragraphs[-1] += f" 1:6 {verse}"
    book = read("Tides\n\n" + "\n\n".join(textwrap.fill(text, 50) for text in paragraphs))
    assert book.text.split() == ["Tides", *verse.split() * 6]
    assert book.report[1] == "Left out 6 verse numbers."


@pytest.mark.parametrize(
    "stamp", ["[00:{}.20]", "[00:{}.20][02:10.00]", "[00:{}:20] <00:10.50>", "0:{}\n", "1:02:{} "]
)
def test_a_song_or_a_transcript_gives_its_lines(stamp):
    song = "[ti:Low Tide]\n[ar:Nobody]\n" + stamped(stamp, VERSES)
    book = read(song, "a.lrc", keep_lines=True)
    assert book.text == "\n".join(VERSES)
    assert "4 date or time stamps, 2 song tags" in book.report[1]


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(f"{n} May. Harwich.—{verse}" for n, verse in enumerate(VERSES, 3)),
        "\n\n".join(f"{n} May 1893.\n\n{verse}" for n, verse in enumerate(VERSES, 3)),
        "\n\n".join(f"May {n}, 1893. {verse}\n{verse}" for n, verse in enumerate(VERSES, 3)),
        "\n\n".join(f"9:{n}0 came. {verse}\n\n{verse}" for n, verse in enumerate(VERSES)),
        "2024-03-01\n2024-03-02\n2024-03-03",
        "Nell 9:10 hello\nTom 9:11 hello\nNell 9:12 well\nTom 9:13 well",
        "1.1 Boats\n1.2 Ropes\n1.2.1 Knots\n1.2.2 Splices",
        "1. Boats\n2. Ropes\n3. Knots",
        "10:30 was too late.",
    ],
    ids=range(9),
)
def test_dates_and_numbers_that_belong_to_the_text_stay(text):
    book = read(text)
    assert (book.text, book.report[1:]) == (text, ())
