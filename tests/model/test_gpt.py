import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from genlab import GenlabError
from genlab.model.cache import KVCache, LayerCache
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.model.trace import trace
from genlab.training.config import PRESETS
from tests.helpers import randomised

IDS = torch.randint(20, (3, 12), generator=torch.Generator().manual_seed(0))


def test_every_position_gets_logits(gpt):
    assert gpt(IDS).shape == (3, 12, 20)
    assert_close(gpt(IDS, last_only=True), gpt(IDS)[:, -1:])


@pytest.mark.parametrize("position", [1, 6, 11])
def test_no_position_sees_a_later_token(gpt, position):
    changed = IDS.clone()
    changed[:, position:] = (changed[:, position:] + 1) % 20
    before, after = gpt(IDS), gpt(changed)
    assert_close(before[:, :position], after[:, :position])
    assert not torch.allclose(before[:, position], after[:, position])


@pytest.mark.parametrize("first", [1, 5])
def test_cached_and_uncached_steps_agree(gpt, first):
    cache, whole = KVCache(2), gpt(IDS)
    gpt(IDS[:, :first], cache)
    for t in range(first, 12):
        assert_close(gpt(IDS[:, t : t + 1], cache)[:, 0], whole[:, t], atol=1e-4, rtol=1e-4)


def test_more_than_the_context_is_refused(gpt):
    with pytest.raises(GenlabError, match="at most 12 tokens"):
        gpt(torch.zeros(1, 13, dtype=torch.long))


