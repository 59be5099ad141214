"""What cleaning leaves out of a line, what it must keep, and what the person may drop."""

import json
import textwrap

import pytest

import genlab
from genlab.common.errors import GenlabError
from genlab.runs.run import Run
from tests.corpus.builders import read, zip_of
from tests.helpers import QUICK

LINES = ["Nell: is the ferry in", "Tom: not yet", "Nell: then we wait", "Tom: as ever"]
CHAT = "\n".join(LINES)


def chat_of(*lines):
    return "".join(f"[14/03/2024, 09:{n:02}:05] {line}\n" for n, line in enumerate(lines))


@pytest.mark.parametrize(
    "line",
    [
        "Walked to the weir and back.",
        "The Harbour Master of the Upper and Lower Reaches: no boats today",
        "Tom: I love it <3 >",
        "Tom: <hugs>",
        "Tom: null",
        "Tom: This message was deleted",
        "Tom: I sent plan.pdf (page two)",
        "Tom: Finished Thesis.docx",
        "Tom: well...ok.bye",
        "Tom: if a <b and c> d then go",
        "went home - Tom: late",
        "Note to self:",
    ],
)
def test_whatever_a_person_could_have_typed_stays_in_a_chat(line):
    assert read(chat_of(*LINES, line)).text == f"{CHAT}\n{line}"


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("<Médias omis>", ""),
        ("<省略影音內容>", ""),
        ("VID-20240314-WA0007.mp4 (Datei angehängt)\nschau mal", "schau mal"),
        ("Ada Brook.vcf (fichier joint)", ""),
        ("Tide Table.epub (file attached)\nTide Table.epub", ""),
        ("\u200e<adjunto: 0004-AUDIO.opus>", ""),
        ("see \u200e<attached: 0005-PHOTO.jpg>", "see"),
        ("see \u200evideo omitted", "see"),
        ("the tide table.pdf • \u200e2 pages \u200edocument omitted", ""),
        ("read plan.pdf \u200e<This message was edited>", "read plan.pdf"),
        ("https://example.org/a?b=1", ""),
        ("שלום \u200ehello there", "שלום hello there"),
    ],
)
def test_what_an_app_marks_as_its_own_goes(message, kept):
    book = read(chat_of(*LINES, f"Tom: {message}"))
    assert book.text == (f"{CHAT}\nTom: {kept}" if kept else CHAT)


def test_a_files_name_may_have_spaces_if_its_note_recurs():
    files = ["Tom: a.jpg (file attached)", "Tom: the tide table.pdf (file attached)"]
    assert read(chat_of(*LINES, *files)).text == CHAT


def test_a_speaker_goes_with_the_apps_words_though_they_never_speak():
    assert read(chat_of("Rowing club: \u200eNell made this group", *LINES)).text == CHAT


def test_a_speaker_who_is_a_number_gets_a_label():
    names = ["\u202a+44 7700 900123\u202c", "+1 (202) 555‑0100", "ada@example.org"] * 2
    book = read(chat_of(*(f"{name}: line {n}" for n, name in enumerate(names))))
    assert book.text == "\n".join(f"Person {n % 3 + 1}: line {n}" for n in range(6))


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/a_(b)?c=1&d=2#e",
        "https://example.org/wiki/Паром",
        "www.example.org",
        "pic.example.com/Ab3",
        "shop.example.de/dp/B0123",
        "(https://example.org/a)",
        "<ada.brook+boats@mail.example.org>",
        "+44 7700 900123",
        "+12025550100",
        "(202) 555-0100",
        "202.555.0100",
        "07700 900123",
        "020 7946 0000",
        "01 99 00 12 34",
    ],
)
def test_an_address_in_a_sentence_goes_and_is_counted(address):
    book = read(f"Try {address} today, or {address}. Then wait.")
    assert book.text == "Try today, or. Then wait."
    assert book.report[1:] == ("Left out 2 links, e-mail addresses or phone numbers.",)


@pytest.mark.parametrize(
    "text",
    [
        "From 1914-1918, or 01.02.2024 10:30, or 02-03-2024, it cost 1 000 000 000 or +3.50.",
        "Pi is 3.1415926535, e is 0.123456789, and 4821 1234 is the code; see 100-200 or 007.",
        "It was this and/or that, so.be/it, awww.nice, @nell, at 5@10 each.",
        "It ended.Net/gross was fine, said Mr.Co/Ltd on pp. 100-101 1234, with 100 200 3000 men.",
        "[The illustration is missing.] [Illustrious, he said.]",
        "https://a.example/1\nhttps://a.example/2\nada@example.org\n+44 7700 900123",
        'Write print("a\\n") or "b\\n", and keep it in C:\\new\\notes.',
        "\\begin{x}\\newline \\noindent \\end{x}",
    ],
)
def test_what_only_resembles_an_address_or_a_notation_stays(text):
    assert read(text).text == text


def test_notes_on_illustrations_go():
    text = "One.\n\n[Illustration: THE\nFERRY [_Copyright._] ]\n\nTwo [ILLUSTRATION] boats."
    assert read(text).text == "One.\n\nTwo boats."


def test_the_notation_of_other_tools_is_undone():
    text = 'A two @-@ oar <unk> costs 1 @,@ 200 @.@ 5 .\\n\\nShe said \\"no\\".\\r\\nSo.'
    assert read(text).text == 'A two-oar <UNK> costs 1,200.5 .\n\nShe said "no".\nSo.'
    assert read(text, no_clean=True).text == text
    assert read("An <unk> oar.", markers=("<unk>",)).text == "An <unk> oar."


