"""The size and design of a GPT. This needs no torch, so a run can be listed without it."""

from dataclasses import dataclass
from typing import Literal

from genlab.common.errors import GenlabError
from genlab.common.limits import CONTEXT, LAYERS, PARAMETERS

Positions = Literal["rotary", "learned", "none"]
Activation = Literal["squared_relu", "gelu", "relu"]

POINTER_WIDTH = 32  # of the pointer's queries and keys


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """The defaults are genlab's own design. gpt.py explains each technique where it is used."""

    vocab_size: int
    # A translator's source entries follow the first `vocab_size`. They are read, never predicted.
    source_vocab_size: int = 0
    layers: int = 2
    heads: int = 4
    width: int = 128  # how many numbers stand for a token
    context: int = 64  # how many tokens the model sees at once
    expansion: int = 2  # the feed-forward layer is this many times `width`

    positions: Positions = "rotary"
    activation: Activation = "squared_relu"
    affine_norms: bool = False  # whether each LayerNorm learns a gain and a bias
    embedding_norm: bool = True  # a LayerNorm before the first block
    biases: bool = False  # in the blocks' linear layers
    tied_output: bool = True  # the embeddings are also the output layer's weights
    token_shift: bool = True
    pointer: bool = True
    dropout: float = 0.0  # of the embeddings, and of what each sublayer adds
    attention_dropout: float = 0.0

    def __post_init__(self) -> None:
        if not 1 <= self.layers <= LAYERS:
            raise GenlabError(f"The number of layers must be from 1 to {LAYERS}.")
        if not 2 <= self.context <= CONTEXT:
            raise GenlabError(f"The context must be from 2 to {CONTEXT:,} tokens.")
        sizes = (self.vocab_size, self.heads, self.width, self.expansion)
        if min(sizes) < 1 or self.source_vocab_size < 0:
            raise GenlabError("The width and the numbers of heads and entries must be positive.")
        # Rotary positions turn each head's numbers in pairs.
        multiple = 2 * self.heads if self.positions == "rotary" else self.heads
        if self.width % multiple:
            raise GenlabError(
                f"The width must be a multiple of {multiple}, since heads is {self.heads}."
            )
        if not (0 <= self.dropout < 1 and 0 <= self.attention_dropout < 1):
            raise GenlabError("Dropout must be at least 0 and below 1.")
        if self.pointer and self.source_vocab_size:
            raise GenlabError(
                "A translator cannot have the pointer, which would copy entries of the wrong "
                "language. Leave it off."
            )
        self.check_size(PARAMETERS)

    def check_size(self, limit: int) -> None:
        if self.parameters > limit:
            raise GenlabError(
                f"The model would have {self.parameters:,} parameters, over the limit of "
                f"{limit:,}. Choose a smaller vocabulary, width or number of layers."
            )

    @property
    def embedding_parameters(self) -> int:
        """The parameters that grow with the vocabulary: the embeddings and the output layer."""
        table = (self.vocab_size + self.source_vocab_size) * self.width
        if self.tied_output:
            return table + self.vocab_size  # a bias for each entry
        return table + self.vocab_size * self.width

    @property
    def parameters(self) -> int:
        width, hidden = self.width, self.expansion * self.width
        norm = 2 * width if self.affine_norms else 0
        block = 4 * width * width + 2 * width * hidden + 2 * norm
        if self.biases:
            block += 5 * width + hidden
        if self.token_shift:
            block += width

        total = self.embedding_parameters + self.layers * block + norm
        if self.positions == "learned":
            total += self.context * width
        if self.embedding_norm:
            total += norm
        if self.tied_output:
            total += width  # its gain
        if self.pointer:
            total += (width + 1) * (2 * POINTER_WIDTH + 1)
        return total
