"""A page says only what happened."""

import json

import numpy as np
import pytest

from genlab.common.wording import distinct_names, percent
from genlab.music import events
from genlab.translation.languages import EOS
from genlab.ui.components import charts
from tests.helpers import STORY, vocabulary_of


@pytest.fixture
def drawn(monkeypatch):
    """The rows and the specification of each chart."""
    shown = []
    monkeypatch.setattr(charts, "show", lambda rows, spec, *_: shown.append((rows, spec)))
    return shown


def test_rounding_never_reaches_all_or_none():
    assert [*map(percent, (0, 1e-5, 0.5, 0.99999, 1))] == [
        "0.0%",
        "<0.1%",
        "50.0%",
        "99.9%",
        "100.0%",
    ]


def test_a_numbered_name_hides_no_other():
    assert distinct_names(["a", "a", "a (2)"]) == ["a", "a (3)", "a (2)"]


def test_the_page_and_the_table_count_the_same_part(story):
    story.open("vocabulary").set("selectbox", "Count", "train").tab("vocabulary_tab", "All entries")
    assert "Nothing is lost in the training part" in story.says
    story.set("select_slider", "Vocabulary size", 500)
    counts = story.at.dataframe[0].value["Count in the training part"]
    assert f"UNK stands {counts.iloc[-1]:,} times" in story.says
    assert story.metric("Tokens") == f"{counts.sum():,}"


def test_one_lost_token_is_not_full_coverage(story):
    story.open("vocabulary").set("number_input", "Exact size", len(vocabulary_of(STORY)) - 1)
    assert story.metric("Text covered") == "99.9%"
    assert "1 unique token, for which UNK stands 1 time." in story.says


def test_a_text_with_no_tokens_breaks_no_page(app):
    app.widget("text_area", "Your text").set_value("---")
    app.press("Use this text").open("vocabulary").set("selectbox", "Hyphens", "drop")
    assert "no tokens" in app.errors
    for page in ("text", "train", "compare"):
        app.open(page)
    assert not app.open("vocabulary").set("selectbox", "Hyphens", "split").errors


def test_an_error_names_no_flag_and_blocks_training(story):
    story.open("vocabulary").set("toggle", "No UNK", True).open("train")
    assert "UNK" in story.errors
    assert "--" not in story.says
    assert story.widget("button", "Train").disabled


def test_the_line_stands_at_the_vocabularys_size(drawn):
    charts.frequency_charts(np.arange(53, 0, -1), 256)
    assert '[{"rank": 256}]' in json.dumps(drawn[0][1])


def test_a_note_struck_as_the_prompt_ends_is_generated(drawn):
    prompt = [60, events.WAIT + 9, 64]
    charts.piano_roll(events.decode([*prompt, 67, events.WAIT]), events.decode(prompt))
    assert [row["part"] for row in drawn[0][0]] == ["Prompt", "Prompt", "Generated"]


def test_the_page_says_where_the_sound_stops(app, monkeypatch):
    monkeypatch.setattr("genlab.music.audio.AUDIO_SECONDS", 2)
    assert "The sound stops after 2 s" in app.open("music").says


def test_a_translation_that_was_cut_shows_no_eos(app, monkeypatch):
    assert "cut off" not in app.open("translate").says
    monkeypatch.setattr("genlab.translation.translator.translate_all", lambda *_: [[9, 9, 9]])
    assert "cut off at the length limit" in app.settle().says
    assert EOS not in app.view("translation_view")["panels"][1]["rows"]["index"]


def test_two_vocabularies_are_the_chosen_models(app):
    going_in = app.open("translate").view("translation_view")["panels"][0]["rows"]
    app.tab("translation_tab", "Two vocabularies")
    assert app.view("pair_view")["panels"][0]["rows"] == going_in
    assert [app.at.dataframe[0].value["Token"][i] for i in going_in["index"]] == going_in["token"]


def test_a_continuation_can_be_undone_with_one_click(app, run):
    before = run.checkpoint()
    app.open("models").set("number_input", "Learning rate", 0.5).press("Continue training").train()
    assert "made the model worse" in app.says
    app.press("Go back to the model of 120 steps")
    assert run.checkpoint() == before
    assert "worse" not in app.says
