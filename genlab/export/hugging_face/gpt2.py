"""The textbook's design is GPT-2's, so its weights only need GPT-2's names."""

from dataclasses import replace
from typing import Any

from torch import Tensor

from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.training.config import PRESETS

FREE = ("layers", "heads", "width", "context", "expansion", "dropout", "attention_dropout")
NAMES = {
    "token_embedding": "transformer.wte",
    "position_embedding": "transformer.wpe",
    "final_norm": "transformer.ln_f",
    "output": "lm_head",
}
BLOCK_NAMES = {
    "attention_norm": "ln_1",
    "attention.query_key_value": "attn.c_attn",
    "attention.output": "attn.c_proj",
    "feed_forward_norm": "ln_2",
    "feed_forward.expand": "mlp.c_fc",
    "feed_forward.output": "mlp.c_proj",
}


def is_gpt2(config: ModelConfig) -> bool:
    design = {field: value for field, value in PRESETS["textbook"].items() if field not in FREE}
    return replace(config, **design) == config


def gpt2_config(config: ModelConfig) -> dict[str, Any]:
    return {
        "architectures": ["GPT2LMHeadModel"],
        "model_type": "gpt2",
        "n_positions": config.context,
        "n_embd": config.width,
        "n_layer": config.layers,
        "n_head": config.heads,
        "n_inner": config.expansion * config.width,
        "activation_function": "gelu_new",
        "embd_pdrop": config.dropout,
        "resid_pdrop": config.dropout,
        "attn_pdrop": config.attention_dropout,
    }


def gpt2_weights(network: GPT) -> dict[str, Tensor]:
    weights = {}
    for name, weight in network.state_dict().items():
        module, _, parameter = name.rpartition(".")
        if module in NAMES:
            weights[f"{NAMES[module]}.{parameter}"] = weight
        else:  # GPT-2's blocks store their matrices transposed
            _, number, part = module.split(".", 2)
            weights[f"transformer.h.{number}.{BLOCK_NAMES[part]}.{parameter}"] = weight.t()
    return weights
