"""genlab's GPT as a transformers model. gpt.py is the model itself.

An export copies this file and the modules that it imports. genlab itself never imports it.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import GenerationMixin, PretrainedConfig, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutput

from genlab.model.cache import visible
from genlab.model.config import ModelConfig
from genlab.model.gpt import GPT, Rotary


class GenlabConfig(PretrainedConfig):
    """Its `design` holds the fields of ModelConfig."""

    model_type = "genlab"


class GenlabForCausalLM(PreTrainedModel, GenerationMixin):
    config_class = GenlabConfig
    base_model_prefix = "gpt"

    def __init__(self, config: GenlabConfig) -> None:
        super().__init__(config)
        self.gpt = GPT(ModelConfig(**config.design))
        for module in self.gpt.modules():
            if isinstance(module, Rotary):  # transformers keeps only what it finds in the file
                module.register_buffer("rotations", module.rotations, persistent=True)
        self.post_init()

    def get_input_embeddings(self) -> torch.nn.Module:
        return self.gpt.token_embedding

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        **unused: Any,
    ) -> CausalLMOutput:
        if attention_mask is None:
            attention_mask = torch.ones_like(input_ids)
        logits = torch.zeros(*input_ids.shape, self.config.vocab_size, device=self.device)
        for row, is_token in enumerate(attention_mask.bool()):  # the model never sees padding
            logits[row, is_token] = self.gpt(input_ids[row, is_token].unsqueeze(0))[0].float()
        loss = None
        if labels is not None:
            loss = F.cross_entropy(logits[:, :-1].flatten(0, 1), labels[:, 1:].flatten())
        return CausalLMOutput(loss=loss, logits=logits)

    def prepare_inputs_for_generation(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, **unused: Any
    ) -> dict[str, Tensor | None]:
        """Past its context, the model goes on with the end of the text."""
        start = visible(range(input_ids.shape[1]), self.gpt.config.context)[0]
        mask = None if attention_mask is None else attention_mask[:, start:]
        return {"input_ids": input_ids[:, start:], "attention_mask": mask}
