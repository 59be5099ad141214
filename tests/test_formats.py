"""What the releases of formats 2 to 4 stored and computed. Later versions must agree."""

import json
import shutil
from pathlib import Path

import pytest

import genlab
from genlab.corpus import read_book
from genlab.kinds import attach_files
from genlab.runs.run import Run
from genlab.workspace.drafts import Drafts
from genlab.workspace.queue import JobQueue
from genlab.workspace.settings import reading_options
from genlab.workspace.workspace import Workspace
from tests.helpers import STORY, STORY_FILE

FIXTURES = Path(__file__).parent / "fixtures" / "format-2"
SEEDED = json.loads((FIXTURES / "seeded.json").read_bytes())
PROMPT = '"Well," said Nell--"it\'s a ﬁne, well-known ferry 👍🏽 at 10:30."'


@pytest.mark.parametrize(
    "options", [each for each in SEEDED if "preset" not in each and "start" not in each]
)
def test_with_ties_first_a_book_gets_the_indexes_that_it_got_in_format_2(options):
    vocabulary = genlab.build_vocabulary(STORY_FILE, ties="first", **json.loads(options))
    assert vocabulary.encode(PROMPT) == SEEDED[options]["ids"]


def test_a_sweep_finishes_though_its_start_was_named_from_another_folder(command, tmp_path):
    home = shutil.copytree(FIXTURES / "workspace", tmp_path / "elsewhere")
    runs = command("resume", home / "sweep")["runs"]
    assert [(run["vocab_size"], run["steps"], run["start"]) for run in runs] == [
        (10, 3, "first"),
        (20, 3, "first"),
    ]


def test_a_start_is_found_from_any_folder(command, run, tmp_path, monkeypatch):
    monkeypatch.chdir(run.folder.parent)
    arguments = "--start", run.folder.name, "--steps", 2, "--out", tmp_path / "child"
    first = command("train", STORY_FILE, *arguments)
    monkeypatch.chdir(tmp_path / "child")
    assert command("repeat", ".", "--out", "../twin")["perplexity"] == first["perplexity"]


def test_an_old_download_whose_file_now_reads_differently_is_pointed_to_start(tmp_path):
    verses = "\n\n".join(f"1:{n} And the river rose on day {n}." for n in range(1, 60))
    folder, file = tmp_path / "run", tmp_path / "bible.txt"
    genlab.train(text=verses, no_clean=True, steps=1, out=folder, progress=False)
    info = json.loads((folder / "run.json").read_bytes())
    del info["source"]["reading"]
    (folder / "run.json").write_text(json.dumps(info | {"format": 2}))
    (folder / "text.txt").unlink()
    mark = "*** {} OF THE PROJECT GUTENBERG EBOOK VERSES ***"
    file.write_text(f"Header\n{mark.format('START')}\n{verses}\n{mark.format('END')}\nLicence")
    with pytest.raises(genlab.GenlabError, match="--start"):
        attach_files(Run(folder), [(file.name, file.read_bytes())])
    assert not Run(folder).has_text()


DOWNLOADS = {  # the file that each was made from, and the options that it needed
    "book.genlab": ["book.txt", "--encoding", "cp850"],
    "pairs.genlab": ["wide.tsv", "--columns", 5, 6],
}


@pytest.mark.parametrize("download", DOWNLOADS)
def test_an_old_download_takes_its_file_with_the_options(command, refusal, tmp_path, download):
    name, *options = DOWNLOADS[download]
    file, run = FIXTURES / "downloads" / name, tmp_path / "run"
    command("import", FIXTURES / "downloads" / download, "--out", run)
    assert "give its encoding" in refusal("resume", run, file, "--steps", 1)
    assert command("resume", run, file, *options, "--steps", 1)["sessions"] == 2


@pytest.mark.parametrize("download", DOWNLOADS)
def test_a_new_download_knows_how_its_file_was_read(command, tmp_path, monkeypatch, download):
    name, *options = DOWNLOADS[download]
    file = FIXTURES / "downloads" / name
    monkeypatch.chdir(tmp_path)
    train = ["train"] if name == "book.txt" else ["translate", "train"]
    command(*train, file, *options, "--steps", 1, "--preset", "tiny", "--out", "run")
    command("export", "run", "--out", "run.genlab")
    command("import", "run.genlab", "--out", "copy")
    assert command("resume", "copy", file, "--steps", 1)["sessions"] == 2


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.txt"])
def test_pasted_markup_is_found_again_in_a_file(command, tmp_path, name):
    text = f"<p>The *ferry*.</p>\n\n{STORY[:2_000]}</p>"
    genlab.train(text=text, steps=1, out=tmp_path / "run", progress=False)
    (tmp_path / "run" / "text.txt").unlink()
    (tmp_path / name).write_text(text, "utf-8")
    assert command("resume", tmp_path / "run", tmp_path / name, "--steps", 1)["sessions"] == 2


def test_opening_an_old_run_writes_nothing(tmp_path):
    folder = shutil.copytree(FIXTURES / "workspace" / "first", tmp_path / "run")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    genlab.load(folder).generate("The", 3)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_workspace_of_format_3_keeps_each_files_encoding(home):
    shutil.copytree(FIXTURES.with_name("format-3") / "workspace", home)
    space = Workspace(home, JobQueue(home))
    upload = space.upload("book")
    book = read_book(upload.files, reading_options(space.choices, upload))
    assert book.text == "Déjà l’été était là, à côté.\n\nПаром ждал у воды."


def test_a_run_of_format_4_keeps_each_earlier_model_with_its_curve():
    run = Run(FIXTURES.with_name("format-4") / "continued")
    ends = {number: model.points[-1].step for number, model in run.earlier_models().items()}
    assert ends == {1: 4, 2: 6}
    assert run.checkpoint().steps == 9


def test_a_workspace_of_format_4_keeps_its_reading_its_text_and_its_sweep(home, command):
    shutil.copytree(FIXTURES.with_name("format-4") / "workspace", home)
    space = Workspace(home, JobQueue(home))
    upload = space.upload("book")
    text = read_book(upload.files, reading_options(space.choices, upload)).text
    assert " ".join(text.split()) == "Is the ferry in? It is late again. Who saw it? Nell did."
    drafts = Drafts(space)
    history = drafts.history(drafts.open_id())
    assert (history.draft.text, history.undone[0].text) == ("It was", "It was raining")
    sweep = command("resume", home / "order")
    assert [run["value"] for run in sweep["runs"]] == ["rotary", "none"]
