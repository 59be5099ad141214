import math
from itertools import product

import numpy as np
import pytest
import torch

import genlab
from genlab.scoring.bits import END, START, learn_speller, spelling_losses, unknown_bits
from genlab.scoring.ngrams import KneserNey, ngram_guesses, ngram_losses
from genlab.scoring.scores import IGNORE, evaluate, windows
from genlab.training.loss import full_loss
from genlab.vocab import VocabOptions, split_text
from tests.helpers import STORY, book_text, vocabulary_of


def test_windows_score_each_held_out_token_once():
    inputs, targets = windows(np.arange(10), 5, 3)
    assert inputs.tolist() == [[4, 5, 6], [7, 8, 0]]
    assert targets.tolist() == [[5, 6, 7], [8, 9, IGNORE]]


@pytest.mark.parametrize("order", [1, 2, 5])
def test_kneser_ney_is_a_distribution_after_any_context(order):
    ids = np.random.default_rng(0).zipf(1.5, 500) % 9
    model = KneserNey(ids, np.arange(order - 1, 500), 10, order)
    for context in (ids[100:104], [9, 9, 9, 9], [9, 9, 1, 1]):
        losses = [model.losses(np.array([*context, i]), np.array([4]))[0] for i in range(10)]
        assert np.exp(-np.array(losses)).sum() == pytest.approx(1)


@pytest.mark.parametrize("order", [1, 2, 5])
def test_an_ngrams_first_guess_is_the_likeliest_of_all_entries(order):
    ids = np.random.default_rng(0).zipf(1.3, 900) % 12
    model = KneserNey(ids, np.arange(order - 1, 800), 13, order)
    for end, guess in enumerate(ngram_guesses(ids, 800, 13, order), 800):
        rows = np.array([[*ids[end - 4 : end], entry] for entry in range(13)])
        losses = model.losses(rows.flatten(), np.arange(4, rows.size, 5))
        assert losses[guess] == pytest.approx(losses.min())


def test_perplexity_is_e_to_the_models_own_loss(gpt):
    ids = np.random.default_rng(0).integers(20, size=40)
    inputs, targets = windows(ids, 9, 8)  # the last window is padded
    with torch.no_grad():
        expected = math.exp(full_loss(gpt, inputs, targets))
    assert evaluate(gpt, [(inputs, targets)]).perplexity == pytest.approx(expected, rel=1e-5)


def test_accuracy_counts_first_guesses_and_never_unk():
    text = STORY[:20_000]
    model = genlab.train(text=text, size=40, steps=30, context=8, progress=False)
    ids, cut = model.vocabulary.encode_book(split_text(text, VocabOptions()))
    ids = ids.tolist()
    guesses = [
        model.next_token_probabilities(ids[end - 1 - (end - cut) % 8 : end]).argmax()
        for end in range(cut, len(ids))
    ]
    hits = [guess for guess, true in zip(guesses, ids[cut:], strict=True) if guess == true]
    right = [hit for hit in hits if hit != model.vocabulary.unk]
    assert 0 < len(right) < len(hits)
    assert model.scores["accuracy"] == pytest.approx(len(right) / len(guesses))
    only_unk = genlab.train(text=text, size=1, steps=1, progress=False).scores
    assert only_unk["accuracy"] == only_unk["baseline_accuracy"] == 0


def test_the_5_gram_has_its_published_perplexity_on_anna_karenina(corpora):
    text = book_text(corpora / "en/anna-karenina.txt")
    vocabulary = vocabulary_of(text, min_count=2, vocab_from="train")
    ids, cut = vocabulary.encode_book(split_text(text, VocabOptions()))
    assert len(vocabulary) == 7_740
    perplexity = math.exp(ngram_losses(ids, cut, len(vocabulary), 5).mean())
    assert perplexity == pytest.approx(85, abs=0.5)


@pytest.mark.parametrize("entries", [set(), {"a"}, {"a", "ab", "ba", "bb"}])
def test_the_price_of_unk_is_a_distribution_over_words(entries):
    words = ["".join(letters) for n in range(1, 9) for letters in product("abé", repeat=n)]
    bits = unknown_bits(words, {"a": 9, "ab": 3, "ba": 1, "bb": 1}, entries)
    assert 0.1 < (2.0**-bits).sum() <= 1


def test_the_price_of_unk_by_hand():
    # Cut: cat 3 times and dog once. One in four was seen once, so with one added to each,
    # 2/5 goes to new words, and cat gets 3/4 of the other 3/5.
    counts = {"the": 9, "cat": 3, "dog": 1}
    cat, bird = np.exp(-spelling_losses(["cat", "bird"], list(counts)))
    expected = [-math.log2(3 / 5 * 3 / 4 + 2 / 5 * cat), -math.log2(2 / 5 * bird)]
    assert unknown_bits(["cat", "bird"], counts, {"the"}) == pytest.approx(expected)


def test_the_speller_can_spell_letters_that_it_never_saw():
    likely, strange = spelling_losses(["bat", "猫猫猫"], ["cat", "bag", "hat"])
    assert likely < strange < math.inf


@pytest.mark.parametrize("beginning", ["", "ca", "cat", "猫q"])
def test_the_spellers_probabilities_sum_to_one(beginning):
    """Over every character that there is, and the end of the word."""
    context = [*[START] * 4, *map(ord, beginning)][-4:]
    rows = np.column_stack([np.tile(context, (END + 1, 1)), np.arange(END + 1)])
    losses = learn_speller(["cat", "car", "cart", "at"]).losses(
        rows.flatten(), np.arange(4, rows.size, 5)
    )
    assert np.exp(-losses).sum() == pytest.approx(1, abs=1e-9)
