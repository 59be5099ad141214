import random
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from genlab.experiments.compare import Member, compare_sweep
from genlab.experiments.repeating import repeat_sweep
from genlab.runs.run import find_runs
from genlab.training.config import Budget
from genlab.workspace.settings import Choices, size_choice
from genlab.writing.writer import load_vocabulary
from tests.helpers import STORY, vocabulary_of

TALE = STORY[:8_000].encode()


def notes(app):
    return [text["notes"] for text in app.view("outputs")["texts"]]


def titles(app):
    return [text["title"] for text in app.view("outputs")["texts"]]


def form(app, question="size"):
    return app.open("compare").press("New experiment").set("pills", "What to vary", question)


def from_nothing(app):
    return app.set("radio", "How should it start", "scratch")


def test_scores_are_revealed_in_steps_and_hidden_again_for_another_sweep(app):
    assert notes(app.open("compare")) == [[]] * 5
    assert app.selected("Comparison").endswith("head start")
    assert "wins" not in app.says
    assert "One sample can flatter a loser" in app.says
    assert {len(each) for each in notes(app.set("segmented_control", "Show", "Perplexity"))} == {1}
    assert not app.at.success
    app.set("segmented_control", "Show", "Bits per character")
    assert "bits per character" in app.at.success[0].value
    assert {"Steps", "Seconds"} < set(app.at.dataframe[0].value)
    assert list(dict.fromkeys(app.chart(1)[0]["model"])) == titles(app)
    assert set(app.chart(2)[0]["sweep"]) == {"From nothing", "With a head start"}
    assert notes(app.select("Comparison", "Demo: Pride and Prejudice")) == [[]] * 5


def test_a_rehearsal_leaves_no_winner_showing(app, new_tab):
    assert app.open("compare").set("segmented_control", "Show", "Charts").at.success
    assert not new_tab().open("compare").at.success
    assert not app.open("models").open("compare").at.success


def test_unk_can_be_turned_off(app):
    assert app.open("compare").view("outputs")["marks"]["unk"]
    assert not app.set("toggle", "Allow UNK", False).view("outputs")["marks"]["unk"]


def test_five_sizes_take_one_click_and_every_row_is_there_before_any_is_trained(app, new_tab):
    app.open("compare").select("Comparison", "Demo: Pride and Prejudice")
    app.open("text").upload("story.txt", STORY[:30_000].encode())
    app.open("compare").press("Compare five sizes")
    waiting, labels = app.queue.waiting(), titles(app)
    sizes = [run.info().config.model.vocab_size for run in waiting]
    assert (
        labels == [f"{size:,} words" for size in sorted(sizes)] == titles(new_tab().open("compare"))
    )
    assert len(sizes) == 5
    assert sizes == sorted(sizes, reverse=True)
    assert all(run.info().head_start for run in waiting)
    assert notes(app) == [["An untrained preview"]] * 5
    previews = [text["spans"] for text in app.view("outputs")["texts"]]
    assert "UNK" in "".join(previews[0])
    assert f"“all” is {sizes[0]:,} words" in app.says

    for run in waiting[1:]:
        app.queue.stop(run)
    app.train()
    assert notes(app) == [*[["An untrained preview"]] * 4, ["Trained"]]
    assert [text["spans"] for text in app.view("outputs")["texts"]][:4] == previews[:4]
    assert not re.search("perplexity|bits", app.says, re.IGNORECASE)
    assert not any("five sizes" in button.label for button in app.at.button)


def test_without_a_head_start_the_waiting_rows_show_the_book(app):
    backwards = " ".join(word[::-1] for word in STORY[:8_000].split())
    app.upload("tale.txt", backwards.encode()).open("compare").press("Compare five sizes")
    assert "will start from nothing" in app.says
    assert {note for [note] in notes(app)} == {"Untrained: this is the book"}
    smallest, *_, largest = ("".join(text["spans"]) for text in app.view("outputs")["texts"])
    assert smallest.count("UNK") > largest.count("UNK")


def test_a_stopped_sweep_finishes_on_its_own_terms(app, home):
    from_nothing(form(app.upload("tale.txt", TALE))).set("text_input", "Sizes", "20, 1500, all")
    app.set("number_input", "Epochs", 0.5).press("Train them all")
    assert "1,500 and all give the same" in app.says
    assert len(app.queue.waiting()) == 2
    assert not app.press("Stop the sweep").queue.waiting()

    run = find_runs(home)[0]  # as if it had been continued for a time, and stopped again
    run.write("progress.json", replace(run.progress(), budget=Budget(seconds=30)))
    app.press("Finish the sweep").train(briefly=False)
    runs = find_runs(home)
    assert len(runs) == len(app.view("outputs")["texts"]) == 2
    assert {run.progress().budget.epochs for run in runs} == {0.5}
    assert len({run.checkpoint().steps for run in runs}) == 1
    assert "There is no winner" in app.set("segmented_control", "Show", "Bits per character").says
    assert not app.at.success


