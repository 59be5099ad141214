"""Sweeps of things other than size, training on a share of a book, and the report."""

import html
import random
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import genlab
from genlab.cli import main
from genlab.corpus import Book
from genlab.kinds import make_dataset
from genlab.novel.compare import gather
from genlab.novel.generate import load_vocabulary, open_writer
from genlab.novel.options import prepare
from genlab.novel.plan import first_share
from genlab.novel.repeating import repeat_sweep
from genlab.novel.report import Author, Comparison, SharedRequest, html_report
from genlab.novel.sweep import Experiment, default_values, plan_addition, plan_sweep, preparer
from genlab.novel.variables import VARIABLES, Setup
from genlab.runs.run import Run, sweep_in, terms_of
from genlab.runs.train import train_run
from genlab.runs.weights import load_run
from genlab.scoring.scores import bits_per_char
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import VocabOptions, split_text
from tests.helpers import STORY, book_text, draft, options_for

TALE = STORY[:3_000]
BOOK = "Nell's $(tale).txt"
TINY = ["--preset", "tiny", "--device", "cpu"]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.setattr("genlab.novel.dataset.VARIETY_WORDS", 5)  # it takes most of a short run
    monkeypatch.chdir(tmp_path)
    Path(BOOK).write_text(TALE, "utf-8")


def scores(result):
    return [(run["value"], run["steps"], run["bits_per_char"]) for run in result["runs"]]


def commands_in(page):
    [block] = re.findall(r'(?s)<pre id="command">(.*?)</pre>', page)
    return [shlex.split(line)[1:] for line in html.unescape(block).splitlines()]


def planned(text, varied, options, start="scratch"):
    prepared = prepare(Book("Book", text, report=()), options)
    setup, prepare_with = (
        Setup(options, TrainOptions(start=start)),
        preparer(prepared.book, prepared.split),
    )
    experiment = Experiment(
        varied=varied,
        values=default_values(varied, setup, prepare_with),
        setup=setup,
        budget=Budget(device="cpu"),
        choose_epochs=True,
    )
    return plan_sweep(experiment, prepare_with)


@pytest.mark.parametrize(
    ("options", "values", "label"),
    [
        ("--vary context=16,4 --repeats 2 --seed 3 --share 0.9", [16, 4], "context 4"),
        ("--vary layers=1,2 --size 50 --hyphens keep --marker=-x", [1, 2], "2 layers"),
        ("--vary width=8,16 --keep-case --min-count 2", [8, 16], "width 16"),
        ("--vary share=0.5,1 --keep-lines", [0.5, 1], "50% of the text"),
        ("--vary kind=word,char --no-clean", ["word", "char"], " characters"),
        ("--vary case=lower,keep", ["lower", "keep"], "capitals kept"),
    ],
)
def test_the_reports_command_gives_the_same_scores(command, options, values, label):
    arguments = [*options.split(), *TINY, "--epochs", 0.3, "--out", "s", "--report", "new/r.html"]
    result = command("sweep", BOOK, *arguments)
    assert options.startswith(f"--vary {result['varied']}=")
    assert [run["value"] for run in result["runs"]] == values
    assert len({run["bits_per_char"] for run in result["runs"]}) == 2

    page = html.unescape(Path("new/r.html").read_text("utf-8"))
    for part in (VARIABLES[result["varied"]].question, f"{label}</th>", result["verdict"]):
        assert part in page
    assert all(f"{run['bits_per_char']:.3f}" in page for run in result["runs"])
    assert page.count("<polyline") == 2
    [again] = commands_in(Path("new/r.html").read_text("utf-8"))
    assert scores(command(*again)) == scores(result) == scores(command("resume", "s"))


def test_the_command_of_a_sweep_that_grew_keeps_its_first_terms(command):
    command("sweep", BOOK, "--sizes", "5,20", *TINY, "--epochs", 2, "--out", "s")
    runs, split = sweep_in(Path("s")), split_text(TALE, VocabOptions())
    [plan] = plan_addition(runs, "char:all", terms_of(runs).budget, split)
    train_run(plan.create(Path("s/added")), make_dataset, plan.budget)
    [line], note = repeat_sweep(sweep_in(Path("s")))
    assert "gives the same scores" in note
    assert scores(command(*shlex.split(line)[1:])) == scores(command("resume", "s"))

    command("resume", "s/added", "--steps", 1)
    assert "not the same: a model was trained further" in repeat_sweep(sweep_in(Path("s"))).note


