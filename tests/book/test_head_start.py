import gzip
import shutil
from dataclasses import replace

import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.book.head_start import open_bases
from genlab.common.folders import BASE, DATA, DEMOS
from genlab.corpus import read_book
from genlab.experiments.compare import Member, compare_runs, compare_sweep
from genlab.experiments.repeating import repeat_sweep
from genlab.experiments.verdict import caveats, judge
from genlab.kinds import make_dataset
from genlab.pretraining import typeset
from genlab.runs.base import Base
from genlab.runs.run import INFO, Run, find_runs
from genlab.runs.train import train_run
from genlab.scoring.copying import BASE_SPACING, STOCK_PHRASES, Fingerprints, fingerprints
from genlab.training.config import TrainOptions
from genlab.vocab import VocabOptions, split_text
from genlab.writing.writer import load_vocabulary
from tests.helpers import QUICK, STORY, STORY_FILE, book_text, draft, train

FROM_BASE = TrainOptions(start="base")
TALE = STORY[:12_000]
QUIET = {"steps": 2, "device": "cpu", "progress": False}


def untrained(text, options=None, design=FROM_BASE):
    dataset = make_dataset(draft(text, options=options, design=design))
    return dataset, dataset.first_model()


@pytest.mark.parametrize(
    "options",
    [{}, {"size": 1_000}, {"keep_case": True}, {"keep_paragraphs": True}, {"keep_lines": True}],
    ids=str,
)
def test_before_any_step_the_base_beats_counting(options):
    dataset, model = untrained(STORY, VocabOptions(**options))
    assert model.config.vocab_size == len(dataset.vocabulary)
    assert dataset.score(model)["perplexity"] < 0.8 * dataset.baselines()["5-gram"]


def test_before_any_step_unk_is_about_as_likely_as_it_is_frequent():
    dataset, model = untrained(TALE, VocabOptions(size=300))
    ids = torch.tensor(dataset.ids[None, :256]).long()
    predicted = model(ids).softmax(-1)[0, :, dataset.unk].mean()
    assert 0.5 < predicted / (ids == dataset.unk).float().mean() < 2


@pytest.mark.parametrize("start", ["base", str(DEMOS / "word-all-head-start")], ids=["base", "run"])
def test_unk_in_the_context_does_not_spoil_the_next_prediction(start):
    dataset, model = untrained(STORY, VocabOptions(size=200), TrainOptions(start=start))
    assert dataset.score(model)["perplexity"] < 0.9 * dataset.baselines()["5-gram"]


def test_straight_and_curly_quotes_are_served_alike():
    straight = TALE.translate(str.maketrans("“”‘’", "\"\"''"))
    curly = typeset(straight)
    scores = [data.score(model)["perplexity"] for data, model in map(untrained, (straight, curly))]
    assert scores[0] == pytest.approx(scores[1], rel=0.1)


def test_an_entry_takes_its_row_by_its_spelling():
    dataset, model = untrained(f"Zorblat quibnessed. Frizwick came. {TALE}")
    base, rows = open_bases()["en"], model.token_embedding.weight
    theirs, index = base.network().token_embedding.weight, dataset.vocabulary.token_to_index
    assert torch.equal(rows[index["river"]], theirs[base.lexicon.index["river"]])
    assert not torch.equal(rows[index["zorblat"]], rows[index["frizwick"]])


def test_a_run_from_the_base_says_so_is_whole_and_repeats(command, tmp_path):
    book, run = tmp_path / "tale.txt", tmp_path / "run"
    book.write_text(TALE, "utf-8")
    figures = command("train", book, "--start", "base", "--steps", 2, "--out", run)
    assert (figures["start"], figures["seen_before"]) == ("base", False)
    assert figures["base_language"] == "en"
    assert figures["vocab_size"] == command("vocab", book)["vocab_size"]
    assert 0.9 < Run(run).info().head_start.known_share < 1
    assert command("repeat", run, "--out", tmp_path / "twin")["perplexity"] == figures["perplexity"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("De boot was al weg toen wij bij de rivier kwamen. " * 40, {}, "head start are: English"),
        (TALE, {"kind": "char"}, "cannot help with characters"),
        (TALE, {"kind": "subword"}, "cannot help with subwords"),
    ],
    ids=["Dutch", "characters", "subwords"],
)
def test_where_the_base_cannot_help_a_run_starts_from_nothing(text, options, cause):
    with pytest.warns(UserWarning, match=cause):
        model = genlab.train(text=text, start="base", **options, **QUIET)
    assert (model.scores["start"], model.network.config.width) == ("scratch", 128)
    assert model.scores["base_language"] is None


def test_a_head_start_sets_the_size():
    with pytest.raises(GenlabError, match="sets the model's size"):
        genlab.train(text=TALE, start="base", layers=1, **QUIET)


