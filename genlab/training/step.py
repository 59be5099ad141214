"""One step of training: a batch goes in, and the weights get a little better."""

from torch import Tensor

from genlab.model.gpt import GPT
from genlab.training.config import TrainConfig
from genlab.training.dataset import Dataset
from genlab.training.device import mixed_precision
from genlab.training.loss import CandidateSampler, full_loss, sampled_loss, sampling_pays
from genlab.training.optimiser import Optimiser
from genlab.training.regularisation import regularisation_after, set_dropout, swap_tokens


class Trainer:
    def __init__(self, model: GPT, dataset: Dataset, config: TrainConfig) -> None:
        self.model, self.config = model, config
        self.optimiser = Optimiser(model, config)
        own = model.config.parameters / dataset.tokens
        self.parameters_per_token = config.parameters_per_token or own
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

        with mixed_precision(model.device):
            if self.sampler is None:
                loss = full_loss(model, inputs, targets)
            else:
                loss = sampled_loss(model, inputs, targets, self.sampler.draw(targets))
        loss.backward()
        self.optimiser.step(learning_rate, self.config.weight_decay or regularisation.weight_decay)
        return loss.detach()
