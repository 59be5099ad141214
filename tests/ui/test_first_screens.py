import math

import numpy as np
import pytest

from genlab.runs.run import find_runs
from genlab.ui.components.history import PLOT_HEIGHT
from genlab.ui.screens.text_writing import PREVIEWING
from tests.helpers import STORY, vocabulary_of


def test_the_sidebar_names_only_a_book_that_was_chosen(app, run):
    assert "Book" not in app.at.sidebar.caption[0].value
    app.upload("tale.txt", b"The cat saw the dog.").open("models")
    [facts] = [each.value.replace("\u2060", "") for each in app.at.sidebar.caption]
    assert all(fact in facts for fact in ("tale", "6 words, counting UNK", run.info().name))


def test_the_first_screen_writes_the_same_prompt_at_each_size(app):
    view = app.set("text_input", "Prompt", "Jane walked to Netherfield").view("writing")
    assert "".join(view["texts"][0]["spans"]).startswith("Jane walked to Netherfield")
    assert not view["marks"]["unk"]
    for position, index in list(enumerate(view["panels"][0]["rows"]["index"]))[4:]:
        assert [each["id"] for each in view["draws"][str(position)] if each["chosen"]] == [index]
    assert app.widget("select_slider", "Words").options == ["30", "100", "500", "2,000", "6,119"]
    spans = app.set("select_slider", "Words", 30).view("writing")["texts"][0]["spans"]
    assert spans[:4] == ["<UNK>", " <UNK>", " to", " <UNK>"]
    assert " <UNK>" in spans[4:]
    assert app.press("Mr. Darcy").widget("text_input", "Prompt").value == "Mr. Darcy"


def written(app):
    return "".join(app.view("writing")["texts"][0]["spans"])


def test_the_first_screen_becomes_the_books_and_its_slider_is_the_vocabularys_size(story, home):
    prompt = story.widget("text_input", "Prompt").value
    assert prompt in STORY
    assert written(story).startswith(prompt)
    assert "<UNK>" not in written(story)
    assert "has read other English novels" in story.says
    assert not story.widget("expander", "What was read").proto.expanded

    view = story.set("select_slider", "Words that it knows", 60).view("writing")
    assert max(view["panels"][0]["rows"]["index"]) == 59  # which is UNK
    assert story.open("vocabulary").metric("Entries") == "60"
    assert (
        story.set("number_input", "Exact size", 123)
        .open("text")
        .widget("select_slider", "Words")
        .value
        == 123
    )
    before = written(story)
    assert written(story.press("Write")) != before
    assert not find_runs(home)
    story.press("Train on The Ferry at Low Water, with 123 words")
    assert [run.info().config.model.vocab_size for run in find_runs(home)] == [123]


def test_the_slider_starts_from_ones_own_model_wherever_that_knows_the_words(story):
    story.set("select_slider", "Words", 200).press("Train on").open("text")
    assert "has read other English novels" in story.says
    assert "Your own model" in story.train().says
    assert "A preview from your own model" in story.set("select_slider", "Words", 50).says
    assert "has read other English novels" in story.set("select_slider", "Words", 1_000).says
    assert "own model" not in story.upload("other.txt", STORY[:9_000].encode()).says


def test_with_no_base_the_slider_turns_a_passage_to_unk(app):
    app.upload("boot.txt", b"De boot was al weg toen wij bij de rivier kwamen. " * 40)
    assert written(app).startswith("De boot was al weg toen")
    assert "languages with a head start" in app.says
    assert written(app.set("select_slider", "Words", 3)).startswith("De <UNK> <UNK> <UNK>")


def test_a_host_that_is_writing_another_preview_shows_a_passage(new_tab, monkeypatch):
    monkeypatch.setenv("GENLAB_SHARED", "1")
    app = new_tab().upload("part.txt", STORY[:7_000].encode())
    with PREVIEWING:
        assert "<UNK>" in written(app.set("select_slider", "Words", 40))
        assert "too busy" in app.says
    assert "A preview" in app.press("Write").says


def test_examples_come_from_the_book(app):
    sentence = "Der alte Fischer ging langsam zum Hafen."
    app.upload("buch.txt", f"{sentence} ".encode() * 40).open("vocabulary")
    assert app.widget("text_input", "Text to encode").value == sentence
    assert not app.view("encoded")["marks"]["unk"]


def test_vocabulary_invites_unk_and_its_words_follow_the_options(story):
    assert (
        story.open("vocabulary")
        .press("Keep only 100 entries")
        .view("passage_view")["marks"]["lost"]
    )
    assert "commonest first" in story.says
    story.select("Follow a textbook", "Raschka, section 2.3")
    assert "alphabetical order" in story.says
    assert "Any other token is an error" in story.says
    assert not [button for button in story.at.button if button.label.startswith("Keep only")]