PROSE = " ".join(f"Nell rowed {'very ' * (n % 7)}far on day {n * n}." for n in range(150))
PRINTED = textwrap.wrap(PROSE, 50)
PAGES = ["\n".join(PRINTED[start : start + 10]) for start in range(0, len(PRINTED), 10)]


@pytest.mark.parametrize(
    "page",
    [
        "{text}\nPage {n} of 99\n",
        "{text}\n\n\nPage | {n} Low Water - A. Writer\n\n\n",
        "{text}\n\n   - {n} -\n\n",
        "LOW WATER\n\n{text}\n{n}\n",
        "{head}\n\n{text}\n\n",
        "Low Water\n{text}\n\f",
    ],
)
def test_running_heads_and_feet_go_from_plain_text(page):
    heads = ["{} LOW WATER", "THE FIRST CROSSING {}"]
    pages = [page.format(text=t, n=n, head=heads[n % 2].format(n)) for n, t in enumerate(PAGES, 7)]
    book = read("".join(pages))
    assert book.text.split() == PROSE.split()
    assert book.text.count("\n\n") == sum(page.endswith(".") for page in PAGES[:-1])


@pytest.mark.parametrize("heading", ["Day {}", "{}", "Letter {}", "Chapter {}"])
@pytest.mark.parametrize(
    "body", ["Nell rowed far. Then she slept.\n" * 12, "the tide goes out\n" * 14], ids=["a", "b"]
)
def test_numbered_headings_are_no_running_heads(heading, body):
    text = "\n".join(f"{heading.format(n)}\n\n{body}" for n in range(1, 9))
    assert read(text).text == text.strip()


def test_recurring_lines_are_named_and_stay_until_they_are_dropped():
    calls = ["Tom: Missed call", "Nell: Missed call", "Tom: ok", "Nell: ok", "Tom: Missed call"]
    log = chat_of(*LINES, *calls, "Tom: look")
    book = read(log)
    assert book.recurring == (("Missed call", 3), ("ok", 2))
    assert "“Missed call” (3), “ok” (2)" in book.report[-1]
    assert book.text.count("Missed call") == 3

    book = read(log, drop=("Missed call", "ok"))
    assert (book.text, book.recurring[0]) == (f"{CHAT}\nTom: look", ("Missed call", 3))
    assert book.report[2:] == ("Dropped “Missed call” 3 times.", "Dropped “ok” 2 times.")


def test_one_word_answers_do_not_crowd_out_a_notice():
    answers = [f"Tom: ok{letter}" for letter in "abcdefghijklmnop"] * 3
    lines = [line for line, _ in read(chat_of(*answers, *["Nell: Missed call"] * 2)).recurring]
    assert (lines[0], lines[-1]) == ("oka", "Missed call")


def test_lines_may_recur_across_files_and_among_prose():
    files = {f"{n}.txt": f"{page}\n\nShare this story\n" for n, page in enumerate(PAGES)}
    assert read(zip_of(files)).recurring[0] == ("Share this story", len(PAGES))


def test_a_novels_report_names_no_lines(corpora):
    for path in (corpora / "en").iterdir():
        assert read(path.read_bytes()).recurring == (), path.name


@pytest.mark.parametrize(
    ("text", "phrase", "kept"),
    [
        ("tideRead moreThe end", "Read more", "tide The end"),
        ("One Read\nmore two.", " Read  more ", "One two."),
        ("the tide12Share\nShared boats", "Share", "the tide12\nShared boats"),
        ("One\nShare\ntwo", "Share", "One\ntwo"),
        ("a.b [x]* axb", "[x]*", "a.b axb"),
        ("One two.", "", "One two."),
    ],
)
def test_a_phrase_is_dropped_wherever_it_stands(text, phrase, kept):
    assert read(text, drop=(phrase,)).text == read(text, drop=(phrase,), no_clean=True).text == kept


def test_python_takes_one_phrase_or_column_or_several(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(json.dumps([{"q": "Who rows", "a": "Nell does", "by": "Tom"}] * 2))

    def words(**options):
        return set(genlab.build_vocabulary(path, no_unk=True, **options).entries)

    assert words(column="q", drop="Who") == {"rows"}
    assert words(column=["q", 2], drop=["Who", "does"]) == {"rows", "nell"}
    with pytest.raises(GenlabError, match="drop must be"):
        words(drop=3)


@pytest.mark.parametrize("verb", ["resume", "repeat"])
def test_a_run_keeps_its_columns_and_phrases_and_a_download_asks_for_the_phrases(
    verb, tmp_path, command, refusal
):
    table, run, file, copy = (tmp_path / name for name in ("a.json", "run", "a.genlab", "copy"))
    table.write_text(json.dumps([{"q": page, "a": "Yes. Sent by Quillon"} for page in PAGES]))
    drop = "--drop", "Sent by Quillon"
    command("train", table, "--column", "q", "--column", "a", *drop, "--out", run, *QUICK)
    text = Run(run).text()
    assert "Yes." in text and "Quillon" not in text

    def more(name):
        return ("--steps", 1) if verb == "resume" else ("--out", tmp_path / name)

    command("export", run, "--out", file)
    command(verb, run, table, *more("first"))
    command("import", file, "--out", copy)
    assert "phrases that were dropped" in refusal(verb, copy, table, *more("second"))
    command(verb, copy, table, *drop, *more("second"))
    assert Run(copy).text() == text
