"""Verse, lists, tables, encodings and parallel files on the pages."""

from genlab.runs.run import find_runs
from tests.book.test_forms import NAMES
from tests.corpus.builders import zip_of
from tests.helpers import STORY

LIST = "\n".join(NAMES).encode()
VERSE = b"The ferry waits below the hill\nAnd no one comes to call\n" * 30
TABLE = b"id,title,text\n1,Tide,The boat left early today\n2,Rain,It came back very late\n"


def form(app):
    return app.widget("segmented_control", "What is it")


def choose_form(app, name):
    form(app).set_value(name)
    return app.settle()


def begins(app):
    return app.view("ends")["texts"][0]["spans"][0]


def test_each_new_text_gets_its_suggested_form(app):
    for text, suggested in ((VERSE, "verse"), (LIST, "list"), (STORY.encode(), "prose")):
        assert form(app.upload("a.txt", text)).value == suggested
        assert ("\n" in begins(app)) == (suggested != "prose")


def test_a_list_read_as_prose_is_offered_characters_in_one_click(app, new_tab):
    assert "badly" not in app.upload("names.txt", LIST).says
    assert "Words suit this text badly" in choose_form(app, "prose").says
    assert "Words suit this text badly" in new_tab().open("train").says
    assert "badly" not in app.press("Use characters").says
    assert app.open("vocabulary").widget("segmented_control", "What is an").value == "char"


def test_a_lists_model_writes_whole_items_and_says_how_many_are_new(app):
    app.upload("names.txt", LIST).press("Train on").train().open("generate")
    assert "New, not in the list: " in app.says
    assert app.view("writing_view")["texts"][0]["spans"][-1] == "\n"


def test_a_verse_prompt_keeps_its_lines(app):
    app.upload("poem.txt", VERSE).press("Train on").train().open("generate")
    app.type("The hill\nAnd")
    assert app.view("writing_view")["panels"][0]["rows"]["token"] == ["the", "hill", "¶", "and"]


def test_a_special_token_in_the_text_is_taken_as_a_marker(app):
    app.upload("tales.txt", b"The cat sat down. <|endoftext|> The dog ran off. <|endoftext|>")
    assert "Kept whole, as markers: <|endoftext|>" in app.says
    assert "<|endoftext|> 2" in app.open("vocabulary").html


def test_a_column_is_named_and_can_be_picked(app, new_tab):
    assert app.upload("posts.csv", TABLE).widget("multiselect", "Columns").value == ["text"]
    assert begins(app.set("multiselect", "Columns", ["title", "text"])).startswith("Tide The")
    assert begins(app.set("multiselect", "Columns", ["title"])) == "Tide Rain"
    assert begins(new_tab()) == "Tide Rain"
    assert begins(app.upload("other.txt", b"No table here.")) == "No table here."


def test_a_guessed_encoding_is_shown_and_any_choice_can_be_undone(app):
    app.upload("a.txt", "Le café était déjà fermé. ".encode("cp1252") * 9)
    assert "is a guess" in app.says
    guessed = begins(app)
    assert "café" in begins(app.select("Read as", "Western European (Windows-1252)"))
    assert "cafй" in begins(app.select("Read as", "Cyrillic (Windows-1251)"))
    assert "unreadable" in app.select("Read as", "UTF-8").says
    assert begins(app.select("Read as", "UTF-16").select("Read as", "Best guess")) == guessed


def test_markers_are_typed_and_an_impossible_one_blocks_nothing(story):
    size = story.open("vocabulary").metric("Entries")
    assert "cannot be a marker" in story.set("text_area", "Markers", "<UNK>").says
    assert story.metric("Entries") == size
    story.set("text_area", "Markers", "<a>\n\nEND").set("text_input", "Text to encode", "<a>END")
    assert story.view("encoded")["panels"][0]["rows"]["token"] == ["<a>", "END"]
    story.widget("segmented_control", "What is an").set_value("char")
    assert not story.settle().errors


def test_two_parallel_files_make_pairs_in_either_direction(app, home):
    english = "".join(f"I see {n} boats\n" for n in range(30)).encode()
    french = "".join(f"Je vois {n} bateaux\n" for n in range(30)).encode()
    app.open("translate").tab("translation_tab", "Train your own")
    assert "translation's file" in app.upload("a.en", english).errors
    assert "Read 30 pairs" in app.upload("a.en", english, ("a.fr", french)).says
    app.set("toggle", "Swap", True).press("Train")
    [run] = find_runs(home)
    assert (run.info().name, run.text()[:7]) == ("a.fr → a.en", "Je vois")
    assert "sample pairs.tsv: Read" in app.press("Remove").says


def test_the_pages_agree_about_a_list(app):
    names = [f"{a}{b}{c}a" for a in "bdklmn" for b in "aeiou" for c in "lnrst"]
    app.upload("names.txt", "\n".join(names).encode())
    assert f"That makes {5 * len(names)} tokens" in app.says
    app.press("Train on").train().open("vocabulary")
    assert app.metric("Tokens") == str(5 * len(names))
    app.select("Follow a textbook", "Liu, chapter 8").select("Follow a textbook", "No textbook")
    assert app.metric("Tokens") == str(5 * len(names))
    app.open("inside").set("text_input", "A sentence", "ma")
    assert app.view("sentence_view")["panels"][0]["rows"]["token"] == ["¶", "m", "a"]


def test_a_long_report_is_whole(app):
    app.upload("tales.zip", zip_of({f"{n}.txt": f"Tale {n} is short." for n in range(60)}))
    assert "tales.zip/59.txt" in app.says


def test_a_recurring_line_goes_with_a_tick_and_any_phrase_when_typed(app, new_tab):
    lines = ["Missed call", "Is it in?", "Missed call", "Not yet. Sent by ferry"]
    chat = "".join(f"3/14/24, 9:1{n} AM - Pia: {line}\n" for n, line in enumerate(lines))
    app.upload("chat.txt", chat.encode()).set("checkbox", "Missed call (2)", True)
    assert begins(app) == "Pia: Is it in?\nPia: Not yet. Sent by ferry"
    assert app.widget("text_area", "Phrases").value == "Missed call"
    app.set("text_area", "Phrases", "Missed call\n\n Sent by ferry ")
    assert begins(new_tab()) == "Pia: Is it in?\nPia: Not yet."
    assert begins(app.set("checkbox", "Missed call (2)", False)).count("Missed call") == 2


def test_dropping_the_whole_text_can_be_undone(app):
    app.upload("a.txt", b"Low water.").set("text_area", "Phrases", "Low water.")
    assert "Nothing is left of a " in app.errors
    assert begins(app.set("text_area", "Phrases", "")) == "Low water."
