"""A trained translator: the GPT reads a sentence, then continues with its translation."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from genlab.common.arguments import checked
from genlab.common.errors import GenlabError
from genlab.common.machine import capped_threads
from genlab.model.cache import KVCache
from genlab.model.gpt import GPT
from genlab.runs.run import VOCABULARY, Record, naming_faults_in
from genlab.runs.weights import TrainedModel
from genlab.scoring.scores import OnProgress
from genlab.translation.languages import BOS, EOS, Languages

BEAM = 4


@dataclass(frozen=True)
class Translation:
    source_tokens: list[str]
    source_ids: list[int]  # from BOS to EOS
    ids: list[int]  # the predicted ones, ending at EOS unless they were cut at the length limit
    tokens: list[str]
    text: str

    def __str__(self) -> str:
        return self.text


class Translator(TrainedModel):
    def __init__(self, network: GPT, languages: Languages, record: Record | None = None) -> None:
        super().__init__(network, record)
        self._languages = languages
        self.source_vocabulary, self.target_vocabulary = languages.source, languages.target

    @checked
    def translate(self, text: str) -> Translation:
        source, target = self.source_vocabulary, self.target_vocabulary
        if not text.strip():
            raise GenlabError("There is nothing to translate. Type a sentence.")
        source_ids = [BOS, *source.encode(text), EOS]
        longest = self.network.config.context // 2  # the rest is for the translation
        if len(source_ids) > longest:
            raise GenlabError(
                f"The text is {len(source_ids):,} pieces long, and the limit is {longest}. "
                "Translate one sentence at a time."
            )
        [ids] = translate_all(self.network, self._languages, [source_ids])
        return Translation(
            source_tokens=[source.entries[index] for index in source_ids],
            source_ids=source_ids,
            ids=ids,
            tokens=[target.entries[index] for index in ids],
            text=target.decode(ids),
        )


def open_translator(network: GPT, record: Record) -> Translator:
    return Translator(network, read_languages(record), record)


def read_languages(record: Record) -> Languages:
    config = record.info.config.model
    with naming_faults_in(VOCABULARY):
        languages = Languages.from_json(json.loads(record.vocabulary))
        sizes = len(languages.target), len(languages.source)
        if sizes != (config.vocab_size, config.source_vocab_size):
            raise ValueError("its sizes are not the model's")
    return languages


def translate_all(
    model: GPT,
    languages: Languages,
    sources: Sequence[list[int]],
    on_progress: OnProgress | None = None,
) -> list[list[int]]:
    """Translate many sentences. Those of one length need no padding, and go together."""
    by_length = defaultdict(list)
    for position, source in enumerate(sources):
        by_length[len(source)].append(position)
    found: dict[int, list[int]] = {}
    for positions in by_length.values():
        prompts = [[*languages.for_model(sources[position]), BOS] for position in positions]
        length = len(prompts[0])
        most_tokens = min(2 * length + 8, model.config.context - length)
        found.update(zip(positions, beam_search(model, prompts, most_tokens), strict=True))
        if on_progress:
            on_progress(len(found) / len(sources))
    return [found[position] for position in range(len(sources))]


@capped_threads()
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