@pytest.mark.parametrize("varied", ["context", "layers", "width", "share"])
def test_only_the_varied_setting_differs(varied):
    records = planned(STORY, varied, VocabOptions()).records()
    settings = [vars(each.info.config) | vars(each.info.config.model) for each in records]
    differing = {name for name in settings[0] if len({each[name] for each in settings}) > 1}
    assert differing - {"model"} == {varied}
    assert len({(each.vocabulary, each.budget) for each in records}) == 1


def test_a_head_start_meets_a_model_of_its_own_design(command):
    result = command("sweep", BOOK, "--vary", "start", "--steps", 1, "--out", "s")
    scratch, base = (Run(Path(run["folder"])).info().config for run in result["runs"])
    assert [run["start"] for run in result["runs"]] == ["scratch", "base"]
    assert (scratch.model, scratch.batch_tokens) == (base.model, base.batch_tokens)
    assert result["verdict"].startswith("Head start wins")


def test_a_long_context_reads_no_more_in_a_step(command):
    Path("long.txt").write_text(STORY[:8_000], "utf-8")
    command("sweep", "long.txt", "--vary", "context=4,256", *TINY, "--steps", 3, "--out", "s")
    short, long = (run.checkpoint().tokens for run in sweep_in(Path("s")))
    assert short == pytest.approx(long, rel=0.15)


@pytest.mark.parametrize("varied", VARIABLES)
def test_the_usual_values_suit_a_short_text_and_a_list(varied):
    names = "\n".join(dict.fromkeys(re.findall(r"[A-Za-z]+", STORY[:3_000])))
    assert len(planned(STORY[:900], varied, VocabOptions()).entrants) > 1
    if varied != "start":
        assert len(planned(names, varied, options_for(is_list=True)).entrants) > 1


