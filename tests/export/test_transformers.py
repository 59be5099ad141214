"""The exported folder, in the transformers library, against genlab itself."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

import genlab
from genlab.common.folders import DEMOS
from genlab.export.transformers_tokenizer import export_tokenizer
from genlab.vocab import build_vocabulary, split_text
from tests.exported import AWKWARD, OPTIONS, REAL_BOOKS, TEXT, passages_of, random_run
from tests.helpers import STORY, book_text, vocabulary_of

# It is given folders and a text, and prints what it finds. It cannot import genlab.
WITHOUT_GENLAB = """
import json, sys
sys.modules["genlab"] = None
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline

text, *folders = sys.argv[1:]
for folder in folders:
    trust = {"trust_remote_code": "textbook" not in folder}
    tokenizer = AutoTokenizer.from_pretrained(folder, **trust)
    model = AutoModelForCausalLM.from_pretrained(folder, **trust)
    ids = tokenizer(text).input_ids
    padded = torch.tensor([ids[:8], [0, 0, *ids[:6]]])
    logits = model(padded, attention_mask=torch.tensor([[1] * 8, [0, 0] + [1] * 6])).logits
    write = pipeline("text-generation", folder, **trust)
    plainly = {"do_sample": False, "max_new_tokens": 3}
    [[written], _] = write(["It was", "It was not"], batch_size=2, **plainly)
    halved = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16, **trust)
    assert halved(torch.tensor([ids[:8]])).logits.isfinite().all()
    greedy = model.generate(torch.tensor([ids[:3]]), do_sample=False)[0, 3:]
    print(json.dumps({
        "class": type(model).__name__,
        "ids": ids,
        "probabilities": logits[:, -1].softmax(-1).tolist(),
        "written": written["generated_text"],
        "greedy": greedy.tolist(),
    }))
"""


def check_indexes(vocabulary, texts):
    tokenizer = export_tokenizer(vocabulary)
    for text in texts:
        assert tokenizer.encode(text).ids == vocabulary.encode(text), text


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
def test_every_kind_of_vocabulary_gives_the_same_indexes(options):
    vocabulary = build_vocabulary(split_text(TEXT, options), options)
    check_indexes(vocabulary, [*AWKWARD, *passages_of(STORY), "won-\nderful Anglo-\nSaxon"])


@pytest.mark.parametrize("book", REAL_BOOKS)
def test_real_passages_give_the_same_indexes(corpora, book):
    text = book_text(corpora / book)[:60_000]
    for kind in ("word", "subword", "char"):
        check_indexes(vocabulary_of(text, kind=kind, size=600), passages_of(text))


@pytest.mark.parametrize("kind", ["word", "subword", "char"])
@pytest.mark.parametrize(
    "text",
    [
        "“it’s late,” she said (to nobody) in the drawing-room—and left.",
        "« qu'il parte ! » dit l'homme ; peut-être.",
        "¿qué dices? ¡nada!",
    ],
)
def test_decoding_gives_each_mark_the_books_spaces(kind, text):
    tokenizer = export_tokenizer(vocabulary_of(f"{text} so " * 3, kind=kind))
    assert tokenizer.decode(tokenizer.encode(text).ids) == f" {text}"


def test_exact_characters_decode_exactly():
    text = "K:G\n  GAB d2B |c2A\t^F , x \n"
    tokenizer = export_tokenizer(vocabulary_of(text, kind="char", keep_case=True, keep_lines=True))
    assert tokenizer.decode(tokenizer.encode(text).ids) == text


def test_transformers_opens_the_folder_without_genlab(command, tmp_path):
    pytest.importorskip("transformers")
    runs = {
        "own": random_run(tmp_path / "a", OPTIONS["subword lines"]).folder,
        "demo": DEMOS / "word-2000",
        "textbook": random_run(tmp_path / "b", OPTIONS["capitals"], "textbook").folder,
    }
    for name in ("bare", "learned", "mixed"):
        runs[name] = random_run(tmp_path / f"run-{name}", design=name).folder
    for name, folder in runs.items():
        command("export", folder, "--format", "transformers", "--out", tmp_path / name)
    assert not list((tmp_path / "textbook").glob("*.py"))
    assert "Jane Austen" in (tmp_path / "demo" / "README.md").read_text("utf-8")

    text = AWKWARD[0] + AWKWARD[1]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_GENLAB, text, *runs],
        cwd=tmp_path,
        env=os.environ | offline,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for (name, folder), line in zip(runs.items(), done.stdout.splitlines(), strict=True):
        found, model = json.loads(line), genlab.load(folder)
        ids = model.vocabulary.encode(text)
        assert (found["class"] == "GPT2LMHeadModel") == (name == "textbook")
        assert found["ids"] == ids
        whole, padded = found["probabilities"]
        assert np.abs(whole - model.next_token_probabilities(ids[:8])).max() < 0.0001
        if name != "textbook":  # GPT-2 counts padding among its positions
            assert np.abs(padded - model.next_token_probabilities(ids[:6])).max() < 0.0001
        prompt = model.vocabulary.encode("It was")
        whole = export_tokenizer(model.vocabulary).decode(prompt + greedily(model, prompt, 3))
        assert found["written"].lower() == whole.lstrip(" ").lower()
        assert name != "demo" or re.match(r"It was \w+", found["written"])
        assert found["greedy"] == greedily(model, ids[:3], len(found["greedy"]))


def greedily(model, prompt, tokens):
    ids = list(prompt)
    for _ in range(tokens):
        probabilities = model.next_token_probabilities(ids)
        if model.vocabulary.unk is not None:
            probabilities[model.vocabulary.unk] = 0
        ids.append(int(probabilities.argmax()))
    return ids[len(prompt) :]
