"""The model's parts in the order in which a text meets them, for a diagram."""

from typing import Literal, NamedTuple

from torch import nn

from genlab.model.gpt import GPT, Block

Role = Literal["embeddings", "attention", "feed-forward", "output"]


class ModelPart(NamedTuple):
    name: str
    role: Role
    shapes: list[tuple[int, ...]]  # of its weights
    copies: int  # one in each block, or just one
    parameters: int  # in all its copies
    grows: bool  # with vocab_size


def parts(model: GPT) -> list[ModelPart]:
    """A LayerNorm that has parameters is counted with the part that it serves."""
    block, layers = model.blocks[0], model.config.layers
    assert isinstance(block, Block)
    output = "Output layer, sharing the embeddings" if model.config.tied_output else "Output layer"
    every_part = [
        _part(
            "Token embeddings",
            "embeddings",
            model.token_embedding,
            model.embedding_norm,
            grows=True,
        ),
        _part("Position embeddings", "embeddings", model.position_embedding),
        _part("Attention", "attention", block.attention, block.attention_norm, copies=layers),
        _part(
            "Feed-forward",
            "feed-forward",
            block.feed_forward,
            block.feed_forward_norm,
            copies=layers,
        ),
        _part(output, "output", model.output, model.final_norm, grows=True),
        _part("Pointer", "output", model.pointer),
    ]
    return [part for part in every_part if part.parameters]


def _part(
    name: str, role: Role, *modules: nn.Module | None, copies: int = 1, grows: bool = False
) -> ModelPart:
    weights = [weight for module in modules if module for weight in module.parameters()]
    matrices = [weight for weight in weights if weight.dim() == 2]
    shapes = [tuple(weight.shape) for weight in matrices or weights]
    return ModelPart(name, role, shapes, copies, copies * sum(w.numel() for w in weights), grows)
