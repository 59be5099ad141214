"""Posts as apps export them: in scripts, encoded twice, and newest first."""

import json

import pytest

from genlab.common.errors import GenlabError
from tests.corpus.builders import csv_of, read, xlsx_of, zip_of

POSTS = ["The ferry is in.", "Off we go.", "Half way over.", "Home at last."]
TEXT = "\n\n".join(POSTS)
RECORDS = json.dumps([{"tweet": {"full_text": post}} for post in POSTS], indent=1)


def twice_encoded(text, encoding="latin-1"):
    return text.encode().decode(encoding)


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Rope &amp; oars &lt;3 &#39;ok&#x27; &amp;amp; more", "Rope & oars <3 'ok' & more"),
        (twice_encoded("À bientôt 😀"), "À bientôt 😀"),
        (twice_encoded("Паром ушёл"), "Паром ушёл"),
        (twice_encoded("Nell’s café", "cp1252"), "Nell’s café"),
        ('<p>Low <a href="/x">tide</a></p><p>A<br />B &lt;b&gt;</p>', "Low tide\n\nA\nB <b>"),
        ("<!-- wp:table --><td>Low</td><td>tide</td><script>go()</script>", "Low\n\ntide"),
        *((text, text) for text in ["“NÃO”, ﬁne，R&D; ?a=1&copy=2", "If a <b and c> d, <Enter>"]),
    ],
)
def test_a_cell_is_read_as_it_was_typed(written, typed):
    rows = [["id", "text"], [1, written]]
    files = {"a.csv": csv_of(rows), "a.xlsx": xlsx_of(A=rows), "a.json": json.dumps([written])}
    for name, data in files.items():
        book = read(data, name)
        assert book.text == typed
        assert ("Undid HTML or double encoding in 1 row." in book.report) == (written != typed)


@pytest.mark.parametrize(
    ("heading", "dates"),
    [
        ("when", ["2023-12-31", "2024-01-02", "2024-02-01", "2024-11-05"]),
        ("at", [f"2024-03-14T{t}" for t in ("10:00+02:00", "09:00Z", "05:00-05:00", "11:00Z")]),
        (
            "timestamp_ms",
            [999_999_999_000, 1_000_000_000_000, 1_700_000_000_000, 1_700_000_000_001],
        ),
        ("date", ["45365", "45365.5", "45366", "45400"]),
        ("ts", ["1700000000.1", "1700000000.2", "1700000060.0", "1700000120.0"]),
        ("created_at", [f"Mon {m} 01 09:00:00 +0000 2021" for m in ("Feb", "Mar", "May", "Nov")]),
        ("Datum", ["02.01.2024", "01.02.2024", "03.02.2024", "01.03.2024"]),
        ("fecha", ["2/1/24", "13/1/24", "1/2/24", "1/3/24"]),
        ("date", ["1/2/24 9:00 AM", "1/2/24 1:00 PM", "1/13/24 9:00 AM", "2/1/24 9:00 AM"]),
        ("date", ["1/1/24", "1/2/24", "1/3/24", "1/4/24"]),
        ("posted", ["May 3, 2020", "June 1, 2020", "April 9, 2021", "May 1, 2021"]),
        ("日付", ["2024年3月9日", "2024年3月14日", "2024年10月1日", "2025年1月1日"]),
    ],
)
@pytest.mark.parametrize("order", [(3, 2, 1, 0), (2, 0, 3, 1)])
def test_dated_records_are_read_oldest_first(heading, dates, order):
    records = [{heading: dates[n], "text": POSTS[n]} for n in order]
    table = csv_of([[heading, "text"], *(record.values() for record in records)])
    for book in (read(json.dumps(records)), read(table, "a.csv")):
        assert book.text == TEXT
        assert book.report[-1] == f"Put the rows oldest first, by “{heading}”."


def test_records_of_one_day_go_by_their_time_or_else_by_the_files_direction():
    days = ["2024-03-15", "2024-03-15", "2024-03-14", "2024-03-14"]
    assert read(csv_of(zip(days, POSTS[::-1], strict=True)), "a.csv").text == TEXT
    rows = [[days[0], f"{8 + n}:00", POSTS[n]] for n in (2, 0, 3, 1)]
    assert read(csv_of(rows), "a.csv").text == TEXT


def test_dates_whose_order_is_in_doubt_are_not_guessed():
    rows = zip(["date", "3/1/24", "1/2/24", "2/1/24", "1/3/24"], ["text", *POSTS], strict=True)
    book = read(csv_of(rows), "a.csv")
    assert book.text == TEXT
    assert book.report[-1].startswith("The rows keep their order, since the dates in “date” are")


@pytest.mark.parametrize("heading", ["id", "sentence_id", "candidate", "creator_id", "edited_time"])
def test_an_id_or_the_time_of_an_edit_orders_nothing(heading):
    records = [{heading: 1_700_000_000 - n, "text": post} for n, post in enumerate(POSTS)]
    assert read(json.dumps(records)).text == TEXT


def test_without_cleaning_the_rows_are_as_the_file_has_them():
    table = "date,text\n2024-03-15,Rope &amp; oars\n2024-03-14,Tea"
    assert read(table, "a.csv", no_clean=True).text == "Rope &amp; oars\n\nTea"


