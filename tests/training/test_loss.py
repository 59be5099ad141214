import numpy as np
import pytest
import torch
from torch.testing import assert_close

from genlab.model.config import ModelConfig
from genlab.scoring.scores import IGNORE
from genlab.training.loss import (
    Candidates,
    CandidateSampler,
    full_loss,
    loss_function,
    sampled_loss,
)
from tests.helpers import randomised


def with_gradient(model, loss):
    gradients = torch.autograd.grad(loss, list(model.parameters()))
    return loss.detach(), torch.cat([gradient.flatten() for gradient in gradients])


def test_with_every_entry_a_candidate_the_loss_and_gradient_are_the_full_ones(gpt):
    ids = torch.randint(20, (3, 13), generator=torch.Generator().manual_seed(0))
    inputs, targets = ids[:, :-1], ids[:, 1:].masked_fill(ids[:, 1:] < 4, IGNORE)
    everything = Candidates(torch.arange(20), torch.ones(20))
    sampled = with_gradient(gpt, sampled_loss(gpt, inputs, targets, everything))
    assert_close(sampled, with_gradient(gpt, full_loss(gpt, inputs, targets)))


@pytest.mark.parametrize("design", [{}, {"tied_output": False, "pointer": False}])
def test_on_average_the_sampled_loss_and_gradient_are_the_full_ones(design):
    model = randomised(ModelConfig(vocab_size=3_000, width=8, heads=2, **design))
    stream = np.random.default_rng(0).zipf(1.1, 20_000) % 3_000
    sampler = CandidateSampler(np.bincount(stream, minlength=3_000))
    ids = torch.from_numpy(stream[:36]).view(4, 9)
    inputs, targets = ids[:, :-1], ids[:, 1:]
    draws = [sampler.draw(targets) for _ in range(300)]
    assert all(set(targets.flatten().tolist()) <= set(draw.ids.tolist()) for draw in draws)
    assert max(len(draw.ids) for draw in draws) < 600

    estimates = [with_gradient(model, sampled_loss(model, inputs, targets, d)) for d in draws]
    loss, gradient = (torch.stack(parts).mean(0) for parts in zip(*estimates, strict=True))
    true_loss, true_gradient = with_gradient(model, full_loss(model, inputs, targets))
    assert float(loss) == pytest.approx(float(true_loss), abs=0.02)
    assert (gradient - true_gradient).norm() < 0.02 * true_gradient.norm()


@pytest.mark.parametrize("entries", [50, 3_000], ids=["full", "sampled"])
def test_a_cpu_uses_bfloat16_only_if_it_has_it_and_the_run_asks(entries, monkeypatch):
    model = randomised(ModelConfig(vocab_size=entries, width=16, heads=2))
    ids = torch.randint(entries, (4, 17), generator=torch.Generator().manual_seed(0))
    products = []
    model.blocks[0].feed_forward.register_forward_hook(lambda *call: products.append(call[2].dtype))

    def measure(has_it, asks):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_it}, False)
        torch.manual_seed(0)
        loss_of = loss_function(model, np.ones(entries), asks)
        return with_gradient(model, loss_of(ids[:, :-1], ids[:, 1:]))

    measure(has_it=False, asks=True)
    loss, gradient = measure(has_it=True, asks=False)
    rounded_loss, rounded_gradient = measure(has_it=True, asks=True)
    assert products == [torch.float32, torch.float32, torch.bfloat16]
    assert rounded_loss.dtype == rounded_gradient.dtype == torch.float32
    assert float(rounded_loss) == pytest.approx(float(loss), rel=0.01)
    assert (rounded_gradient - gradient).norm() < 0.1 * gradient.norm()
