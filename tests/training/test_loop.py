import itertools
import types
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pytest
import torch

from genlab import GenlabError
from genlab.training import schedule
from genlab.training import train as training
from genlab.training.config import Budget, TrainOptions
from genlab.training.data import new_model
from genlab.training.optimiser import inverse_square_root
from genlab.training.plan import plan_training
from genlab.training.stream import TokenStream

PATTERN = np.tile([0, 1, 2, 0, 3, 4], 200)  # what follows 0 depends on what came before it
CPU = torch.device("cpu")


def prepare(ids=PATTERN, unk=None, preset="tiny", **options):
    cut, size = len(ids) * 9 // 10, int(ids.max()) + 2
    options = TrainOptions(preset=preset, **options)
    config = plan_training(options, Budget(device="cpu"), cut, vocab_size=size)
    dataset = TokenStream(ids, cut, config, unk)
    return new_model(config, dataset.counts), dataset, config


def train(parts, should_stop=lambda: False, **budget):
    return training.train(*parts, Budget(**budget), should_stop=should_stop)


@pytest.fixture
def clock(monkeypatch):
    """Each look at the clock takes a hundredth of a second."""
    ticks = itertools.count(step=0.01)
    monkeypatch.setattr(schedule, "time", types.SimpleNamespace(perf_counter=lambda: next(ticks)))


@pytest.mark.parametrize(
    "options", [{}, {"preset": "textbook", "width": 32, "layers": 1, "context": 16}]
)
def test_it_learns_a_small_pattern(options):
    model, dataset, _ = parts = prepare(**options)
    assert 4 < dataset.score(model)["perplexity"] < 7, "it starts at the entries' frequencies"
    assert train(parts, steps=150).steps == 150
    assert dataset.score(model)["perplexity"] < 1.2
    assert not model.training


def test_the_targets_are_the_inputs_shifted_by_one():
    _, dataset, _ = prepare(np.arange(2_000))
    inputs, targets = next(dataset.batches(CPU, np.random.default_rng(0)))
    assert torch.equal(targets, inputs + 1)


def test_a_timed_session_ends_on_time_and_its_schedule_repeats_it(clock):
    first, second = prepare(), prepare()
    session = train(first, seconds=0.5)
    assert (session.ending, session.seconds) == ("budget", pytest.approx(0.5, rel=0.05))
    train(second, schedule=tuple(session.schedule))
    torch.testing.assert_close(first[0].state_dict(), second[0].state_dict(), rtol=0, atol=0)


def test_a_short_text_ends_early_unless_told_not_to(clock):
    _, dataset, config = parts = prepare()
    session = train(parts, seconds=4)
    assert session.ending == "text"
    assert session.tokens == pytest.approx(config.epochs * dataset.tokens, rel=0.02)
    assert train(prepare(), seconds=4, end_early=False).tokens > session.tokens


@pytest.mark.parametrize(("seconds", "most"), [(10, 0.11), (60, 0.06)])
def test_slow_reports_take_a_small_share_of_the_time(monkeypatch, seconds, most):
    now, reports = [0.0], []
    monkeypatch.setattr(schedule, "time", types.SimpleNamespace(perf_counter=lambda: now[0]))

    def report(_):
        reports.append(now[0])
        now[0] += 0.35

    course = schedule.Schedule(*prepare(), Budget(seconds=seconds), report, lambda: False)
    for _ in course.learning_rates():
        now[0] += 0.1
        course.count_step(1, torch.ones(()))
    during = len(reports) - 1  # the last report follows the session
    assert 3 <= during <= most * seconds / 0.35


def test_stopping():
    answers = iter([False] * 5 + [True])
    session = train(prepare(), answers.__next__, steps=100)
    assert (session.ending, session.steps) == ("stopped", 5)


def test_a_diverging_loss_is_named():
    with pytest.raises(GenlabError, match="diverged"):
        train(prepare(learning_rate=1e4), steps=30)


@pytest.mark.parametrize(("preset", "fixed"), [("tiny", False), ("textbook", True)])
def test_dropout_follows_the_reading_of_this_text_except_in_the_textbooks_model(preset, fixed):
    model, dataset, config = prepare(preset=preset, width=16)
    rates = []
    for epochs in (0, 9):
        training.train(model, dataset, config, Budget(steps=1), tokens_read=epochs * dataset.tokens)
        rates.append(model.blocks[0].dropout.p)
    assert rates == [0.1, 0.1] if fixed else rates[0] == 0 < rates[1]


def test_words_seen_once_are_shown_as_unk_half_the_time():
    ids = np.stack([np.zeros(1000, int), np.arange(1, 1001)], axis=1).flatten()
    _, dataset, _ = prepare(ids, unk=1001)
    batches = itertools.islice(dataset.batches(CPU, np.random.default_rng(0)), 100)
    targets = torch.cat([targets.flatten() for _, targets in batches])
    assert float((targets == 1001).float().mean()) == pytest.approx(0.25, abs=0.03)


def test_the_n_grams_are_shown_the_same_unks_as_the_gpt():
    """Every other word is new, so half of the held-out tokens are UNK."""
    ids = np.stack([np.zeros(1000, int), np.arange(1, 1001)], axis=1).flatten()
    _, dataset, _ = prepare(ids, unk=1001)
    ids[1801::2] = 1001
    # After 0 comes UNK half the time, and after UNK always 0: the geometric mean of 2 and 1.
    assert dataset.baselines()["bigram"] == pytest.approx(2**0.5, rel=0.05)
    assert dataset.baselines()["5-gram"] < 1.6


def test_muon_evens_out_an_updates_directions():
    update = torch.diag(torch.tensor([1.0, 0.5, 0.2, 0.05]))
    evened = inverse_square_root((update @ update.T)[None])[0] @ update
    assert all(0.6 < value < 1.3 for value in torch.linalg.svdvals(evened))


def test_no_step_reads_a_value_from_the_device():
    """Tensors on the meta device have no values, so reading one would raise. Reports may read."""
    model, dataset, config = prepare(np.arange(3_000) % 1_000, unk=1_000)
    with (
        patch.object(training, "seeded", return_value=nullcontext()),
        patch.object(schedule.Schedule, "_report"),
        patch("genlab.training.optimiser.adamw") as adamw,  # its fused kernel refuses that device
    ):
        session = training.train(
            model.to("meta"), dataset, config, Budget(steps=2), tokens_read=5 * dataset.tokens
        )
    assert session.steps == 2
    assert adamw.call_args.kwargs["grads"][0].is_meta


@pytest.mark.parametrize(
    ("tokens", "context"),
    [(150, 8), (300, 8), (1_200, 96), (1_200, 128), (1_200, 256), (2_400, 512)],
)
@pytest.mark.parametrize("epochs", [1, 3])
def test_a_budget_in_epochs_reads_that_many(tokens, context, epochs):
    _, dataset, _ = parts = prepare(np.arange(tokens) % 7, context=context, width=8)
    session = train(parts, epochs=epochs)
    one_step = max(context, dataset.config.batch_tokens)
    assert session.tokens == pytest.approx(epochs * dataset.tokens, abs=one_step)
