"""Models of lists, of verse, and of texts with markers or in several files."""

import math
import random
import re

import pytest

import genlab
from genlab import GenlabError
from genlab.kinds import make_dataset
from genlab.runs.run import Run
from genlab.writing.steering import Stopping, should_stop
from tests.helpers import QUICK, STORY, vocabulary_of

SMALL = {"preset": "tiny", "device": "cpu", "progress": False}
RNG = random.Random(0)
NAMES = sorted(
    {"".join(RNG.choices(["ka", "lo", "mi", "ren", "su", "ta"], k=3)).title() for _ in range(150)}
)


@pytest.fixture(scope="module")
def namer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("namer") / "run"
    genlab.train(text="\n".join(NAMES), list=True, steps=150, out=folder, **SMALL)
    return folder


def test_each_sample_of_a_list_is_one_item_marked_new_or_not(namer, command):
    written = command("generate", namer, "--samples", 60, "--seed", 1)
    samples = written["samples"]
    assert all(re.fullmatch("[A-Z][a-z]*", sample["text"]) for sample in samples)
    assert [sample["new"] for sample in samples] == [s["text"] not in NAMES for s in samples]
    assert 0 < written["new_share"] == sum(sample["new"] for sample in samples) / 60 < 1
    assert command("generate", namer, "--samples", 60, "--seed", 1)["items"] == written["items"]


def test_a_lists_model_writes_whole_items(namer):
    model = genlab.load(namer)
    written = model.generate("Ka", 20, seed=1)
    assert written.full_text.endswith("\n")
    assert [item.text for item in written.items] == written.full_text.split()
    assert all(s.full_text.startswith("Lo") for s in model.generate("lo", samples=5).samples)
    with pytest.raises(GenlabError, match="one line"):
        model.generate("Ka\nLo", samples=2)


def test_without_its_list_a_model_claims_nothing_new(namer, command, tmp_path):
    command("export", namer, "--out", tmp_path / "namer.genlab")
    written = genlab.load(tmp_path / "namer.genlab").generate(samples=3)
    assert (written.new_share, written.samples[0].new) == (None, None)


def test_a_lists_loss_is_for_each_character_with_line_ends(namer):
    scores = genlab.load(namer).scores
    assert scores["bits_per_char"] == pytest.approx(math.log2(scores["perplexity"]))


def test_a_short_last_file_is_learned_and_stays_divided_when_continued(command, tmp_path):
    first, last, folder = tmp_path / "first.txt", tmp_path / "last.txt", tmp_path / "run"
    first.write_text("The boat left at noon. It came back at six. " * 120, "utf-8")
    last.write_text("Green otters polish lanterns. " * 20, "utf-8")
    model = genlab.train([first, last], steps=100, out=folder, **SMALL)
    assert model.generate("Green otters", 3, temperature=0).text == "polish lanterns."

    command("export", folder, "--out", tmp_path / "run.genlab")
    command("import", tmp_path / "run.genlab", "--out", tmp_path / "copy")
    command("resume", tmp_path / "copy", first, last, "--steps", 1)
    command("repeat", folder, "--out", tmp_path / "twin")
    for name in ("copy", "twin"):
        book = make_dataset(Run(tmp_path / name).record()).book
        assert book.tokens(book.cut).count("otters") == 2


@pytest.mark.parametrize("kind", ["char", "subword"])
def test_a_prompts_final_space_is_followed_by_a_new_word(kind):
    model = genlab.train(text=STORY[:6_000], kind=kind, steps=5, **SMALL)
    for sample in model.generate("Give me the ", 3, temperature=2, seed=0, samples=40).samples:
        assert re.match(r"Give me the \w", sample.full_text)


def test_writing_can_stop_at_a_marker():
    text = "The boat left. It came back <end> " * 60
    model = genlab.train(text=text, marker="<end>", steps=60, **SMALL)
    assert model.generate("The boat", 50, temperature=0, stop_at_marker=True).tokens[-2:] == [
        "back",
        "<end>",
    ]
    assert model.generate("left. It", 1, temperature=0, finish=True).text == "came back <end>"
    assert len(model.generate("The boat", 50, temperature=0).ids) == 50


@pytest.mark.parametrize(
    "passage",
    [
        "Nell saw Mr. Hale, and waved.",
        "“Stop! Wait for me.”",
        '"It\'s late. Row," she said.',
        "« Viens. Vite ! »",
    ],
)
def test_finishing_ends_no_sooner_than_a_whole_sentence(passage):
    vocabulary = vocabulary_of(f"{passage} " * 20)
    ids, stopping = vocabulary.encode(passage), Stopping(tokens=1, finish=True)
    ends = [n for n in range(1, len(ids) + 1) if should_stop(stopping, vocabulary, ids[:n], n)]
    assert ends == [len(ids)]


def test_the_commands_advise_but_keep_their_defaults(tmp_path, capsys):
    from genlab.cli import main

    def told(text, *options):
        (tmp_path / "a.txt").write_bytes(text)
        assert main(["vocab", str(tmp_path / "a.txt"), *options]) == 0
        return capsys.readouterr().err

    names = "\n".join(NAMES).encode()
    assert "--list" in told(names)
    assert "Words suit this text badly" in told(names)
    assert "--" not in told(names, "--list")
    verse = b"The ferry waits below the hill\nAnd no one comes to call\n" * 9
    assert "--keep-lines" in told(verse)
    assert "--keep-lines" not in told(verse, "--keep-lines")
    assert "--" not in told(STORY.encode())
    legacy = "Le café de l'été était déjà fermé. ".encode("cp1252") * 20
    assert "is a guess" in told(legacy)
    assert "guess" not in told(legacy, "--encoding", "cp1252")


def test_folders_columns_and_parallel_files_on_the_command_line(command, tmp_path):
    (tmp_path / "posts").mkdir()
    (tmp_path / "posts" / "a.csv").write_text("id,title,text\n1,Tide,The boat left early\n")
    assert command("vocab", tmp_path / "posts")["tokens"] == 4
    assert command("vocab", tmp_path / "posts", "--column", "title")["entries"][0] == "tide"
    assert genlab.build_vocabulary(tmp_path / "posts", column=2).entries[0] == "tide"

    source, target, run = tmp_path / "a.en", tmp_path / "a.fr", tmp_path / "run"
    source.write_text("".join(f"I see {n} boats\n" for n in range(30)))
    target.write_text("".join(f"Je vois {n} bateaux\n" for n in range(30)))
    command("translate", "train", source, target, "--out", run, *QUICK)
    assert Run(run).info().name == "a.en → a.fr"
    (run / "text.txt").unlink()
    assert command("resume", run, target, source, "--steps", 1)["sessions"] == 2
