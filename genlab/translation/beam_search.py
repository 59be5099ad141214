"""Beam search: following the few likeliest beginnings of a translation at once."""

import torch

from genlab.errors import GenlabError
from genlab.model.cache import KVCache
from genlab.model.gpt import GPT
from genlab.translation.languages import EOS

BEAM = 4


@torch.inference_mode()
def beam_search(
    model: GPT, prompts: list[list[int]], most_tokens: int, beam: int = BEAM
) -> list[list[int]]:
    """For each prompt, the continuation found that has the highest log-probability per token.

    The prompts are equally long. A continuation ends with EOS, unless it reached `most_tokens`.
    Shapes: N prompts, K = `beam` hypotheses for each, V entries.
    """
    device, vocab_size = model.device, model.config.vocab_size
    ids = torch.tensor(prompts, device=device).repeat_interleave(beam, dim=0)  # N·K T
    first_rows = beam * torch.arange(len(prompts), device=device).unsqueeze(1)  # N 1
    scores = torch.zeros(len(prompts), beam, device=device)  # N K
    scores[:, 1:] = -torch.inf  # the hypotheses begin alike, so only one of them may go on
    written = ids[:, :0]
    has_ended = torch.zeros(len(ids), dtype=torch.bool, device=device)
    cache = KVCache(model.config.layers)

    for _ in range(most_tokens):
        log_probabilities = model(ids, cache, last_only=True)[:, -1].log_softmax(-1)  # N·K V
        if log_probabilities.isnan().any():
            raise GenlabError("The model's weights are damaged. Use a fresh copy of it.")
        log_probabilities[:, :EOS] = -torch.inf  # never PAD, UNK or BOS
        log_probabilities[has_ended] = -torch.inf
        log_probabilities[has_ended, EOS] = 0  # one that has ended repeats EOS, at no cost

        extended = (scores.view(-1, 1) + log_probabilities).view(len(prompts), -1)  # N K·V
        scores, best = extended.topk(beam)
        rows = (first_rows + best // vocab_size).flatten()
        ids = (best % vocab_size).view(-1, 1)
        cache.keep_rows(rows)
        written = torch.cat([written[rows], ids], dim=1)
        has_ended = ids[:, 0] == EOS
        if has_ended.all():
            break

    lengths = (written != EOS).sum(dim=1) + has_ended  # the first EOS counts
    winners = first_rows[:, 0] + (scores / lengths.view_as(scores)).argmax(dim=1)
    return [written[row, : lengths[row]].tolist() for row in winners.tolist()]
