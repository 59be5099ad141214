"""No export gives a private text away."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import genlab
from genlab.common.folders import DEMOS
from genlab.export.sharing import export_run
from genlab.kinds import open_model
from genlab.runs.archive import import_run
from genlab.runs.run import Run
from tests.helpers import QUICK, STORY

FIXTURES = Path(__file__).parents[1] / "fixtures"
SECRETS = (
    "Then Zyxwab O'Quillfeather wrote to vqmarl_jx@kwizmail, and Zyxwab didn't sleep. "
    "Zulu yankee xray whiskey 4821 hunter2xq."
)
RARE = ("zyxwab", "quillfeather", "vqmarl", "kwizmail", "hunter2xq", "plumbago")


@pytest.fixture
def diary(tmp_path):
    path = tmp_path / "diary.txt"
    path.write_text(STORY.replace("\n\n", f"\n\n{SECRETS} Plumbago!\n\n", 1), "utf-8")
    return path


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def exported_files(command, run, folder, forms=("genlab", "html", "transformers")):
    """The contents of every file of every export, in lowercase."""
    files = {}
    for form in forms:
        out = folder / f"exported-{form}"
        command("export", run, "--format", form, "--out", out)
        if form == "genlab":
            files |= unzipped(out.read_bytes())
        else:
            paths = out.iterdir() if out.is_dir() else [out]
            files |= {f"{form}/{path.name}": path.read_bytes() for path in paths}
    return {name: data.lower() for name, data in files.items()}


def holders(files, words):
    return [
        (name, word) for name in files for word in words if word.lower().encode() in files[name]
    ]


@pytest.mark.parametrize(
    "options",
    [
        ["--size", 30],
        ["--size", 30, "--keep-case"],
        ["--kind", "char"],
        ["--kind", "subword", "--size", 300],
    ],
    ids=str,
)
def test_no_export_holds_a_word_that_is_not_an_entry(command, diary, tmp_path, options):
    command("train", diary, *options, "--drop", "Plumbago", "--out", tmp_path / "run", *QUICK)
    assert not holders(exported_files(command, tmp_path / "run", tmp_path), RARE)


def test_a_translator_gives_away_no_sentence(command, tmp_path):
    pairs = tmp_path / "pairs.tsv"
    words = [f"{a}{b}{c}" for a in ("Qz", "Xv", "Jw") for b in "aeiou" for c in ("kp", "fy", "hm")]
    pairs.write_text("".join(f"I see {word} now.\tJe vois {word} ici.\n" for word in words))
    command("translate", "train", pairs, "--out", tmp_path / "run", *QUICK)
    files = exported_files(command, tmp_path / "run", tmp_path, ["genlab"])
    vocabularies = json.loads(files["vocabulary.json"]).values()
    entries = {entry.strip() for each in vocabularies for entry in each["entries"]}
    assert not holders(files, [word for word in words if word.lower() not in entries])
    assert not holders(files, ["I see"])


def test_ties_in_reading_order_are_sorted_with_their_rows(command, diary, tmp_path):
    command("train", diary, "--ties", "first", "--out", tmp_path / "run", *QUICK)
    here = genlab.load(tmp_path / "run")
    assert "zulu yankee xray whiskey" in " ".join(here.vocabulary.entries)
    for data in exported_files(command, tmp_path / "run", tmp_path).values():
        if b"yankee" in data:
            assert data.index(b"whiskey") < data.index(b"yankee") < data.index(b"zulu")
    check_same_predictions(Run(tmp_path / "run"), tmp_path)


@pytest.mark.parametrize("name", ["format-1/word", "format-1/subword", "format-2/textbook"])
def test_an_older_run_is_sorted_too(tmp_path, name):
    vocabulary = check_same_predictions(Run(FIXTURES / name), tmp_path).vocabulary
    order = [
        (-count, entry)
        for entry, count in zip(vocabulary.entries, vocabulary.counts, strict=True)
        if entry.strip().isalpha()
    ]
    assert order == sorted(order)
    assert vocabulary.entries != genlab.load(FIXTURES / name).vocabulary.entries


def check_same_predictions(run, folder):
    copy = import_run("x.genlab", export_run(run), folder / "copy", open_model)
    here, there = genlab.load(run.folder), genlab.load(copy.folder)
    prompt = "It was the"
    before, after = (
        np.asarray(model.next_token_probabilities(model.vocabulary.encode(prompt)))
        for model in (here, there)
    )
    moved = [there.vocabulary.entries.index(entry) for entry in here.vocabulary.entries]
    assert after[moved] == pytest.approx(before, abs=1e-6)
    return there


def test_an_older_translator_translates_the_same(tmp_path):
    run = Run(FIXTURES / "format-1/translation")
    copy = import_run("x.genlab", export_run(run), tmp_path / "copy", open_model)
    here, there = genlab.load(run.folder), genlab.load(copy.folder)
    assert here.source_vocabulary.entries != there.source_vocabulary.entries
    assert here.translate("I see you.").text == there.translate("I see you.").text


def test_no_export_holds_a_folder_or_a_prompt(command, diary, tmp_path):
    first, sweep = tmp_path / "first", tmp_path / "sweep"
    command("train", diary, "--size", 40, "--out", first, *QUICK)
    options = "--start", first, "--prompt", "Dear Wobblegong", "--steps", 2
    command("sweep", diary, "--sizes", "20,30", "--out", sweep, *options)
    run = next(sweep.glob("*/run.json")).parent
    files = exported_files(command, run, tmp_path)
    assert not holders(files, [tmp_path.name, "Wobblegong"])
    assert json.loads(files["run.json"])["start"] == "./first"
    with_text = unzipped(export_run(Run(run), with_text=True))
    assert not holders(with_text, [tmp_path.name])
    assert b"Zyxwab" in with_text["text.txt"]


def test_a_demo_goes_out_as_it_is():
    files = unzipped(export_run(Run(DEMOS / "word-500")))
    for name in ("vocabulary.json", "model.safetensors"):
        assert files[name] == (DEMOS / "word-500" / name).read_bytes()
