"""The numbers that size a GPT. They need no torch, so a run can be listed without it."""

from dataclasses import dataclass

from genlab import limits
from genlab.errors import GenlabError

POINTER_WIDTH = 32


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    vocab_size: int
    layers: int = 2
    heads: int = 4
    width: int = 128
    context: int = 64  # how many tokens the model sees at once
    expansion: int = 2  # the feed-forward layer is this many times `width`
    # Entries after the first `vocab_size` that are read but never predicted: a source language.
    input_only: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.layers <= limits.LAYERS:
            raise GenlabError(f"The number of layers must be from 1 to {limits.LAYERS}.")
        if not 2 <= self.context <= limits.CONTEXT:
            raise GenlabError(f"The context must be from 2 to {limits.CONTEXT:,} tokens.")
        if min(self.vocab_size, self.heads, self.width, self.expansion, self.input_only + 1) < 1:
            raise GenlabError("The width and the numbers of heads and entries must be positive.")
        if self.width % (2 * self.heads):
            raise GenlabError(
                f"With {self.heads} heads, the width must be a multiple of {2 * self.heads}."
            )
        self.check_size(limits.PARAMETERS)

    def check_size(self, limit: int) -> None:
        if self.parameters > limit:
            raise GenlabError(
                f"The model would have {self.parameters:,} parameters, over the limit of "
                f"{limit:,}. Choose a smaller vocabulary, width or number of layers."
            )

    @property
    def copies(self) -> bool:
        """Whether the model can point at a token in its context and repeat it."""
        return not self.input_only

    @property
    def embedding_parameters(self) -> int:
        return (self.vocab_size + self.input_only) * self.width + self.vocab_size

    @property
    def parameters(self) -> int:
        block = (4 + 2 * self.expansion) * self.width**2 + self.width
        pointer = (self.width + 1) * (2 * POINTER_WIDTH + 1) * self.copies
        return self.embedding_parameters + self.layers * block + self.width + pointer
