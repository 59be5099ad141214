import itertools
import random
import types

import numpy as np
import pytest
import torch

from genlab import GenlabError
from genlab.training import loop
from genlab.training.config import Budget, TrainOptions, plan
from genlab.training.optimiser import inverse_square_root
from genlab.training.session import Session
from genlab.training.step import Stepper, new_model
from genlab.training.task import stream_task

PATTERN = np.tile([0, 1, 2, 0, 3, 4], 200)  # what follows 0 depends on what came before it


def prepare(ids=PATTERN, unk=None, **design):
    cut, size = len(ids) * 9 // 10, int(ids.max()) + 2
    recipe = plan(TrainOptions(preset="tiny", **design), Budget(device="cpu"), cut, vocab_size=size)
    task = stream_task(ids, cut, recipe, lambda _: "", unk)
    return new_model(recipe, task), task, recipe


def train(parts, should_stop=lambda: False, **budget):
    session = Session(device="cpu", threads=1)
    list(loop.train(*parts, Budget(**budget), session, should_stop=should_stop))
    return session


@pytest.fixture
def clock(monkeypatch):
    """Each look at the clock takes a hundredth of a second."""
    ticks = itertools.count(step=0.01)
    monkeypatch.setattr(loop, "time", types.SimpleNamespace(perf_counter=lambda: next(ticks)))


def test_it_learns_a_small_pattern():
    model, task, _ = parts = prepare()
    assert task.score(model)["perplexity"] > 4
    assert train(parts, steps=100).steps == 100
    assert task.score(model)["perplexity"] < 1.2


def test_a_timed_session_ends_on_time_and_its_schedule_repeats_it(clock):
    first, second = prepare(), prepare()
    session = train(first, seconds=0.5)
    assert (session.ending, session.seconds) == ("budget", pytest.approx(0.5, rel=0.05))
    train(second, schedule=tuple(session.schedule))
    assert torch.equal(first[0].embeddings, second[0].embeddings)


def test_a_short_text_ends_early_unless_told_not_to(clock):
    _, task, recipe = parts = prepare()
    session = train(parts, seconds=4)
    assert session.ending == "text"
    assert session.tokens == pytest.approx(recipe.epochs * task.tokens, rel=0.02)
    assert train(prepare(), seconds=4, end_early=False).tokens > session.tokens


def test_stopping():
    answers = iter([False] * 5 + [True])
    session = train(prepare(), answers.__next__, steps=100)
    assert (session.ending, session.steps) == ("stopped", 5)


def test_the_held_out_part_changes_no_weight():
    other = np.concatenate([PATTERN[:1080], PATTERN[:1079:-1]])
    first, second = prepare(), prepare(other)
    train(first, steps=20)
    train(second, steps=20)
    assert torch.equal(first[0].embeddings, second[0].embeddings)


def test_a_diverging_loss_is_named():
    with pytest.raises(GenlabError, match="diverged"):
        train(prepare(learning_rate=1e4), steps=30)


def test_words_seen_once_are_shown_as_unk_half_the_time():
    ids = np.stack([np.zeros(1000, int), np.arange(1, 1001)], axis=1).flatten()
    _, task, _ = prepare(ids, unk=1001)
    batches = itertools.islice(task.batches(torch.device("cpu"), random.Random(0)), 100)
    targets = torch.cat([targets.flatten() for _, targets in batches])
    assert float((targets == 1001).float().mean()) == pytest.approx(0.25, abs=0.03)


def test_candidates_hold_the_targets_and_stand_for_all_the_entries():
    model, task, _ = prepare(np.random.default_rng(0).zipf(1.1, 20_000) % 3_000)
    stepper, targets = Stepper(model, task, 0), torch.tensor([[2_500, 7]])
    draws = [stepper.candidates(targets) for _ in range(50)]
    assert all({2_500, 7} <= set(draw.ids.tolist()) and len(draw.ids) < 600 for draw in draws)
    assert np.mean([draw.boost.exp().sum() for draw in draws]) == pytest.approx(3_001, rel=0.05)


def test_muon_evens_out_an_updates_directions():
    update = torch.diag(torch.tensor([1.0, 0.5, 0.2, 0.05]))
    evened = inverse_square_root((update @ update.T)[None])[0] @ update
    assert all(0.6 < value < 1.3 for value in torch.linalg.svdvals(evened))


def test_a_step_never_reads_a_value_from_the_device(monkeypatch):
    """Tensors on the meta device have no values, so reading one would raise."""
    monkeypatch.setattr("genlab.training.optimiser.adamw", lambda *_, **__: None)
    model, task, _ = prepare(np.arange(3_000) % 1_000, unk=1_000)
    stepper = Stepper(model.to("meta"), task, 0)
    assert all(stepper.step(0.01, passes)[0].is_meta for passes in (0, 5))
