"""Sweeps of things other than size, training on a share of a book, and the report."""

import html
import random
import re
import shlex
import shutil
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest

import genlab
from genlab.book.options import prepare
from genlab.book.plan import first_share
from genlab.cli import main
from genlab.corpus import Book
from genlab.experiments.compare import Member, compare_runs, compare_sweep
from genlab.experiments.repeating import repeat_sweep
from genlab.experiments.report import SharedRequest, csv_rows, html_report, rows_of
from genlab.experiments.sweep import Experiment, cut_to_fit, plan_sweep, usual_values
from genlab.experiments.variables import VARIABLES, Setup
from genlab.kinds import make_dataset
from genlab.runs.run import Run, sweep_in
from genlab.runs.weights import load_run
from genlab.scoring.bits import bits_per_char
from genlab.training.config import Budget, TrainOptions
from genlab.vocab import VocabOptions, split_text
from genlab.workspace.host import Caps, seconds_for
from genlab.writing.writer import load_vocabulary, open_writer
from tests.helpers import STORY, book_text, draft, options_for

TALE = STORY[:3_000]
BOOK = "Nell's $(tale).txt"
TINY = ["--preset", "tiny", "--device", "cpu"]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(BOOK).write_text(TALE, "utf-8")


def scores(result):
    return [(run["value"], run["steps"], run["bits_per_char"]) for run in result["runs"]]


def commands_in(page):
    [block] = re.findall(r'(?s)<pre id="command">(.*?)</pre>', page)
    return [shlex.split(line)[1:] for line in html.unescape(block).splitlines()]


def read(run):
    return Member.read(run, load_vocabulary(run))


def command_for(folder):
    return repeat_sweep(compare_sweep([read(run) for run in sweep_in(Path(folder))]).sweep)


def planned(text, varied, options, start="scratch", seeds=1):
    setup = Setup(options, TrainOptions(start=start))
    prepare_with = cache(partial(prepare, Book("Book", text, report=())))
    experiment = Experiment(
        variable=VARIABLES[varied],
        seeds=seeds,
        values=usual_values(VARIABLES[varied], setup, prepare_with),
        setup=setup,
        budget=Budget(device="cpu"),
        choose_epochs=True,
    )
    return plan_sweep(experiment, prepare_with)