def test_an_experiment_has_its_own_size_and_names_it(story, home):
    Choices(home / ".inputs").set(size_choice("word"), 50)
    story.open("vocabulary").set("number_input", "Minimum count", 3)
    every = len(vocabulary_of(STORY, vocab_from="train"))
    assert f"Each knows {every:,} words" in form(story, "layers").says
    assert "Each knows 70 words" in story.set("number_input", "Vocabulary size", 70).says
    story.set("text_input", "Numbers of layers", "1, 2").press("Train them all")
    assert "Each knows 70 words" in story.says
    assert {len(load_vocabulary(run)) for run in story.queue.waiting()} == {70}


def test_a_longer_book_is_read_fewer_times_and_the_sweep_stays_short(app):
    def offer(copies):
        words = STORY.split() * copies
        random.Random(0).shuffle(words)  # or most of it would be left out, as repeats
        from_nothing(form(app.open("text").upload("long.txt", " ".join(words).encode())))
        found = re.search(r"takes about (\d+) seconds .* for ([\d.]+) epochs", app.says)
        return int(found[1]), float(found[2])

    (seconds, epochs), (longer_seconds, longer_epochs) = offer(4), offer(8)
    assert longer_epochs < 0.7 * epochs
    assert longer_seconds == pytest.approx(seconds, rel=0.15)


def test_on_a_capped_host_the_form_offers_a_plan_that_is_accepted(new_tab, home, monkeypatch):
    monkeypatch.setenv("GENLAB_SHARED", "1")
    monkeypatch.setenv("GENLAB_MAX_SECONDS", "15")
    monkeypatch.setattr("genlab.workspace.workspace.in_reader", lambda work: work())
    monkeypatch.setattr("genlab.ui.cache.in_reader", lambda work: work(), raising=False)
    app = form(new_tab(), "layers").set("number_input", "Seeds each", 3)
    app.set("number_input", "Epochs", 50.0)
    assert "lowers the seeds from 3 to 1 and lowers the epochs from 50" in app.says
    assert int(re.search(r"3 models takes about (\d+) seconds", app.says)[1]) <= 15
    assert not app.press("Train them all").errors
    assert len(app.queue.waiting()) == 3


def test_any_saved_runs_go_by_their_names(app, run):
    run.rename("My *own* model")
    app.open("compare").select("Comparison", "Any saved runs…")
    box = app.widget("multiselect", "Runs to compare")
    box.select(box.options[0]).select(box.options[1])
    assert "My *own* model" in titles(app.settle())
    assert "tested on different texts" in app.says


def test_an_experiment_on_context_is_labelled_and_opens_again_with_its_values(app, home):
    form(app.upload("tale.txt", TALE), "context").set("number_input", "Epochs", 0.3)
    assert app.widget("text_input", "Contexts").value == "2, 4, 16"
    assert "Training 3 models takes about" in app.says
    assert "whole numbers" in app.set("text_input", "Contexts", "4, long").errors
    assert len(app.press("Train them all").at.error) == 1
    assert not find_runs(home)

    app.set("text_input", "Contexts", "16, 4").press("Train them all").train()
    assert titles(app) == ["context 4", "context 16"]
    assert "How far back should a model look?" in app.says

    app.press("New experiment").set("text_input", "Contexts", "8").set(
        "number_input", "Epochs", 1.0
    )
    app.set("pills", "What to vary", "size").press("Back to the results").press("New experiment")
    assert app.widget("text_input", "Contexts").value == "4, 16"
    assert app.widget("number_input", "Epochs").value == 0.3


def test_the_command_for_a_sweep_from_the_page_gives_its_scores(app, home, command, monkeypatch):
    app.upload("my tale.txt", TALE[:2_000]).open("vocabulary").set("selectbox", "Hyphens", "drop")
    form(app, "share").set("text_input", "Shares", "0.5, 1").set("number_input", "Epochs", 1.0)
    app.press("Train them all").train(briefly=False)
    runs = sorted(find_runs(home), key=lambda run: run.info().created)
    monkeypatch.chdir(home.parent)
    Path("my tale.txt").write_bytes(TALE[:2_000])
    sweep = compare_sweep([Member.read(run, load_vocabulary(run)) for run in runs]).sweep
    again = command(*shlex.split(repeat_sweep(sweep).lines[0])[1:])["runs"]
    scores = [run.checkpoint().scores["bits_per_char"] for run in runs]
    assert [run["bits_per_char"] for run in again] == pytest.approx(scores, rel=1e-5)


def test_capitals_stand_side_by_side_with_no_winner(app):
    form(app.upload("tale.txt", TALE), "case").set("number_input", "Epochs", 0.3)
    app.press("Train them all").train()
    assert titles(app) == ["lowercase", "capitals kept"]
    assert "no winner: a model that keeps capitals" in app.says
    assert not app.set("segmented_control", "Show", "Charts").at.success


def test_temperature_needs_no_training(app, home):
    app.open("compare").select("Comparison", "One model at several temperatures")
    assert "temperatures from 0" in app.set("text_input", "Temperatures", "hot").errors
    app.set("text_input", "Temperatures", "2, 0")
    assert titles(app) == ["temperature 0", "temperature 2"]
    cold, hot = app.view("outputs")["texts"]
    cold_again, hot_again = app.press("Write again").view("outputs")["texts"]
    assert cold["spans"] == cold_again["spans"]
    assert hot["spans"] != hot_again["spans"]
    assert not find_runs(home)
