import pytest
import torch
from torch.testing import assert_close

from genlab import GenlabError
from genlab.model.config import ModelConfig
from genlab.model.gpt import IGNORE, Cache, Candidates

IDS = torch.randint(20, (3, 13), generator=torch.Generator().manual_seed(0))
INPUTS, TARGETS = IDS[:, :-1], IDS[:, 1:].contiguous()


@pytest.mark.parametrize("position", [1, 6, 11])
def test_no_position_sees_a_later_token(gpt, position):
    changed = INPUTS.clone()
    changed[:, position:] = (changed[:, position:] + 1) % 20
    before, after = gpt.surprise(INPUTS, TARGETS), gpt.surprise(changed, TARGETS)
    assert_close(before[:, :position], after[:, :position])
    assert not torch.allclose(before[:, position], after[:, position])


def test_what_is_scored_is_what_is_sampled(gpt):
    surprise = gpt.surprise(INPUTS, TARGETS)
    for t in range(12):
        chances = gpt(INPUTS[:, : t + 1])
        assert_close(chances.sum(1), torch.ones(3))
        assert_close(-chances.gather(1, TARGETS[:, t : t + 1]).log()[:, 0], surprise[:, t])


@pytest.mark.parametrize("first", [1, 5])
def test_cached_and_uncached_steps_agree(gpt, first):
    cache = Cache()
    gpt(INPUTS[:, :first], cache)
    for t in range(first, 12):
        assert_close(gpt(INPUTS[:, t : t + 1], cache), gpt(INPUTS[:, : t + 1]))


def test_with_every_entry_a_candidate_the_softmax_is_the_full_one(gpt):
    targets = TARGETS.masked_fill(TARGETS < 4, IGNORE)
    full = gpt.surprise(INPUTS, targets)
    assert_close(gpt.surprise(INPUTS, targets, Candidates(torch.arange(20), torch.zeros(20))), full)
    assert (full[targets == IGNORE] == 0).all()


def test_the_shape_counts_the_parameters(gpt):
    assert gpt.config.parameters == sum(weight.numel() for weight in gpt.parameters())


def test_attention_is_a_distribution_for_each_head(gpt):
    attention = gpt.attention(INPUTS[:1, :7])
    assert attention.shape == (2, 1, 2, 7)
    assert_close(attention.sum(-1), torch.ones(2, 1, 2))


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ({"width": 100}, "multiple of 8"),
        ({"layers": 0}, "layers"),
        ({"context": 10**6}, "context"),
        ({"heads": 0}, "positive"),
        ({"width": 8_000}, "over the limit"),
    ],
)
def test_impossible_shapes(shape, cause):
    with pytest.raises(GenlabError, match=cause):
        ModelConfig(vocab_size=10, **shape)
