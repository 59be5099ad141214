"""The promises to programs and to saved runs. Add to these; never take away."""

import inspect
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import genlab
from genlab.common.folders import BASE, DATA, DEMOS, ROOT
from genlab.runs.run import find_runs
from tests.helpers import QUICK, STORY_FILE

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_bytes())
TRAINED = """vocab_size parameters device train_seconds tokens_per_second perplexity unk_rate
bits_per_char model_bits_per_char unk_bits_per_char variety steps sessions baselines state
start seen_before"""
BOOK = """--no-clean --kind word --size 99 --min-count 1 --order frequency --keep-case
--hyphens keep --keep-paragraphs --vocab-from train --encoding utf-8 --keep-lines --marker <x>"""
MODEL = "--layers 1 --heads 2 --width 16 --context 8 --learning-rate 0.01 --seed 1 --keep-going"
COMMANDS = {
    f"vocab book.txt {BOOK}": "tokens unique_tokens vocab_size entries counts",
    "encode book.txt --text the --no-unk": "tokens ids decoded",
    f"train book.txt --out run {BOOK} {MODEL} QUICK": TRAINED,
    "resume run book.txt --seconds 0.1 --device cpu": TRAINED,
    "repeat run --out twin": TRAINED,
    "resume run --steps 1 --learning-rate 0.001": TRAINED,
    "revert run": TRAINED,
    "generate run --prompt a --tokens 3 --temperature 1 --top-k 5 --top-p 1 --seed 1 --allow-unk": (
        "prompt_ids ids tokens text full_text tokens_per_second"
    ),
    "train book.txt --out child --start run --steps 1": TRAINED,
    "generate run --style wild --repetition-penalty 2 --tokens 3": "text",
    "generate run --finish --stop-at-marker --samples 2 --tokens 3": "samples",
    "train pairs.tsv --out list --column 1 --list QUICK": TRAINED,
    "generate list --samples 2": "samples items new new_share",
    "sweep book.txt --sizes 9,all --repeats 1 --out sweep QUICK": "runs verdict",
    "export run --out run.genlab --with-text": "file",
    "import run.genlab --out copy": "folder",
    "translate train pairs.tsv --out translator --columns 2 1 --header yes QUICK": (
        "source_vocab_size target_vocab_size chrf perplexity held_out_sentences"
    ),
    "translate run translator --text a": "source_tokens source_ids ids tokens text",
    "music encode tune.mid": "vocab_size ids events",
    "music decode ids.json --out new.mid": "file",
    "music train tunes --out composer QUICK": "vocab_size extra_entries perplexity baselines",
    "music generate composer --out own.mid --prompt tune.mid --tokens 9 --temperature 1 --seed 1": (
        "prompt_ids ids events"
    ),
}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A working folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORY_FILE, "book.txt")
    shutil.copy(DATA / "pairs.tsv", "pairs.tsv")
    shutil.copy(DATA / "tunes" / "lantern-waltz.mid", "tune.mid")
    shutil.copytree(DATA / "tunes", "tunes")
    Path("ids.json").write_text("[376, 60, 280, 188]")


def test_the_commands_options_and_keys(desk, command):
    for line, keys in COMMANDS.items():
        result = command(*line.replace("QUICK", " ".join(QUICK)).split())
        assert set(keys.split()) <= set(result), line
        for run in result.get("runs", []):
            assert {*TRAINED.split(), "folder", "repeats"} <= set(run)


def test_the_python_api():
    assert genlab.__all__ == [
        "GenlabError",
        "UnknownTokenError",
        "build_vocabulary",
        "load",
        "train",
    ]
    methods = {
        ("word", "generate"): "prompt tokens temperature top_k top_p seed allow_unk",
        ("word", "next_token_probabilities"): "ids",
        ("translation", "translate"): "text",
        ("music", "generate"): "prompt_ids tokens temperature seed",
    }
    for (kind, method), names in methods.items():
        signature = inspect.signature(getattr(genlab.load(FIXTURES / kind), method))
        assert list(signature.parameters)[: len(names.split())] == names.split()
    translator = genlab.load(FIXTURES / "translation")
    for vocabulary in (translator.source_vocabulary, translator.target_vocabulary):
        assert len(vocabulary) == len(vocabulary.token_to_index) == len(vocabulary.index_to_token)


def predictions(folder):
    model = genlab.load(folder)
    if folder.name == "translation":
        return {"text": model.translate("Good morning, my friend.").text}
    if folder.name == "music":
        return {"ids": model.generate([376, 60], 20, temperature=0).ids}
    ids = model.vocabulary.encode('"Nell," said the zorp, "it\'s')
    chances = model.next_token_probabilities(ids)[:20].tolist()
    return {"ids": ids, "text": model.vocabulary.decode(ids), "chances": chances}


@pytest.mark.parametrize("kind", ["word", "subword", "char", "translation", "music"])
def test_a_saved_run_opens_with_the_same_predictions_and_continues(kind, desk, command):
    for key, value in predictions(FIXTURES / kind).items():
        expected = EXPECTED[kind][key]
        assert value == (pytest.approx(expected, rel=1e-3) if key == "chances" else expected)
    source = {"translation": "pairs.tsv", "music": "tunes"}.get(kind, "book.txt")
    run = shutil.copytree(FIXTURES / kind, "run")
    assert command("resume", run, source, "--steps", 1)["sessions"] == 2


@pytest.mark.parametrize(
    ("version", "name"),
    [
        (2, "textbook"),
        (2, "head-start"),
        (2, "list"),
        (3, "twice"),
        (3, "joined"),
        (4, "continued"),
        (4, "exact"),
    ],
)
def test_a_run_of_a_later_format_opens_whole_and_continues(version, name, desk, command):
    fixture = FIXTURES.with_name(f"format-{version}") / name
    expected = json.loads((fixture.parent / "expected.json").read_bytes())[name]
    model, ids = genlab.load(fixture), expected["ids"]
    assert model.vocabulary.decode(ids) == expected["text"]
    chances = model.next_token_probabilities(ids)[:20].tolist()
    assert chances == pytest.approx(expected["chances"], 1e-3)
    # The prompt ends in an apostrophe, which today's rules may give another entry.
    opening = model.vocabulary.encode('"Nell," said the zorp, "it')
    assert opening == ids[: len(opening)]
    # Its held-out part is the same, so a step too small to matter leaves its score as it was.
    before = model.scores
    run = shutil.copytree(fixture, "run")
    after = command("resume", run, "--steps", 1, "--learning-rate", 1e-9)
    assert after["bits_per_char"] == pytest.approx(before["bits_per_char"], rel=1e-4)
    assert command("revert", run)["steps"] == before["steps"]


@pytest.mark.parametrize(
    "page", ["commands.md", "architecture.md", "head-start.md", "translation.md", "music.md"]
)
def test_the_examples_in_the_docs(page, desk, command):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        else:
            for line in re.sub(r"--(seconds|steps) \d+", "--steps 3", code).splitlines():
                assert command(*shlex.split(line)[1:])


def test_every_link_in_the_docs_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(
            r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text("utf-8")
        ):
            target = (page.parent / file).read_bytes().decode(errors="ignore")
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.lower(), (page, anchor)


def test_the_demos_are_small_credited_and_hold_no_text():
    demos = find_runs(DEMOS)
    assert {demo.info().kind for demo in demos} == {"novel", "translation", "music"}
    assert all(demo.info().source.credit and not demo.has_text() for demo in demos)
    shipped = [*DEMOS.glob("*/*"), *BASE.iterdir()]
    assert sum(file.stat().st_size for file in shipped) < 45_000_000
