from itertools import product

import numpy as np
import pytest
import torch

import genlab
from genlab import GenlabError
from genlab.common.folders import DATA, DEMOS
from genlab.kinds import make_dataset
from genlab.model.config import ModelConfig
from genlab.runs.outcome import outcome_of
from genlab.runs.run import Run
from genlab.scoring.scores import IGNORE
from genlab.translation.dataset import EncodedPair, padded
from genlab.translation.languages import BOS, EOS, PAD, encode_sentences, hold_out, learn_languages
from genlab.translation.pairs import read_pair_files
from genlab.translation.translator import beam_search
from tests.helpers import QUICK, randomised

PAIRS = read_pair_files([("pairs.tsv", (DATA / "pairs.tsv").read_bytes())]).pairs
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
    examples = [EncodedPair([BOS, 9, EOS], ids, None) for ids in ([BOS, 7, 8, EOS], [BOS, 7, EOS])]
    inputs, targets = padded(LANGUAGES, examples)
    assert inputs[1].tolist() == [*LANGUAGES.for_model([BOS, 9, EOS]), BOS, 7, PAD]
    assert targets.tolist() == [[IGNORE] * 3 + [7, 8, EOS], [IGNORE] * 3 + [7, EOS, IGNORE]]


def test_one_pass_of_batches_holds_every_target_once(command, tmp_path):
    command("translate", "train", DATA / "pairs.tsv", "--out", tmp_path / "run", *QUICK)
    dataset, seen = make_dataset(Run(tmp_path / "run").record()), []
    batches = dataset.batches(torch.device("cpu"), np.random.default_rng(0))
    while len(seen) < dataset.counts.sum():
        _, targets = next(batches)
        seen += targets[targets != IGNORE].tolist()
    assert (
        torch.tensor(seen).bincount(minlength=len(dataset.counts)).tolist()
        == dataset.counts.tolist()
    )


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
    assert result["text"].startswith("Nous aimons") and result["ids"][-1] == EOS

    translator = genlab.load(run)
    assert translator.translate("猫 <EOS>").source_ids.count(EOS) == 1
    for text, cause in ((" ", "nothing to translate"), ("word " * 200, "one sentence at a time")):
        with pytest.raises(GenlabError, match=cause):
            translator.translate(text)


def test_one_answer_to_every_sentence_earns_nothing(command, tmp_path, monkeypatch):
    def say_je(model, languages, sources, on_progress=None):
        return [[*languages.target.encode("Je."), EOS] for _ in sources]

    monkeypatch.setattr("genlab.translation.dataset.translate_all", say_je)
    command("translate", "train", DATA / "pairs.tsv", "--out", tmp_path / "run", *QUICK)
    record = Run(tmp_path / "run").record()
    record.checkpoint.scores["perplexity"] = 1.5
    assert outcome_of(record.info, record.checkpoint, record.progress, "subword").grade == "nothing"


def test_too_few_pairs():
    with pytest.raises(GenlabError, match="at least 20"):
        hold_out(PAIRS[:5])


@torch.no_grad()
def test_a_wide_beam_finds_what_brute_force_does():
    """Three entries and EOS, for at most four steps: 121 translations, some of them cut short."""
    model = randomised(ModelConfig(vocab_size=7, source_vocab_size=4, width=16, pointer=False))
    model.token_embedding.weight *= 5
    prompts = [[first, second, BOS] for first, second in product(range(7, 11), repeat=2)]
    candidates = [[*words, EOS] for n in range(4) for words in product((4, 5, 6), repeat=n)]
    candidates += [list(words) for words in product((4, 5, 6), repeat=4)]

    def mean_log_probability(prompt, ids):
        logs = model(torch.tensor([prompt + ids[:-1]]))[0, 2:].log_softmax(-1)
        return float(logs[range(len(ids)), ids].mean())

    best = [max(candidates, key=lambda ids: mean_log_probability(p, ids)) for p in prompts]
    assert beam_search(model, prompts, most_tokens=4, beam=121) == best
    assert beam_search(model, prompts, most_tokens=4, beam=1) != best


def test_a_translation_cut_at_the_limit_shows_no_eos():
    translator = genlab.load(DEMOS / "translation")
    assert translator.translate("Good morning.").tokens[-1] == "<EOS>"
    translator.network.output.bias.data[EOS] = -100
    assert "<EOS>" not in translator.translate("Good morning.").tokens


def test_the_context_the_direction_and_one_measure_on_the_chart(command, tmp_path):
    run = Run(tmp_path / "run")
    options = "--context", 24, "--columns", 2, 1, "--out", run.folder
    figures = command("translate", "train", DATA / "pairs.tsv", *options, *QUICK)
    assert (run.info().config.model.context, figures["pairs_too_long"] > 0) == (24, True)
    assert run.info().name == "pairs.tsv · French → English"
    estimate = make_dataset(run.record()).estimate_perplexity(genlab.load(run.folder).network)
    assert run.progress().points[-1].held_out == figures["perplexity"] == pytest.approx(estimate)


def test_long_pairs_are_scored_on_a_bounded_sample(command, tmp_path):
    rng = np.random.default_rng(0)
    words = ["cat", "dog", "bird", "fish", "hat", "tea"]
    rows = ("\t".join(" ".join(rng.choice(words, 100)) for _ in "ab") for _ in range(1_000))
    (tmp_path / "long.tsv").write_text("\n".join(rows))
    options = "--out", tmp_path / "run", "--width", 16, *QUICK
    assert (
        20
        < command("translate", "train", tmp_path / "long.tsv", *options)["held_out_sentences"]
        < 40
    )