@pytest.mark.parametrize(
    ("options", "values", "label"),
    [
        ("--vary context=16,4 --repeats 2 --seed 3 --share 0.9", [16, 4], "context 4"),
        ("--vary layers=1,2 --size 50 --ties first --hyphens keep --marker=-x", [1, 2], "2 layers"),
        ("--vary width=8,16 --keep-case --min-count 2", [8, 16], "width 16"),
        ("--vary share=0.5,1 --keep-lines", [0.5, 1], "50% of the text"),
        ("--vary kind=word,char --no-clean", ["word", "char"], " characters"),
        ("--vary pointer=on,off --positions none --heads 1", ["on", "off"], "pointer off"),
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


def test_the_command_of_a_sweep_that_lost_a_run_keeps_its_terms(command):
    command("sweep", BOOK, "--sizes", "5,char:20,all", *TINY, "--epochs", 2, "--out", "s")
    shutil.rmtree("s/word-all-seed-0")
    [line], note = command_for("s")
    assert "gives the same scores" in note
    again = shlex.split(line)[1:]
    assert scores(command(*again)) == scores(command("resume", "s"))
    [line_of_the_repeat], _ = command_for(again[-1])
    assert not Path(shlex.split(line_of_the_repeat)[-1]).exists(), "each report has its own --out"

    command("resume", "s/word-5-seed-0", "--steps", 1)
    assert "not the same: a model was trained further" in command_for("s").note


def test_sizes_with_a_head_start_take_about_16_steps_each(corpora):
    text = book_text(corpora / "en/pride-and-prejudice_1342-0.txt")
    plan = planned(text, "size", VocabOptions(), start="base")
    steps = plan.terms.budget.epochs * plan.entrants[0].tokens / plan.terms.batch_tokens
    assert (len(plan.entrants), round(steps)) == (5, 16)


def test_the_usual_sizes_grow_with_the_book():
    assert list(planned(STORY, "size", VocabOptions()).by_value) == [10, 30, 100, 500, "all"]
    assert list(planned(STORY[:900], "size", VocabOptions()).by_value) == [10, 30, "all"]


@pytest.mark.parametrize("varied", VARIABLES)
def test_a_plan_that_is_cut_to_fit_passes_a_hosts_own_check(varied):
    whole = planned(STORY, varied, VocabOptions(), seeds=3)
    assert cut_to_fit(whole, 1_000, 10**8) == (whole, [])
    parameters = sorted(entrant.config.model.parameters for entrant in whole.entrants)[-2]
    for seconds in (0.5, 5, 15, 40):
        plan, cuts = cut_to_fit(whole, seconds, parameters)
        records = plan.records().values()
        times = [seconds_for(each.info.config, each.budget, each.vocabulary) for each in records]
        Caps(max_seconds=seconds).check_time(times)
        assert plan.seconds() == pytest.approx(sum(times) + 2 * (len(times) - 1))
        assert all(each.info.config.model.parameters <= parameters for each in records)
        assert cuts


@pytest.mark.parametrize(
    "varied", ["context", "layers", "width", "share", "heads", "positions", "activation", "pointer"]
)
def test_only_the_varied_setting_differs(varied):
    records = planned(STORY, varied, VocabOptions()).records().values()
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


@pytest.mark.parametrize("varied", ["kind", "start"])
def test_a_longer_book_gets_fewer_epochs_and_about_as_many_tokens(corpora, varied):
    text = book_text(corpora / "en/pride-and-prejudice_1342-0.txt")
    half, whole = (planned(part, varied, VocabOptions()) for part in (text[:350_000], text))
    assert whole.terms.budget.epochs < 0.65 * half.terms.budget.epochs
    read = [plan.terms.budget.epochs * plan.entrants[0].tokens for plan in (half, whole)]
    assert read[1] == pytest.approx(read[0], rel=0.2)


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
        ("--vary kind --start base", "cannot be compared with a head start"),
        ("--vary layers --start base", "head start sets"),
        ("--vary start --kind char", "cannot be compared with a head start"),
        ("--vary start=scratch,nowhere", "not a run"),
        ("--report s", "will be a folder"),
        ("--sizes 5 --report s/word-5-seed-0/run.json", "in a run's folder"),
        ("--report BOOK", "exists already"),
        ("--report BOOK/r.html", "cannot be written"),
        ("--name Ada", "Give --report"),
        ("--vary context=4,16 --batch 8", "longest context"),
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


def test_a_report_spares_a_file_that_appears_during_training(command, capsys, monkeypatch):
    def training_while_a_file_appears(record):
        Path("r.html").write_text("mine", "utf-8")
        return make_dataset(record)

    with monkeypatch.context() as patch:
        patch.setattr("genlab.kinds.make_dataset", training_while_a_file_appears)
        arguments = "--sizes", "5", *TINY, "--steps", "1", "--out", "s", "--report", "r.html"
        assert main(["sweep", BOOK, *arguments]) != 0
    assert Path("r.html").read_text("utf-8") == "mine"
    assert "genlab resume s --report" in capsys.readouterr().err
    assert not main(["resume", "s", "--report", "other.html"])
    assert "names included" in capsys.readouterr().err


@pytest.mark.parametrize("vary", ["--vary=start=scratch,START", "--sizes=20,30 --start=START"])
def test_what_is_handed_on_holds_no_path_and_no_rare_word(command, tmp_path, vary):
    secret = " Zorblatt wrote to quillon@example.org about hunter2xq. "
    Path("diary.txt").write_text(TALE[:1_000] + secret + TALE[1_000:], "utf-8")
    start = tmp_path / "first"
    command("train", BOOK, *TINY, "--steps", 1, "--out", start)
    arguments = [word.replace("START", str(start)) for word in vary.split()]
    arguments += [] if "--sizes" in vary else ["--size", 30]
    report = "--report", tmp_path / "r.html", "--prompt", "Typed Elsewhere"
    command(
        "sweep", tmp_path / "diary.txt", *arguments, "--steps", 1, "--out", tmp_path / "s", *report
    )

    runs = sweep_in(tmp_path / "s")
    comparison = compare_sweep([read(run) for run in runs])
    outputs, page = report_of(comparison, SharedRequest())
    others = [page, str(csv_rows(comparison, outputs))]
    assert "elsewhere" not in " ".join(others).lower()
    for export in [Path("r.html").read_text("utf-8"), *others]:
        for private in (tmp_path.name.lower(), "zorblatt", "quillon", "hunter2xq"):
            assert private not in export.lower()
    assert command(*commands_in(page)[0])["runs"][-1]["start"] == "first"


def report_of(comparison, request, *typed):
    outputs = {
        label: asked.write(open_writer(*load_run(model.run)))
        for label, (model, asked) in rows_of(comparison, request).items()
    }
    return outputs, html_report(comparison, request, outputs, *typed)


def test_the_report_is_self_contained_and_keeps_text_as_text(run):
    typed = '<script src="x">{{ 7 * 7 }}'
    run.write("run.json", replace(run.info(), source=replace(run.info().source, name=typed)))
    _, page = report_of(
        compare_runs({"Mine": read(run)}), SharedRequest(prompt=typed), typed, typed
    )
    # The book's name stands three times, and the author's, the conclusion and the prompt once.
    assert page.count("&lt;script src=&#34;x&#34;&gt;{{ 7 * 7 }}") == 6
    assert "<mark>&lt;UNK&gt;</mark>" in page
    assert not any(part in page for part in ("<script", "<img", "http"))


def test_the_commands_for_temperatures_write_the_same_texts(command, run, monkeypatch):
    comparison = replace(compare_runs({"Mine": read(run)}), temperatures=[0, 1.5])
    outputs, page = report_of(comparison, SharedRequest(prompt="-- It's"))
    monkeypatch.chdir(run.folder.parent)
    again = [command(*line)["full_text"] for line in commands_in(page)]
    assert again == ["".join(output.spans) for output in outputs.values()]
    rows = [(row["temperature"], row["text"]) for row in csv_rows(comparison, outputs)]
    assert rows == [(0, again[0]), (1.5, again[1])]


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