@pytest.mark.parametrize(
    "script",
    [
        "window.YTD.tweets.part0 = {}",
        "Grailbird.data.tweets_2013_01 = \n {}",
        "// My posts\nconst posts={};\n",
        "export default {};",
        "show({});",
    ],
)
def test_json_in_a_script_is_json(script):
    assert read(script.format(RECORDS), "a.js").text == TEXT


def test_a_program_is_text_and_a_script_cut_short_is_refused():
    program = 'sizes = {"a": 1}\nprint(sizes)'
    assert read(program, "a.js").text == program
    with pytest.raises(GenlabError, match=r"^a\.js is truncated or damaged"):
        read(f"window.YTD.tweets.part0 = {RECORDS[:-30]}", "a.js")


@pytest.mark.parametrize("folder", ["", "twitter-2024/"])
def test_a_twitter_archive_gives_its_tweets(folder):
    tweets = [{"created_at": f"2024-03-1{n}", "full_text": post} for n, post in enumerate(POSTS)]
    members = {
        "Your archive.html": "<html><p>Open me.</p></html>",
        "data/README.txt": "This archive holds your data.",
        "data/like.js": 'window.YTD.like.part0 = [{"fullText": "Not mine."}]',
        "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps(tweets[2:])}",
        "data/tweets-part1.js": f"window.YTD.tweets.part1 = {json.dumps(tweets[:2])}",
    }
    book = read(zip_of({folder + path: text for path, text in members.items()}))
    assert (book.text, book.warnings) == (TEXT, ())
    assert book.report[-1] == "Left out 3 other Twitter archive files."


def test_a_saved_pages_script_is_no_twitter_archive():
    assert read(zip_of({"a.txt": TEXT, "a_files/tweet.js": "embed();"})).text == TEXT


def test_short_posts_are_suggested_as_lines_and_long_ones_as_prose():
    posts = [f"{post} Nobody on the bank had thought that it would be." for post in POSTS]
    assert read(json.dumps(posts), "a.json").form == "verse"
    assert read(json.dumps([post * 9 for post in posts]), "a.json").form == "prose"


def test_a_long_post_takes_the_place_of_its_cut_copy():
    long = "The water rose & rose. " * 20 + "Then it fell."
    cut = f"@tom {long[:250].replace('&', '&amp;')}… https://t.example/a"
    tweets = [{"full_text": post} for post in (POSTS[0], cut, POSTS[1])]
    notes = [{"noteTweet": {"core": {"text": text}}} for text in (long, POSTS[2])]
    members = {
        "data/tweets.js": f"window.YTD.tweets.part0 = {json.dumps(tweets)}",
        "data/note-tweet.js": f"window.YTD.note_tweet.part0 = {json.dumps(notes)}",
    }
    assert read(zip_of(members)).text.split("\n\n") == [POSTS[0], long, *POSTS[1:3]]
    book = read(zip_of(members | {"data/note-tweet.js": "window.YTD.note_tweet.part0 = [ ]"}))
    assert book.warnings == ()


@pytest.mark.parametrize(
    "key", ["{}", "2024-03-0{}", "post_{}", "aaaaaaa{}-bbbb-cccc-dddd", "-Nx{1}"]
)
def test_an_object_whose_keys_are_ids_is_a_list(key):
    keyed = {key.format(n, "abcd"[n]): {"by": "nell", "text": post} for n, post in enumerate(POSTS)}
    for whole in (keyed, {"posts": keyed}):
        assert read(json.dumps(whole), "a.json").text == TEXT


def test_numbered_fields_are_still_columns():
    record = {"sentence1": "The ferry is in.", "sentence2": "Off."}
    assert read(json.dumps([record] * 2)).columns == ("sentence1", "sentence2")


def test_a_chatbots_export_gives_its_messages_and_not_the_account():
    def talk(number):
        ids = [f"{number:08}-aaaa-bbbb-cccc-{turn:012}" for turn in range(len(POSTS))]
        turns = {
            id: {"id": id, "message": {"content": {"parts": [post]}}, "children": ids}
            for id, post in zip(ids, POSTS, strict=True)
        }
        return {"title": "Ferry", "mapping": {"root": {"message": None}} | turns}

    members = {
        "conversations.json": json.dumps([talk(number) for number in range(300)]),
        "user.json": json.dumps({"id": "user-1", "email": "ada@example.org", "plus": False}),
    }
    book = read(zip_of(members))
    assert book.text == "\n\n".join(["\n".join(POSTS)] * 300)
    assert "user.json is a program's file" in book.warnings[0]


@pytest.mark.parametrize("indent", [None, 1])
def test_json_that_is_cut_anywhere_is_called_truncated(indent):
    whole = json.dumps([{"text": "Low water…", "seen": False, "n": -1.5}] * 2, indent=indent)
    for end in range(12, len(whole)):
        with pytest.raises(GenlabError, match=r"^a\.json is truncated"):
            read(whole[:end], "a.json")


def test_json_with_a_trailing_comma_is_not_called_truncated():
    with pytest.raises(GenlabError, match=r"^a\.json is not valid JSON"):
        read('[{"text": "Low water."},]', "a.json")