def test_the_usual_experiments_on_a_novel_are_planned_within_two_minutes(corpora):
    text = book_text(corpora / "en/pride-and-prejudice_1342-0.txt")
    for varied in ("kind", "context", "width", "start"):
        assert 40 < planned(text, varied, VocabOptions()).seconds() < 90


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--vary colour=red", "cannot vary 'colour'"),
        ("--vary temperature=0,1", "needs no training"),
        ("--vary context=", "whole numbers"),
        ("--vary context=4,1", "from 2 to"),
        ("--vary context=4,512", "too short for a context"),
        ("--vary context=4 --vary layers=1", "one thing"),
        ("--vary context=4,8 --context 8", "leave out --context"),
        ("--vary context=4,8 --sizes 5", "not allowed with"),
        ("--vary width=64,30", "multiple of 8"),
        ("--vary share=1,50", "at most 1"),
        ("--vary share=1,0.01", "Choose a larger share"),
        ("--vary case=lower,upper", "lower, keep"),
        ("--vary kind --start base", "same terms"),
        ("--vary layers --start base", "head start sets"),
        ("--vary start --kind char", "no head start to compare"),
        ("--vary start=scratch,nowhere", "not a run"),
        ("--report s", "will be a folder"),
        ("--report BOOK", "exists already"),
        ("--report BOOK/r.html", "cannot be written"),
        ("--name Ada", "Give --report"),
        ("--batch 0", "batch must be"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(refusal, options, reason):
    arguments = [word.replace("BOOK", BOOK) for word in options.split()]
    assert reason in refusal("sweep", BOOK, *arguments, "--steps", 1, "--out", "s")
    assert not Path("s").exists()


def test_a_stopped_experiment_is_finished_and_reported(command, refusal, capsys, monkeypatch):
    def stopped_at_the_second(record):
        if record.info.config.model.layers == 2:
            Run(Path("s/layers-2-seed-0")).stop_signal.touch()
        return make_dataset(record)

    arguments = ["sweep", BOOK, "--vary", "layers=1,2", *TINY, "--steps", "2", "--out", "s"]
    with monkeypatch.context() as patch:
        patch.setattr("genlab.kinds.make_dataset", stopped_at_the_second)
        assert not main([*arguments, "--report", "my report.html", "--name", "Ada"])
    printed = capsys.readouterr().out
    assert "\n1 layer " in printed
    assert not Path("my report.html").exists()
    assert "own terms" in refusal("resume", "s", "--epochs", 1)
    finished = command(*shlex.split(printed.partition("To finish it: genlab ")[2]))
    assert [run["value"] for run in finished["runs"]] == [1, 2]
    assert ">Ada<" in Path("my report.html").read_text("utf-8")
    assert "varies layers" in refusal("export", "s", "--format", "html", "--out", "page.html")


def report_of(comparison, request, author):
    rows = comparison.rows(request)
    outputs = {
        label: asked.write(open_writer(*load_run(model.runs[0])))
        for label, (model, asked) in rows.items()
    }
    return outputs, html_report(comparison, request, outputs, author)


def test_the_report_is_self_contained_and_keeps_text_as_text(run):
    typed = '<script src="x">{{ 7 * 7 }}'
    run.write("run.json", replace(run.info(), source=replace(run.info().source, name=typed)))
    comparison = Comparison(models=gather([(run, load_vocabulary(run))]))
    author = Author(name=typed, conclusion=typed)
    _, page = report_of(comparison, SharedRequest(prompt=typed), author)
    # The book's name stands three times, and the author's, the conclusion and the prompt once.
    assert page.count("&lt;script src=&#34;x&#34;&gt;{{ 7 * 7 }}") == 6
    assert "<mark>&lt;UNK&gt;</mark>" in page
    assert not any(part in page for part in ("<script", "<img", "http"))


def test_the_commands_for_temperatures_write_the_same_texts(command, run, monkeypatch):
    comparison = Comparison(models=gather([(run, load_vocabulary(run))]), temperatures=[0, 1.5])
    outputs, page = report_of(comparison, SharedRequest(prompt="-- It's"), Author())
    monkeypatch.chdir(run.folder.parent)
    again = [command(*line)["full_text"] for line in commands_in(page)]
    assert again == ["".join(output.spans) for output in outputs.values()]


# A share of the book


def test_a_share_learns_and_is_scored_as_if_the_rest_were_not_there():
    words = re.findall("[a-z]+", TALE)[:400]  # 180 are read, 180 are not, and 40 are held out
    unread = random.Random(0).choices(["other", "words", *words[360:]], k=180)
    results = []
    for text in (words, [*words[:180], *unread, *words[360:]]):
        plan = draft(" ".join(text), design=TrainOptions(preset="tiny", share=0.5))
        dataset = make_dataset(plan)
        fair = bits_per_char(dataset.book, dataset.vocabulary, perplexity=10)
        assert fair["unk_rate"] == (dataset.ids[dataset.cut :] == dataset.unk).mean()
        assert len(dataset.vocabulary) == len(set(text)) + 1
        results.append((dataset.vocabulary.decode(dataset.ids), fair, plan.fingerprints))
    assert results[0] == results[1]
    assert dataset.tokens == 180


def test_a_share_of_a_list_ends_with_a_whole_item():
    book = split_text("\n".join(f"a b {n}" for n in range(100)), options_for(is_list=True))
    part = first_share(book, 0.33)
    assert part.items(0, part.cut) == book.items(0, book.cut)[:29]
    assert part.items(part.cut) == book.items(book.cut)


def test_a_share_survives_export_repeat_and_resume(command):
    whole = command("train", BOOK, *TINY, "--epochs", 2, "--out", "whole")
    half = command("train", BOOK, *TINY, "--epochs", 2, "--share", 0.5, "--out", "half")
    assert half["vocab_size"] == whole["vocab_size"]
    assert half["steps"] < whole["steps"]
    assert half["baselines"] != whole["baselines"]
    model = genlab.train(BOOK, preset="tiny", device="cpu", epochs=2, share=0.5, progress=False)
    assert model.scores["bits_per_char"] == half["bits_per_char"]

    command("export", "half", "--out", "half.genlab")
    command("import", "half.genlab", "--out", "copy")
    assert command("repeat", "copy", BOOK, "--out", "twin")["perplexity"] == half["perplexity"]
    resumed = command("resume", "twin", "--epochs", 2)
    assert (resumed["steps"], resumed["baselines"]) == (2 * half["steps"], half["baselines"])


@pytest.mark.parametrize("keywords", [{"share": 0}, {"share": 1.5}, {"epochs": 1, "steps": 1}])
def test_python_refuses_a_share_out_of_range_and_two_lengths(keywords):
    with pytest.raises(genlab.GenlabError, match=r"share must|only one length"):
        genlab.train(BOOK, **keywords)
