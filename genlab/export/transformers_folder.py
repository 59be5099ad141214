"""A model as a folder that the transformers library opens, with genlab not installed.

The textbook's design is GPT-2's, so its weights only need GPT-2's names. Any other design is
exported with genlab's own model code.
"""

import json
import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import safetensors.torch
from jinja2 import Template
from torch import Tensor

from genlab.book.plan import describe_model
from genlab.common.folders import PACKAGE
from genlab.common.wording import escape_markdown
from genlab.export.sharing import load_for_export
from genlab.export.transformers_tokenizer import export_tokenizer
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT
from genlab.runs.run import Run
from genlab.runs.weights import record_of
from genlab.training.config import PRESETS
from genlab.vocab import Vocabulary
from genlab.writing.options import style_settings
from genlab.writing.writer import Writer

HERE = Path(__file__).parent
MODULES = "model/gpt model/pointer model/cache model/config common/errors common/limits"
NO_SPECIAL_TOKENS = {"bos_token_id": None, "eos_token_id": None}
NEW_TOKENS = 50  # unless more are asked for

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


def transformers_files(run: Run) -> dict[str, bytes]:
    model = load_for_export(run)
    network, config = model.network, model.network.config
    files: dict[str, bytes] = {}
    if is_gpt2(config):
        settings, weights = gpt2_config(config), gpt2_weights(network)
    else:
        settings = _own_config(config)
        tensors = network.state_dict() | dict(network.named_buffers())
        weights = {f"gpt.{name}": tensor for name, tensor in tensors.items()}
        files = _model_code()
    settings |= NO_SPECIAL_TOKENS | {"vocab_size": config.vocab_size, "tie_word_embeddings": False}
    weights = {name: weight.contiguous() for name, weight in weights.items()}
    tokenizer = export_tokenizer(model.vocabulary)
    tokenizer_settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", "attention_mask"],
        "model_max_length": config.context,
        "clean_up_tokenization_spaces": False,
        "pad_token": tokenizer.id_to_token(_padding(model.vocabulary)),
        "padding_side": "left",
        "split_special_tokens": True,  # so that the padding's entry splits as it does in genlab
    }
    return files | {
        "README.md": _model_card(model).encode(),
        "config.json": _json(settings),
        "generation_config.json": _json(_generation_config(model)),
        "model.safetensors": safetensors.torch.save(weights, {"format": "pt"}),
        "tokenizer.json": tokenizer.to_str().encode(),
        "tokenizer_config.json": _json(tokenizer_settings),
    }


def _padding(vocabulary: Vocabulary) -> int:
    """The entry that fills out a batch: UNK, or among subwords the zero byte. Both are masked."""
    return vocabulary.index("\0") if vocabulary.unk is None else vocabulary.unk


def _own_config(config: ModelConfig) -> dict[str, Any]:
    return {
        "architectures": ["GenlabForCausalLM"],
        "model_type": "genlab",
        "auto_map": {
            "AutoConfig": "modeling_genlab.GenlabConfig",
            "AutoModelForCausalLM": "modeling_genlab.GenlabForCausalLM",
        },
        "design": asdict(config),
        "num_hidden_layers": config.layers,
    }


def _model_code() -> dict[str, bytes]:
    """Copies of genlab's model modules, with the relative imports that transformers follows."""
    paths = [HERE / "modeling_genlab.py", *(PACKAGE / f"{name}.py" for name in MODULES.split())]
    files = {}
    for path in paths:
        source = re.sub(r"(?m)^from genlab\.\w+\.", "from .", path.read_text("utf-8"))
        files[path.name] = source.encode()
    # transformers 4 copies only the modules that the first one imports itself.
    imports = "".join(f"from .{path.stem} import __doc__ as _\n" for path in paths[1:])
    files[paths[0].name] += f"\n\n{imports}".encode()
    return files


def _generation_config(model: Writer) -> dict[str, Any]:
    """The defaults of `genlab generate`. A stock GPT-2 cannot write past its context."""
    config, vocabulary = model.network.config, model.vocabulary
    settings: dict[str, Any] = {
        "do_sample": True,
        "temperature": style_settings(None, is_list=vocabulary.options.is_list).temperature,
        "top_k": 0,
        "max_new_tokens": min(NEW_TOKENS, config.context // 2) if is_gpt2(config) else NEW_TOKENS,
        "use_cache": is_gpt2(config),
        "pad_token_id": _padding(vocabulary),
    }
    if vocabulary.unk is not None and len(vocabulary) > 1:
        settings["suppress_tokens"] = [vocabulary.unk]
    return settings


def _model_card(model: Writer) -> str:
    template = Template((HERE / "card.md").read_text("utf-8"), keep_trailing_newline=True)
    info = record_of(model).info
    return template.render(
        name=escape_markdown(info.name),
        book=escape_markdown(info.source.name),
        credit=escape_markdown(info.source.credit),
        facts=describe_model(record_of(model), model.vocabulary),
        config=info.config.model,
        options=model.vocabulary.options,
        is_gpt2=is_gpt2(info.config.model),
        base_language=info.base_language,
    )


def _json(settings: dict[str, Any]) -> bytes:
    return json.dumps(settings, indent=2).encode()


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
