import math

import pytest

from genlab.runs.run import find_runs
from tests.helpers import vocabulary_of


def test_the_sidebar_names_the_book_its_vocabulary_and_the_model(app, run):
    app.upload("tale.txt", b"The cat saw the dog.").open("models")
    [facts] = [each.value.replace("\u2060", "") for each in app.at.sidebar.markdown]
    assert all(fact in facts for fact in ("tale", "6 words", run.info().name))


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
    assert "number 1" not in app.at.get("progress")[0].proto.text


def test_indexes_from_generate_decode_with_the_models_own_vocabulary(app):
    view = app.open("generate").view("writing_view")
    copied = " ".join(map(str, view["panels"][0]["rows"]["index"]))
    app.tab("generate_tab", "Encode and decode").set("text_input", "Indexes to decode", copied)
    assert app.view("decoded")["texts"][0]["spans"] == view["texts"][0]["spans"]


def test_train_keeps_the_samples_of_ones_own_prompt(story, home):
    story.open("train").set("text_input", "Prompt for the samples", "Nell said").press(
        "Train"
    ).train()
    [run] = find_runs(home)
    first, *_, last = run.progress().points
    assert first.sample.startswith("Nell said")
    assert "".join(story.view("samples")["texts"][0]["spans"]) == last.sample
    story.set("select_slider", "Steps of training", 0)
    assert "".join(story.view("samples")["texts"][0]["spans"]) == first.sample


def test_the_chart_counts_epochs_and_switches_to_the_loss(app, run):
    rows, _ = app.open("train").set("segmented_control", "The chart shows", "loss").chart()
    last = rows[rows["part"] == "Held-out part"].iloc[-1]
    assert last["loss"] == pytest.approx(math.log(run.record().figures()["perplexity"]), abs=1e-3)
    training_part = 0.9 * sum(vocabulary_of(run.text()).counts)
    assert last["epochs"] == pytest.approx(run.checkpoint().tokens / training_part, abs=0.01)


def test_baselines_that_nearly_meet_keep_their_labels_apart(app):
    _, spec = app.open("train").chart()
    labels = [layer["layer"][1]["mark"] for layer in spec["layer"][:-1]]
    assert len({(label["dx"], label["dy"]) for label in labels}) == 3
