"""The page that a person and a model write on together."""

import pytest

from genlab.workspace.drafts import Drafts
from genlab.workspace.workspace import Workspace
from genlab.writing.draft import Draft, Passage
from genlab.writing.options import WritingOptions
from tests.helpers import STORY


@pytest.fixture
def drafts(app, home):
    return Drafts(Workspace(home, app.queue))


@pytest.fixture
def page(app, run):
    return app.open("generate")


def cards(app, number):
    return app.view("writing_view")["panels"][number]["rows"]


def open_texts(app):
    return app.tab(f"texts {app.at.session_state['desk'].draft_id}", True)


def test_typed_words_stay_and_an_unknown_one_goes_in_as_unk(page):
    view = page.type("Nell saw a ZORP").press("Write").view("writing_view")
    assert page.text.startswith("Nell saw a ZORP")
    assert (view["marks"]["typed"], view["marks"]["unknown"]) == ([0, 1, 2, 3], [3])
    assert (cards(page, 0)["typed"][3], cards(page, 0)["token"][3]) == ("ZORP", "<UNK>")
    assert view["new_from"] == view["pickable"][0] == 4
    assert len(view["draws"]) == len(cards(page, 1)["index"]) >= 50
    assert page.metric("Copied, of all").endswith("%")


def test_unk_cannot_be_picked_while_it_is_turned_off(page):
    def turned_off():
        candidates = page.view("writing_view")["inspection"]["candidates"]
        return [each["token"] for each in candidates if each["turned_off"]]

    assert turned_off() == ["<UNK>"]
    page.set("toggle", "Allow UNK", True)
    assert turned_off() == []


def test_a_held_seed_goes_on_alike_by_token_or_at_once(page):
    page.set("toggle", "Hold the seed", True).type("Nell").press("Write")
    whole = cards(page, 1)["index"]
    page.press("Undo").press("One token").press("One token")
    assert cards(page, 1)["index"] == whole[:2]


def test_a_style_a_model_and_a_reload_change_nothing_that_is_written(page, new_tab):
    first = page.text
    text = page.press("Write").press("Write").text
    assert text.startswith(first)
    assert page.set("segmented_control", "Style", "wild").text == text
    assert page.select("Model", "Demo: Pride and Prejudice · head start").text == text
    assert cards(page, 1)["index"] == [], "this model has predicted nothing yet"
    reloaded = new_tab().open("generate")
    assert reloaded.text == text
    assert reloaded.press("Undo").press("Undo").text == first
    assert reloaded.press("Redo").press("Redo").text == text


def test_three_ways_on_are_offered_and_none_is_written_yet(page, new_tab):
    text = page.text
    offers = page.press("Offer three").view("writing_view")["editor"]["offers"]
    assert (len(set(offers)), page.text) == (3, text)
    assert new_tab().open("generate").view("writing_view")["editor"]["offers"] == offers


def test_a_stale_tab_writes_on_from_the_latest_text(page, new_tab):
    stale = new_tab().open("generate")
    text = page.press("Write").text
    assert stale.press("Write").text.startswith(text)


def test_a_model_fresh_from_training_begins_a_text_and_the_last_is_kept(page):
    page.type("My own words").open("models").press("Generate text").open("generate")
    assert "My own words" not in page.text
    assert open_texts(page).press("My own words").text == "My own words"


def test_each_tab_keeps_to_its_own_text(page, new_tab):
    text = page.text
    new_tab().open("generate").type("Another story", anew=True)
    assert page.set("segmented_control", "Style", "wild").text == text


def test_writing_with_a_model_that_another_tab_deleted_says_so(page, new_tab):
    text = page.text
    new_tab().open("models").press("Delete it")
    assert "has been deleted" in page.press("Write").says
    assert page.text == text


def test_a_stale_tabs_typing_is_kept_as_a_new_text_and_the_page_says_so(page, new_tab, drafts):
    stale = new_tab().open("generate")
    shortened, written = stale.text[:-1], page.press("Write").text
    assert "kept as a new text" in stale.type(shortened).says
    assert (stale.text, page.settle().text) == (shortened, written)
    assert list(drafts.texts().values()) == [shortened, written]
    assert "kept as a new text" not in stale.press("Write").says


def test_a_damaged_text_is_named_and_left_alone(page, new_tab, drafts):
    path = drafts.path(drafts.open_id())
    path.write_bytes(damaged := path.read_bytes()[:-9])
    reloaded = new_tab().open("generate")
    assert "file is damaged" in reloaded.says
    assert reloaded.type("A").text == "A"
    assert path.read_bytes() == damaged
    [button] = open_texts(reloaded).at.get("download_button")
    assert "damaged" in button.label


def test_a_text_can_be_deleted_and_brought_back_with_its_versions(page):
    first = page.text
    assert open_texts(page.type("My own words")).press("Delete").text == ""
    assert "Deleted: My own words" not in page.open("models").says
    assert open_texts(page.open("generate")).press("Bring it back").text == "My own words"
    assert page.press("Undo").text == first


def test_the_copy_check_covers_all_that_the_model_wrote_and_nothing_typed(page, drafts):
    words = STORY.split()
    copied, typed = (" ".join(words[start : start + 30]) for start in (20, 80))
    draft = Draft(passages=[Passage(copied, WritingOptions())])
    drafts.revise(drafts.open_id(), drafts.history(drafts.open_id()).version_id, draft)
    before = page.settle().view("writing_view")["marks"]["copied"], page.metric("Copied, of all")
    page.type(f"{copied} {typed}")
    assert before[0]
    assert (page.view("writing_view")["marks"]["copied"], page.metric("Copied, of all")) == before
