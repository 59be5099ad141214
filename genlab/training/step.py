"""One step of training: a batch goes in, and the weights get a little better."""

import torch
from torch import Tensor

from genlab.model.gpt import GPT
from genlab.scoring.perplexity import IGNORE
from genlab.training.config import TrainConfig
from genlab.training.dataset import Dataset
from genlab.training.device import is_out_of_memory, mixed_precision
from genlab.training.loss import CandidateSampler, full_loss, sampled_loss, sampling_pays
from genlab.training.optimiser import Optimiser
from genlab.training.regularisation import regularisation_after, set_dropout, swap_tokens


class Trainer:
    def __init__(self, model: GPT, dataset: Dataset, config: TrainConfig) -> None:
        self.model, self.config = model, config
        self.optimiser = Optimiser(model, config)
        own = model.config.parameters / dataset.tokens
        self.parameters_per_token = config.parameters_per_token or own
        self.parts = 1  # of each batch; more, once the memory has run out
        self.sampler = None
        if sampling_pays(model.config.vocab_size, model.device):
            self.sampler = CandidateSampler(dataset.counts)

    def step(self, inputs: Tensor, targets: Tensor, learning_rate: float, epochs: float) -> Tensor:
        """Learn from one batch, `epochs` into the text. The loss stays on the device."""
        model = self.model
        regularisation = regularisation_after(epochs, self.parameters_per_token)
        if self.config.growing_dropout:
            set_dropout(model, regularisation.dropout)
        if self.config.token_swaps and regularisation.token_swaps:
            inputs = swap_tokens(inputs, regularisation.token_swaps)

        while (loss := self._gradients_if_they_fit(inputs, targets)) is None:
            model.zero_grad()
            self.parts *= 2
        self.optimiser.step(learning_rate, self.config.weight_decay or regularisation.weight_decay)
        return loss

    def _gradients(self, inputs: Tensor, targets: Tensor, share: Tensor | float = 1.0) -> Tensor:
        """Add the gradient of the loss to each parameter's `grad`, and return the loss."""
        with mixed_precision(self.model.device):
            if self.sampler is None:
                loss = share * full_loss(self.model, inputs, targets)
            else:
                loss = share * sampled_loss(self.model, inputs, targets, self.sampler.draw(targets))
        loss.backward()
        return loss.detach()

    def _gradients_if_they_fit(self, inputs: Tensor, targets: Tensor) -> Tensor | None:
        """Gradients add up. So a batch that is too large for the memory can be taken in parts."""
        try:
            if self.parts == 1:
                return self._gradients(inputs, targets)
            scored = (targets != IGNORE).sum()
            parts = zip(inputs.chunk(self.parts), targets.chunk(self.parts), strict=True)
            losses = [self._gradients(x, y, share=(y != IGNORE).sum() / scored) for x, y in parts]
            return torch.stack(losses).sum()
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error) or self.parts >= len(inputs):
                raise
            return None