@pytest.mark.parametrize(
    "typed",
    ["tensor([2, 0, 3])", "tensor([[2, 0, 3]], device='cuda:0')", "array([2, 0, 3], dtype=int32)"],
)
def test_the_decoder_takes_what_python_prints(app, typed):
    app.open("vocabulary").set("text_input", "Indexes to decode", typed)
    assert app.view("decoded")["panels"][0]["rows"]["index"] == [2, 0, 3]


def test_a_run_that_learned_nothing_gets_a_reason_and_no_tick(story):
    assert "It guesses the next word right" in story.open("train").at.success[0].value
    story.open("vocabulary").set("select_slider", "Vocabulary size", 1).open("train")
    story.select("Train by", "Epochs").set("number_input", "Epochs", 0.1).press("Train")
    assert not story.train(briefly=False).at.success
    assert "next to nothing" in story.says
    assert "Choose a larger vocabulary" in story.says
    assert "Your model of The Ferry at Low Water**, from nothing: `vocab_size` = 1," in story.says


def test_the_demos_are_grouped_in_the_picker(app):
    assert len(app.open("inside").widget("selectbox", "Model").options) == 2
    app.select("Vocabulary", "500 words")
    assert (app.open("generate").selected("Vocabulary"), app.selected("Model")) == (
        "500 words",
        "Demo: Pride and Prejudice · head start",
    )


def test_the_sorted_list_shows_the_top_the_cut_and_unk(app):
    text = " ".join(letter for times, letter in enumerate("jihgfedcba", 1) for _ in range(times))
    app.upload("letters.txt", text.encode()).open("vocabulary").set("number_input", "Exact size", 8)
    assert app.html == (
        "Index Entry Count 0 a 10 1 b 9 2 c 8 3 d 7 ⋮ 5 f 5 6 g 4 "
        "Cut: 3 more become UNK h 3 i 2 7 <UNK> 6"
    )


def test_a_size_chosen_on_the_sample_is_the_one_that_trains(app, home):
    app.open("vocabulary").set("select_slider", "Vocabulary size", 50)
    app.open("text").press("Use the bundled story").open("train").press("Train")
    assert [run.info().config.model.vocab_size for run in find_runs(home)] == [50]
    assert app.at.get("progress")[0].proto.text == "Getting ready"  # it waits for no other run


def test_indexes_from_generate_decode_with_the_models_own_vocabulary(app):
    view = app.open("generate").view("writing_view")
    copied = " ".join(map(str, view["panels"][1]["rows"]["index"]))
    app.tab("generate_tab", "Encode and decode").set("text_input", "Indexes to decode", copied)
    assert "".join(app.view("decoded")["texts"][0]["spans"]).split() == app.text.split()


def test_train_keeps_the_samples_of_ones_own_prompt(story, home):
    story.open("train").set("text_input", "Prompt for the samples", "Nell said").press(
        "Train"
    ).train()
    [run] = find_runs(home)
    first, *_, last = run.progress().points
    assert first.sample.startswith("Nell said")
    shown = ["".join(text["spans"]) for text in story.view("samples")["texts"]]
    assert shown == [first.sample, last.sample]
    story.set("select_slider", "Steps of training", 0)
    assert "".join(story.view("samples")["texts"][-1]["spans"]) == first.sample


def test_the_chart_counts_epochs_and_switches_to_the_loss(app, run):
    rows, _ = app.open("train").set("segmented_control", "The chart shows", "loss").chart()
    last = rows[rows["part"] == "Held-out part"].iloc[-1]
    assert last["loss"] == pytest.approx(math.log(run.record().figures()["perplexity"]), abs=1e-3)
    training_part = 0.9 * sum(vocabulary_of(run.text()).counts)
    assert last["epochs"] == pytest.approx(run.checkpoint().tokens / training_part, abs=0.01)


def test_baselines_that_nearly_meet_keep_their_labels_apart(app):
    _, spec = app.open("train").chart()
    low, high = map(math.log, spec["encoding"]["y"]["scale"]["domain"])
    lines, labels = [], []
    for layer in spec["layer"][:-1]:
        [row], label = layer["data"]["values"], layer["layer"][1]["mark"]
        lines.append(PLOT_HEIGHT * (math.log(row["perplexity"]) - low) / (high - low))
        labels.append(lines[-1] - label["dy"])
    assert min(np.diff(sorted(lines))) < label["fontSize"] <= min(np.diff(sorted(labels)))
