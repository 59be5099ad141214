import csv
import io

import pytest

from genlab.common.folders import DATA
from genlab.export.sharing import export_run
from genlab.runs.run import find_runs
from genlab.training.device_choice import available_devices
from genlab.ui.components.files import as_csv, file_name
from tests.helpers import STORY, vocabulary_of

PAGES = [
    "text",
    "vocabulary",
    "train",
    "generate",
    "compare",
    "inside",
    "models",
    "translate",
    "music",
]
GUTENBERG = b"""Header
*** START OF THE PROJECT GUTENBERG EBOOK TALE ***
Once upon a time.
*** END OF THE PROJECT GUTENBERG EBOOK TALE ***
"""


@pytest.mark.parametrize("page", PAGES)
def test_every_page_works_on_a_first_visit(app, page):
    assert not app.open(page).errors
    assert app.at.main.get("bidi_component") or app.at.dataframe, (
        "a demo or the sample has something to show"
    )


def test_boilerplate_is_reported_and_can_be_kept(app):
    assert "Left out Project Gutenberg" in app.upload("tale.txt", GUTENBERG).says
    assert app.view("ends")["texts"][0]["spans"] == ["Once upon a time."]
    assert "Header" in app.set("toggle", "Leave out", False).view("ends")["texts"][0]["spans"][0]


def test_a_bad_file_leaves_the_book_in_place(story):
    assert "is empty" in story.upload("nothing.txt", b"").errors
    assert story.at.title[0].value == "The Ferry at Low Water"


def test_offline_the_catalogue_points_to_the_story(app, monkeypatch):
    def offline(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr("genlab.common.fetching.urlopen", offline)
    assert "bundled story" in app.press("Download and use").errors


def test_a_text_too_short_to_train_on_still_gets_its_vocabulary(app):
    app.widget("text_area", "Your text").set_value("The cat saw the dog.")
    assert app.press("Use this text").open("vocabulary").metric("Entries") == "6"
    assert "too short" in app.open("train").errors


def test_the_slider_turns_words_into_unk_and_sizes_the_model(story):
    size = len(vocabulary_of(STORY))
    assert story.open("vocabulary").metric("Entries") == f"{size:,}"
    assert story.view("passage_view")["marks"]["lost"] == []
    story.set("select_slider", "Vocabulary size", 20)
    assert len(story.view("passage_view")["marks"]["lost"]) > 20
    assert "`vocab_size` = 20*" in story.open("train").says
    assert story.open("vocabulary").widget("number_input", "Exact size").value == 20


def test_encoding_and_decoding(story):
    story.open("vocabulary").set("text_input", "Text to encode", "The Zorp")
    rows = story.view("encoded")["panels"][0]["rows"]
    assert (rows["typed"], rows["token"]) == (["", "Zorp"], ["the", "<UNK>"])
    story.set("text_input", "Indexes to decode", str(rows["index"]))
    assert story.view("decoded")["texts"][0]["spans"] == ["The", " <UNK>"]
    assert "no index 99999" in story.set("text_input", "Indexes to decode", "99999").errors
    assert "'zorp' is not in the vocabulary" in story.set("toggle", "No UNK", True).errors


def test_the_table_lists_every_entry(story):
    table = story.open("vocabulary").tab("vocabulary_tab", "All entries").at.dataframe[0].value
    assert f"{len(table):,}" == story.metric("Entries")


def test_one_sentence_three_ways(story):
    story.open("vocabulary").tab("vocabulary_tab", "Ways to split")
    panels = story.set("text_input", "A sentence", "The ambassador left.").view("splits")
    words, subwords, characters = (len(panel["rows"]["index"]) for panel in panels["panels"])
    assert words < subwords < characters


def test_an_absent_device_is_refused(story):
    absent = next(name for name in ("cuda", "mps") if name not in available_devices())
    assert (
        f"no {absent.upper()} device"
        in story.open("train").set("selectbox", "Device", absent).errors
    )


def test_a_model_keeps_its_own_vocabulary_when_the_page_changes(story):
    story.open("vocabulary").set("select_slider", "Vocabulary size", 50)
    story.open("train").press("Train").train()
    story.open("vocabulary").set("select_slider", "Vocabulary size", 500).open("generate")
    assert "50-word" in story.selected("Model")
    assert max(story.view("writing_view")["panels"][-1]["rows"]["index"]) < 50


def test_renaming_importing_and_deleting(app, run, home):
    app.open("models").widget("text_input", "New name").set_value("**Mine**")
    assert app.press("Save the name").selected("Run") == "**Mine**"
    data = export_run(run)
    assert find_runs(home) == [run]
    app.press("Delete it").upload("mine.genlab", data)
    [copy] = find_runs(home)
    assert copy.info().name == "**Mine**"
    assert not app.open("generate").at.file_uploader, "the bundled story is not asked for"
    assert copy.has_text()


@pytest.mark.parametrize("file", ["run.json", "model.safetensors"])
def test_a_damaged_run_breaks_no_list_and_can_be_deleted(app, run, file):
    (run.folder / file).write_text("{")
    for page in ("generate", "compare"):
        assert app.open(page).at.get("bidi_component")
    app.open("models").select("Run", app.widget("selectbox", "Run").options[0])
    assert "damaged" in app.errors
    assert len(app.at.dataframe[0].value) > 1
    app.press("Delete it")
    assert not run.folder.exists()


def test_a_demo_cannot_be_changed(app):
    labels = {button.label for button in app.open("models").at.button}
    assert labels == {"Generate text"}


def test_translating_with_swapped_columns(app, home):
    app.open("translate").tab("translation_tab", "Train your own")
    app.set("toggle", "Swap", True)
    source, target = app.selected("From"), app.selected("Into")
    assert (source[0], target[0]) == ("2", "1")
    app.press("Train").train()
    [run] = find_runs(home)
    assert run.text().startswith("Bonjour")
    assert run.info().name.endswith(f"{source[3:]} → {target[3:]}")
    app.tab("translation_tab", "Two vocabularies")
    assert app.view("pair_view")["panels"][1]["rows"]["token"][-4:] == ["<EOS>", *["<PAD>"] * 3]


def test_a_midi_file_is_shown_as_events(app):
    app.open("music").tab("music_tab", "Note events")
    app.at.file_uploader[0].upload("mine.mid", (DATA / "tunes" / "lantern-waltz.mid").read_bytes())
    app.tab("music_tab", "Note events")
    assert "mine.mid. Read 1 piece" in app.says
    assert app.view("music_view")["panels"][0]["rows"]["token"][0].startswith("velocity")


def test_no_cell_runs_as_a_formula_and_no_name_is_a_path():
    rows = [{"token": token, "count": -1} for token in ("=1+1", " @x", "-", "-1", "é")]
    cells = list(csv.reader(io.StringIO(as_csv(rows).decode("utf-8-sig"))))
    assert [row[0] for row in cells] == ["token", "'=1+1", "' @x", "-", "'-1", "é"]
    assert cells[1][1] == "-1"
    assert file_name("../../étoile <b>") == "étoile-b"
    assert file_name("हिन्दी कहानी นิทานเรื่องนี้") == "हिन्दी-कहानी-นิทานเรื่องนี้"
