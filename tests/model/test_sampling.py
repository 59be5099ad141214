import numpy as np
import pytest

from genlab import GenlabError
from genlab.model.cache import visible
from genlab.model.generation import sample
from genlab.model.sampling import Rule, Sampling, chances, draw, predict

LOGITS = np.log(np.array([1, 5, 2, 2], np.float32))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [0.1, 0.5, 0.2, 0.2]),
        ({"temperature": 0}, [0, 1, 0, 0]),
        ({"temperature": 1e-5}, [0, 1, 0, 0]),
        ({"temperature": 0.5}, [1 / 34, 25 / 34, 4 / 34, 4 / 34]),
        ({"top_k": 2}, [0, 5 / 7, 2 / 7, 0]),
        ({"top_k": 99}, [0.1, 0.5, 0.2, 0.2]),
        ({"top_p": 0.01}, [0, 1, 0, 0]),
        ({"top_p": 0.8}, [0, 5 / 9, 2 / 9, 2 / 9]),
        ({"top_k": 2, "top_p": 0.7}, [0, 1, 0, 0]),
        ({"banned": (1,)}, [0.2, 0, 0.4, 0.4]),
        ({"banned": (1,), "temperature": 0}, [0, 0, 1, 0]),
        ({"banned": (1,), "temperature": 1e300}, [1 / 3, 0, 1 / 3, 1 / 3]),
    ],
)
def test_chances_by_hand(settings, expected):
    sampling = Sampling(**{"temperature": 1} | settings)
    assert chances(LOGITS, sampling) == pytest.approx(expected, abs=1e-5)


def test_rules_multiply_chances_but_never_ban_everything():
    rules = [Rule("twice", [0], 2), Rule("banned", [1]), Rule("all the rest", [0, 2, 3])]
    assert chances(LOGITS, Sampling(temperature=1), rules) == pytest.approx(
        [1 / 3, 0, 1 / 3, 1 / 3]
    )


def test_a_draw_lands_where_the_random_number_points():
    in_draw = np.array([0, 0.25, 0, 0.75, 0])
    assert [draw(in_draw, uniform) for uniform in (0, 0.24, 0.25, 1 - 1e-16)] == [1, 1, 3, 3]


@pytest.mark.parametrize(
    "settings",
    [{"temperature": -1}, {"temperature": float("nan")}, {"top_k": -1}, {"top_p": 0}, {"seed": -1}],
)
def test_impossible_settings(settings):
    with pytest.raises(GenlabError):
        Sampling(**settings)


@pytest.mark.parametrize("context", [2, 3, 12, 64])
def test_the_window_is_the_end_of_the_text_and_never_too_long(context):
    for length in range(1, 200):
        window = visible(range(length), context)
        assert window[-1] == length - 1
        assert min(length, 2 * context / 3) <= len(window) <= context


def drawn(gpt, prompt, tokens, seed, **settings):
    return [token for _, token in sample(gpt, prompt, tokens, [Sampling(seed=seed)], **settings)]


def test_each_step_starts_from_the_uncached_prediction_even_past_the_context(gpt):
    ids = [1, 2, 3]
    for token in drawn(gpt, ids, 40, seed=0):
        expected = np.exp(predict(gpt, visible(ids, 12))[token.id])
        assert token.probability == pytest.approx(expected, rel=1e-4)
        ids.append(token.id)


def test_stepping_gives_the_same_text_as_one_go(gpt):
    whole = [token.id for token in drawn(gpt, [1], 30, seed=5)]
    stepped = []
    for n in range(30):
        stepped += [token.id for token in drawn(gpt, [1, *stepped], 1, seed=5, skip=n)]
    assert stepped == whole
    assert whole != [token.id for token in drawn(gpt, [1], 30, seed=6)]


def test_a_text_is_the_same_alone_and_among_others_that_end_at_other_times(gpt):
    def has_ended(ids):
        return sum(ids) % 13 == 0

    together = [[] for _ in range(8)]
    samplings = [Sampling(seed=seed) for seed in range(8)]
    for number, token in sample(gpt, [1], 30, samplings, has_ended=has_ended):
        together[number].append(token.id)
    alone = [[t.id for t in drawn(gpt, [1], 30, seed, has_ended=has_ended)] for seed in range(8)]
    assert together == alone
    assert len(set(map(len, alone))) > 2


def test_draws_follow_the_probabilities(gpt):
    samplings = [Sampling(temperature=1, seed=seed) for seed in range(1500)]
    draws = [token.id for _, token in sample(gpt, [1], 1, samplings)]
    expected = np.exp(predict(gpt, [1]))
    assert np.bincount(draws, minlength=20) / 1500 == pytest.approx(expected, abs=0.04)