def turned(vector, position):
    """Rotary positions, a pair at a time."""
    result = []
    for i in range(len(vector) // 2):
        angle = position * 1000 ** (-2 * i / len(vector))
        x, y, cos, sin = vector[2 * i], vector[2 * i + 1], math.cos(angle), math.sin(angle)
        result += [x * cos - y * sin, x * sin + y * cos]
    return np.array(result)


@torch.no_grad()
def test_attention_against_a_direct_computation(gpt):
    attention = gpt.blocks[0].attention
    x = torch.randn(1, 6, 16, generator=torch.Generator().manual_seed(1))
    queries, keys, values = attention.query_key_value(x)[0].view(6, 3, 2, 8).unbind(1)
    place = turned if gpt.config.positions == "rotary" else lambda vector, _: vector
    weights, attended = np.zeros((2, 6, 6)), np.zeros((6, 2, 8))
    for head, t in product(range(2), range(6)):
        query = place(queries[t, head].numpy(), t)
        scores = [query @ place(keys[s, head].numpy(), s) / 8**0.5 for s in range(t + 1)]
        weights[head, t, : t + 1] = np.exp(scores) / np.exp(scores).sum()
        attended[t, head] = weights[head, t] @ values[:, head].numpy()
    expected = attention.output(torch.tensor(attended).float().flatten(1))
    cache = LayerCache(is_traced=True)
    assert_close(attention(x, 0, cache)[0], expected, atol=1e-4, rtol=1e-4)
    assert cache.weights[0].numpy() == pytest.approx(weights, abs=1e-5)


def test_the_fused_kernel_equals_the_formula(gpt, monkeypatch):
    results = []
    for fused in (True, False):
        monkeypatch.setattr("genlab.model.gpt.FUSED_ATTENTION", fused)
        cache = KVCache(2)
        logits = torch.cat([gpt(IDS[:, :11], cache), gpt(IDS[:, 11:], cache)], dim=1)
        results.append([logits, *torch.autograd.grad(logits.mean(), list(gpt.parameters()))])
    assert_close(*results, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_a_change_to_attention_shows_in_the_heat_map_and_the_logits(gpt, monkeypatch):
    def only_itself(queries, keys, values, dropout):
        return values, torch.eye(5).expand(1, 2, 5, 5)

    before = gpt(IDS[:1, :5])
    monkeypatch.setattr("genlab.model.gpt.attention", only_itself)
    seen = trace(gpt, IDS[0, :5].tolist())
    assert (seen.attention == np.eye(5)).all()
    assert not np.allclose(seen.logits, before[0], atol=1e-3)
    monkeypatch.setattr("genlab.model.gpt.FUSED_ATTENTION", False)
    assert_close(gpt(IDS[:1, :5])[0], torch.tensor(seen.logits))


@torch.no_grad()
def test_the_pointer_against_a_direct_computation():
    model, ids = randomised(ModelConfig(vocab_size=5, width=8, heads=2)), [3, 1, 3]
    x = model.hidden_states(torch.tensor([ids]), KVCache(2))[0]
    queries, keys, sentinel = model.pointer.query_key_sentinel(x).split([32, 32, 1], dim=-1)
    first, second, third, gate = torch.cat([keys @ queries[2] / 32**0.5, sentinel[2]]).softmax(0)
    logits = model.token_embedding.weight @ (x[2] * model.output.gain) + model.output.bias
    expected = gate * logits.softmax(0) + torch.tensor([0, second, 0, first + third, 0])
    assert_close(model(torch.tensor([ids]))[0, 2].softmax(0), expected)


@torch.no_grad()
def test_the_textbook_preset_is_gpt_2s_design():
    """Beside torch's own pre-norm transformer layer, given the same weights."""
    model = randomised(ModelConfig(vocab_size=20, **PRESETS["textbook"] | {"width": 16}))
    x = model.token_embedding.weight[IDS] + model.position_embedding.weight[:12]
    for block in model.blocks:
        layer = nn.TransformerEncoderLayer(
            16, 4, 64, 0, lambda x: nn.GELU("tanh")(x), batch_first=True, norm_first=True
        )
        layer.self_attn.in_proj_weight = block.attention.query_key_value.weight
        layer.self_attn.in_proj_bias = block.attention.query_key_value.bias
        layer.self_attn.out_proj = block.attention.output
        layer.linear1, layer.linear2 = block.feed_forward.expand, block.feed_forward.output
        layer.norm1, layer.norm2 = block.attention_norm, block.feed_forward_norm
        x = layer(x, nn.Transformer.generate_square_subsequent_mask(12))
    assert_close(model(IDS), model.final_norm(x) @ model.output.weight.T, atol=1e-4, rtol=1e-4)


def test_the_textbook_preset_has_the_books_parameters():
    model = GPT(ModelConfig(vocab_size=10_600, **PRESETS["textbook"]))
    total = sum(weight.numel() for weight in model.parameters())
    assert (total - model.output.weight.numel(), total) == (5_116_160, 7_829_760)
    assert model.config.parameters == total


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"positions": "learned"},
        {"affine_norms": True},
        {"affine_norms": True, "embedding_norm": False},
        {"biases": True},
        {"tied_output": False},
        {"token_shift": False},
        {"pointer": False},
    ],
)
def test_the_config_counts_the_parameters(gpt, change):
    model = GPT(replace(gpt.config, **change))
    assert model.config.parameters == sum(weight.numel() for weight in model.parameters())


def test_a_trace_holds_what_the_modules_really_computed(gpt):
    outputs = []
    for block in gpt.blocks:
        block.register_forward_hook(lambda _, __, output: outputs.append(output))
    with torch.no_grad():
        logits = gpt(IDS[:1, :7])
    hidden_states = torch.cat(outputs)
    seen = trace(gpt, IDS[0, :7].tolist())
    assert seen.attention.shape == (2, 2, 7, 7)
    assert_close(torch.tensor(seen.embeddings), gpt.token_embedding.weight[IDS[0, :7]])
    assert_close(torch.tensor(seen.hidden_states), hidden_states)
    assert_close(torch.tensor(seen.logits), logits[0])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"width": 100}, "multiple of 8"),
        ({"layers": 0}, "layers"),
        ({"context": 10**6}, "context"),
        ({"heads": 0}, "positive"),
        ({"width": 8_000}, "over the limit"),
        ({"dropout": 1}, "Dropout"),
    ],
)
def test_impossible_configs(fields, cause):
    with pytest.raises(GenlabError, match=cause):
        ModelConfig(vocab_size=10, **fields)
