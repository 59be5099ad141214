import json
import os
import signal
import subprocess
import sys

import pytest

from genlab.cli import main
from genlab.common.folders import DEMOS
from genlab.runs.run import Run
from tests.helpers import QUICK, STORY_FILE, wait_for


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)


def test_files_are_joined_in_order(command, tmp_path):
    for name, text in (("a.txt", "One two"), ("b.txt", "three two")):
        (tmp_path / name).write_text(text)
    result = command("vocab", tmp_path / "b.txt", tmp_path / "a.txt", "--ties", "first")
    assert (result["tokens"], result["unique_tokens"], result["vocab_size"]) == (4, 3, 4)
    assert result["entries"] == ["two", "three", "one", "<UNK>"]


def test_encode(command):
    result = command("encode", STORY_FILE, "--text", '"The zorp," said Nell.')
    assert result["tokens"] == ["“", "the", "zorp", ",", "”", "said", "nell", "."]
    assert result["decoded"] == "“The <UNK>,” said Nell."


def test_the_model_has_the_vocabularys_size(command, tmp_path):
    size = command("vocab", STORY_FILE, "--min-count", 3)["vocab_size"]
    figures = command("train", STORY_FILE, "--min-count", 3, "--out", tmp_path / "run", *QUICK)
    assert figures["vocab_size"] == size


def test_a_run_travels_and_then_asks_for_its_text(command, refusal, run, tmp_path):
    file, copy = tmp_path / "run.genlab", tmp_path / "copy"
    command("export", run.folder, "--out", file)
    command("import", file, "--out", copy)
    assert "without its text" in refusal("resume", copy)
    assert command("resume", copy, STORY_FILE, "--steps", 2)["steps"] == 122


def test_a_timed_run_can_be_repeated_exactly(command, tmp_path):
    command("train", STORY_FILE, "--out", tmp_path / "a", "--seconds", 0.5, "--device", "cpu")
    first = command("resume", tmp_path / "a", "--seconds", 0.3, "--device", "cpu")
    second = command("repeat", tmp_path / "a", "--out", tmp_path / "b")
    assert (second["perplexity"], second["steps"]) == (first["perplexity"], first["steps"])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "empty"),
        (b" \r\n\t", "blank"),
        (bytes(range(256)) * 9, "binary"),
        (b"Hi.", "too short"),
    ],
    ids=["empty", "blank", "binary", "short"],
)
def test_a_bad_book_is_named_and_leaves_no_run(refusal, tmp_path, contents, cause):
    (tmp_path / "book.txt").write_bytes(contents)
    assert cause in refusal("train", tmp_path / "book.txt", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("vocab missing.txt", "missing.txt: No such file"),
        ("vocab RUN", "is a trained model"),
        ("vocab BOOK --size ten", "invalid int"),
        ("vocab BOOK --kind subword --size 50", "at least 256"),
        ("encode BOOK --no-unk --keep-case --text Zorp", "'Zorp' is not in the vocabulary"),
        ("train BOOK --out RUN", "already holds a run"),
        ("train BOOK --out NEW --no-unk", "needs the UNK entry"),
        ("train BOOK --out NEW --seconds 1 --steps 1", "not allowed with"),
        ("train BOOK --out NEW --width 99992", "over the limit"),
        ("sweep BOOK --out NEW --sizes 100,many", "whole numbers"),
        ("sweep BOOK --out NEW --repeats 0", "from 1 to"),
        ("generate NEW", "is not a run"),
        ("generate RUN --top-p 2", "Top-p"),
        ("translate run RUN --text hi", "genlab generate"),
        ("music decode BOOK --out NEW", "not a JSON list"),
        ("music train RUN --out NEW", "no .mid"),
    ],
)
def test_a_mistake_gets_one_line(refusal, trained, tmp_path, arguments, cause):
    paths = {"BOOK": STORY_FILE, "RUN": trained.folder, "NEW": tmp_path / "new"}
    assert cause in refusal(*(paths.get(word, word) for word in arguments.split()))
    assert not paths["NEW"].exists()


def test_redirected_output_is_utf_8_whatever_the_system_prefers(tmp_path):
    (tmp_path / "猫.txt").write_text("吾輩は猫である。שלום", "utf-8")
    printed = python("-m", "genlab", "vocab", tmp_path / "猫.txt", PYTHONIOENCODING="cp1252").stdout
    assert "猫" in printed.decode()


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["vocab"], {"torch", "streamlit"}),
        (["train", "--out", "OUT", *QUICK], {"streamlit", "lxml", "pypdfium2", "docx", "mido"}),
    ],
)
def test_a_command_imports_only_what_it_needs(tmp_path, arguments, absent):
    arguments = [tmp_path / "run" if word == "OUT" else word for word in arguments]
    script = "import sys, genlab.cli; assert not genlab.cli.main(sys.argv[1:]); print(*sys.modules)"
    printed = python("-c", script, *arguments, STORY_FILE).stdout.splitlines()[-1]
    assert not absent & set(printed.decode().split())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_keeps_what_was_learned(tmp_path):
    run = Run(tmp_path / "run")
    arguments = ["train", STORY_FILE, "--out", run.folder, "--keep-going", "--preset", "tiny"]
    with subprocess.Popen([sys.executable, "-m", "genlab", *arguments]) as process:
        wait_for(lambda: run.folder.exists() and run.checkpoint())
        process.send_signal(signal.SIGINT)
    assert (process.returncode, run.progress().state) == (0, "stopped")
    assert run.record().figures()["steps"] > 0


@pytest.mark.parametrize("place", ["run", "."])
def test_models_saved_in_a_books_folder_are_not_read(command, tmp_path, place):
    book = tmp_path / "book"
    book.mkdir()
    (book / "story.txt").write_bytes(STORY_FILE.read_bytes())
    before = command("vocab", book)
    command("train", book, "--out", book / place, *QUICK)
    for form, name in (("html", "page.html"), ("transformers", "hub"), ("genlab", "run.genlab")):
        command("export", book / place, "--format", form, "--out", book / name)
    assert command("vocab", book) == before


def test_music_commands_write_over_nothing(refusal, tmp_path):
    ids, tune = tmp_path / "ids.json", tmp_path / "tune.mid"
    ids.write_text("[376, 60, 280, 188]")
    tune.write_bytes(b"mine")
    assert "exists already" in refusal("music", "decode", ids, "--out", tune)
    assert "exists already" in refusal("music", "generate", DEMOS / "music", "--out", tune)
    assert tune.read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("Zainab went to the river", "'Zainab', which"),
        ("Zainab and Quuz saw Zainab.", "'Zainab' and 'Quuz', which"),
        (" ".join(f"zz{letter}" for letter in "abcdefghijklmnopqrstuvw"), "'zzt' and 3 others"),
        ("Nell went to the <UNK>", None),
        ("", None),
    ],
    ids=["one", "two", "many", "typed-unk", "empty"],
)
def test_generate_names_the_words_that_went_in_as_unk(trained, capsys, prompt, named):
    assert main(["generate", str(trained.folder), "--prompt", prompt, "--tokens=2", "--json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["ids"]
    assert named in printed.err and "went in as UNK" in printed.err if named else not printed.err


def test_a_sweep_names_the_prompts_unknown_words_for_each_size(tmp_path, capsys):
    arguments = ["sweep", STORY_FILE, "--sizes", "5,all", "--prompt", "The ferry", *QUICK]
    assert main([*map(str, arguments), "--out", str(tmp_path / "sweep")]) == 0
    assert capsys.readouterr().err.count("no entry for 'ferry'") == 1
