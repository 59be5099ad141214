import random
from itertools import product

import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.folders import DATA
from genlab.kinds import make_dataset
from genlab.model.gpt import IGNORE
from genlab.runs.run import Run
from genlab.translation.languages import BOS, EOS, PAD, encode_sentences, hold_out, learn_languages
from genlab.translation.pairs import read_pairs
from genlab.translation.planning import padded
from tests.helpers import QUICK

PAIRS = read_pairs("pairs.tsv", (DATA / "pairs.tsv").read_bytes()).pairs
LANGUAGES = learn_languages(PAIRS)


def test_two_vocabularies_each_with_the_four_markers():
    source, target = LANGUAGES.source, LANGUAGES.target
    assert source.entries[:4] == target.entries[:4] == ["<PAD>", "<UNK>", "<BOS>", "<EOS>"]
    assert " the" in source.entries
    assert " the" not in target.entries
    assert all(target.token_to_index[token] == i for i, token in target.index_to_token.items())


def test_french_comes_back_with_its_accents_elisions_and_capitals():
    sentences = [french for _, french in PAIRS]
    decoded = map(LANGUAGES.target.decode, encode_sentences(LANGUAGES.target, sentences))
    assert sum(a == b for a, b in zip(decoded, sentences, strict=True)) > 0.95 * len(PAIRS)


def test_no_held_out_sentence_is_trained_on_with_another_translation():
    pairs = [(f"{s} {n}{mark}", t) for n in range(100) for s, mark, t in ("A.x", "A.y", "a!z")]
    training, held_out = hold_out(pairs)
    assert (len(held_out), len(training)) == (10, 270)
    assert not {s[2:-1] for s, _ in training} & {s[2:-1] for s, _ in held_out}


def test_only_the_target_is_scored():
    examples = [([BOS, 9, EOS], [BOS, 7, 8, EOS]), ([BOS, 9, EOS], [BOS, 7, EOS])]
    inputs, targets = padded(LANGUAGES, examples)
    assert inputs[1].tolist() == [*LANGUAGES.for_model([BOS, 9, EOS]), BOS, 7, PAD]
    assert targets.tolist() == [[IGNORE] * 3 + [7, 8, EOS], [IGNORE] * 3 + [7, EOS, IGNORE]]


def test_one_pass_of_batches_holds_every_target_once(command, tmp_path):
    command("translate", "train", DATA / "pairs.tsv", "--out", tmp_path / "run", *QUICK)
    task, seen = make_dataset(Run(tmp_path / "run")), []
    batches = task.batches(torch.device("cpu"), random.Random(0))
    while len(seen) < task.counts.sum():
        _, targets = next(batches)
        seen += targets[targets != IGNORE].tolist()
    assert torch.tensor(seen).bincount(minlength=len(task.counts)).tolist() == task.counts.tolist()


def test_it_learns_to_translate_sentences_that_it_never_saw(command, tmp_path):
    people = {"I see": "Je vois", "We like": "Nous aimons", "You want": "Tu veux"}
    things = {"cat": "chat", "book": "livre", "bike": "vélo", "boat": "bateau", "hat": "chapeau"}
    colours = {"red": "rouge", "green": "vert", "black": "noir", "blue": "bleu", "grey": "gris"}
    rows = [
        f"{p} the {c} {t}.;{people[p]} le {things[t]} {colours[c]}."
        for p, t, c in product(people, things, colours)
    ]
    (tmp_path / "pairs.csv").write_text("\n".join(rows), "utf-8")
    run = tmp_path / "run"
    figures = command("translate", "train", tmp_path / "pairs.csv", "--out", run, "--steps", 400)
    assert figures["chrf"] > 80
    result = command("translate", "run", run, "--text", "We like the red bike.")
    assert (result["text"], result["ids"][-1]) == ("Nous aimons le vélo rouge.", EOS)

    translator = genlab.load(run)
    assert translator.translate("猫 <EOS>").ids[-1] == EOS
    for text, cause in ((" ", "nothing to translate"), ("word " * 200, "one sentence at a time")):
        with pytest.raises(GenlabError, match=cause):
            translator.translate(text)


def test_too_few_pairs():
    with pytest.raises(GenlabError, match="at least 20"):
        hold_out(PAIRS[:5])