@pytest.mark.parametrize("design", [{"preset": "tiny"}, {"preset": "textbook", "width": 16}])
def test_a_second_book_starts_from_ones_own_run_and_outlives_it(design, tmp_path, command):
    first = genlab.train(text=TALE, out=tmp_path / "first", **design, **QUIET)
    second = genlab.train(
        text=STORY[40_000:46_000], start=tmp_path / "first", learning_rate=1e-9, **QUIET
    )
    assert (second.scores["start"], second.scores["seen_before"]) == (
        str(tmp_path / "first"),
        False,
    )
    rows = [model.trace(model.vocabulary.encode("the")).embeddings for model in (first, second)]
    assert rows[0] == pytest.approx(rows[1], abs=1e-6)
    second.save(tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    assert command("resume", tmp_path / "second", "--steps", 1)["sessions"] == 2


def test_a_start_that_has_read_the_held_out_part_is_caught_through_any_descent(tmp_path, command):
    def seen(text, start):
        return genlab.train(text=text, start=start, **QUIET).scores["seen_before"]

    genlab.train(text=STORY, out=tmp_path / "whole", preset="tiny", **QUIET)
    assert seen(STORY, tmp_path / "whole") is False  # it held out the same tenth
    edition = TALE.upper().replace(",", ";").replace("\n", " ")
    assert seen(edition, tmp_path / "whole") is True

    other = (DATA / "pairs.tsv").read_text("utf-8")
    genlab.train(text=other, start=tmp_path / "whole", out=tmp_path / "child", **QUIET)
    command("export", tmp_path / "child", "--out", tmp_path / "child.genlab")
    command("import", tmp_path / "child.genlab", "--out", tmp_path / "copy")
    assert seen(TALE, tmp_path / "copy") is True
    (tmp_path / "copy" / "fingerprints.bin").unlink()
    assert seen(TALE, tmp_path / "copy") is None


def test_a_run_that_has_seen_its_held_out_part_wins_nothing(tmp_path, command):
    book = tmp_path / "tale.txt"
    book.write_text(TALE, "utf-8")
    command("train", STORY_FILE, "--out", tmp_path / "whole", "--preset", "tiny", "--steps", 60)
    sweep = ["sweep", book, "--sizes", "50,all", "--steps", 1, "--out", tmp_path / "runs" / "a"]
    result = command(*sweep, "--start", tmp_path / "whole")
    assert [run["seen_before"] for run in result["runs"]] == [True, True]
    assert "no winner" in result["verdict"]
    command("train", book, "--out", tmp_path / "runs" / "fair", "--size", 70, *QUICK)
    comparison = compare_runs({run.folder.name: read(run) for run in find_runs(tmp_path / "runs")})
    for model in comparison.models:  # as if all had been trained for long enough
        model.figures[0]["baselines"] = {}
    assert judge(comparison).sentence.startswith("Fair * takes")
    assert any("cannot win" in caveat for caveat in caveats(comparison))


def read(run):
    return Member.read(run, load_vocabulary(run))


def on_an_earlier_base(run):
    info = run.info()
    earlier = replace(info.head_start, sha256="0" * 64, known_share=0.5)
    run.write(INFO, replace(info, head_start=earlier))
    return run


def test_a_run_from_an_earlier_base_continues_but_cannot_be_repeated(command, refusal, tmp_path):
    run = on_an_earlier_base(train(TALE, tmp_path / "old", design=FROM_BASE, steps=2))
    assert command("resume", run.folder, "--steps", 1)["sessions"] == 2
    assert run.info().head_start.sha256 == "0" * 64
    assert "the base, which has changed" in refusal("repeat", run.folder, "--out", tmp_path / "b")


def test_a_job_that_waited_through_an_upgrade_takes_todays_base(tmp_path):
    planned = draft(TALE, design=FROM_BASE, steps=2)
    run = on_an_earlier_base(planned.create(tmp_path / "run"))
    train_run(run, make_dataset, planned.budget)
    assert run.progress().state == "finished"
    assert run.info().head_start == planned.info.head_start


def test_a_sweep_from_an_earlier_base_is_not_promised_the_same_scores(command, tmp_path):
    book, sweep = tmp_path / "tale.txt", tmp_path / "sweep"
    book.write_text(TALE, "utf-8")
    command("sweep", book, "--sizes", "50,all", "--steps", 1, "--start", "base", "--out", sweep)
    runs = [on_an_earlier_base(run) for run in find_runs(sweep)]
    assert (
        "started from an earlier base"
        in repeat_sweep(compare_sweep(list(map(read, runs))).sweep).note
    )


def test_the_reading_list_is_recognised_and_other_novels_are_not(corpora):
    def seen(text):
        return draft(text, design=FROM_BASE).info.head_start.seen_before

    for name in ("105_persuasion", "1064_the_masque_of_the_red_death"):
        data = gzip.decompress((corpora / "reading-list" / f"{name}.txt.gz").read_bytes())
        text = read_book([(name, data)]).text
        assert seen(text.replace('"', "“").replace("our ", "or "))
        assert seen(f"{STORY}\n\n{text[:9_000]}")  # only the held-out part is from the list
    for path in (corpora / "en").glob("*.txt"):
        assert not seen(book_text(path)[:800_000]), path.name


def test_a_few_stock_phrases_are_no_sign_of_reading():
    book = split_text(STORY, VocabOptions())
    held_out = fingerprints(book, book.cut, len(book), BASE_SPACING).keys
    few, all_of_them = (Fingerprints(keys, BASE_SPACING) for keys in (held_out[:3], held_out))
    assert not few.cover_held_out(book, STOCK_PHRASES)
    assert all_of_them.cover_held_out(book, STOCK_PHRASES)


def test_the_bases_are_small_and_cannot_write_by_themselves():
    assert sum(file.stat().st_size for file in [*BASE.rglob("*"), *DEMOS.rglob("*")]) < 75_000_000
    assert len(Base(BASE).info().reading_list) == 169 + 1_512
    with pytest.raises(GenlabError, match="not a run"):
        genlab.load(BASE)
