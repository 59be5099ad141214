"""Positions, the activation and the pointer can be chosen, in any combination."""

from itertools import product
from typing import get_args

import pytest
import torch
from torch.testing import assert_close

import genlab
from genlab.model.cache import KVCache
from genlab.model.config import Activation, ModelConfig, Positions
from tests.helpers import STORY, randomised

SMALL = {"vocab_size": 20, "width": 16, "heads": 2, "context": 8}
IDS = torch.tensor([[1, 2, 3, 4, 5]])


def test_each_design_is_another_model_and_its_cache_agrees():
    designs = list(product(get_args(Positions), get_args(Activation), (True, False)))
    results = set()
    for positions, activation, pointer in designs:
        config = ModelConfig(**SMALL, positions=positions, activation=activation, pointer=pointer)
        model, cache = randomised(config), KVCache(config.layers)
        assert sum(weight.numel() for weight in model.parameters()) == config.parameters
        model(IDS[:, :4], cache)
        assert_close(model(IDS[:, 4:], cache), model(IDS)[:, 4:], atol=1e-4, rtol=1e-4)
        results.add(model(IDS).sum().item())
    assert len(results) == len(designs)


@pytest.mark.parametrize("positions", get_args(Positions))
def test_only_positions_tell_one_layer_the_order_of_earlier_tokens(positions):
    design = {"layers": 1, "token_shift": False, "pointer": False}
    model = randomised(ModelConfig(**SMALL, **design, positions=positions))
    shuffled = model(IDS[:, [3, 0, 2, 1, 4]])[0, -1]
    assert torch.allclose(model(IDS)[0, -1], shuffled, atol=1e-4) == (positions == "none")


@pytest.mark.parametrize(("preset", "pointer"), [("tiny", "off"), ("textbook", "on")])
def test_a_design_is_trained_and_saved(preset, pointer, tmp_path):
    design = {"preset": preset, "positions": "none", "activation": "relu", "pointer": pointer}
    genlab.train(text=STORY, steps=2, width=32, out=tmp_path / "run", progress=False, **design)
    config = genlab.load(tmp_path / "run").network.config
    assert (config.positions, config.activation) == ("none", "relu")
    assert config.pointer == (pointer == "on")


def test_a_head_start_refuses_a_design_by_name():
    with pytest.raises(genlab.GenlabError, match=r"with it: positions, pointer\. .* from nothing"):
        genlab.train(text=STORY, steps=1, start="base", positions="none", pointer="off")


def test_a_translator_refuses_the_pointer():
    with pytest.raises(genlab.GenlabError, match="translator cannot have the pointer"):
        ModelConfig(**SMALL, source_vocab_size=5, pointer=True)
