"""A trained translator: the GPT reads a sentence, then continues with its translation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from genlab.errors import GenlabError
from genlab.model.gpt import GPT, Cache
from genlab.runs.run import VOCABULARY, Run
from genlab.runs.weights import load_weights, read_vocabulary
from genlab.translation.languages import BOS, CONTEXT, EOS, Languages

LONGEST_SOURCE = CONTEXT // 2
BEAM = 4


@dataclass(frozen=True)
class Translation:
    source_tokens: list[str]
    source_ids: list[int]  # from BOS to EOS
    ids: list[int]  # the predicted ones, ending at EOS
    tokens: list[str]
    text: str

    def __str__(self) -> str:
        return self.text


class Translator:
    def __init__(self, gpt: GPT, languages: Languages) -> None:
        self.network, self._languages = gpt, languages
        self.source_vocabulary, self.target_vocabulary = languages.source, languages.target

    def translate(self, text: str) -> Translation:
        source, target = self.source_vocabulary, self.target_vocabulary
        if not text.strip():
            raise GenlabError("There is nothing to translate. Type a sentence.")
        source_ids = [BOS, *source.encode(text), EOS]
        if len(source_ids) > LONGEST_SOURCE:
            raise GenlabError(
                f"The text is {len(source_ids):,} pieces long, and the limit is {LONGEST_SOURCE}. "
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


def open_translator(run: Run) -> Translator:
    languages = load_languages(run)
    return Translator(load_weights(run), languages)


def load_languages(run: Run) -> Languages:
    saved, shape = read_vocabulary(run), run.info().config.model
    with run.reading(VOCABULARY):
        languages = Languages.from_json(saved)
        if (len(languages.target), len(languages.source)) != (shape.vocab_size, shape.input_only):
            raise ValueError("its sizes are not the model's")
    return languages


def translate_all(gpt: GPT, languages: Languages, sources: Sequence[list[int]]) -> list[list[int]]:
    """Sentences of one length need no padding, so they are translated together."""
    by_length = defaultdict(list)
    for position, source in enumerate(sources):
        by_length[len(source)].append(position)
    found: dict[int, list[int]] = {}
    for positions in by_length.values():
        prompts = [[*languages.for_model(sources[i][:LONGEST_SOURCE]), BOS] for i in positions]
        found.update(zip(positions, _beam_search(gpt, prompts), strict=True))
    return [found[position] for position in range(len(sources))]


@torch.inference_mode()
def _beam_search(gpt: GPT, prompts: list[list[int]]) -> list[list[int]]:
    """Follow the few likeliest beginnings at once, and keep the one that is best per piece."""
    ids, cache = torch.tensor(prompts, device=gpt.bias.device).repeat_interleave(BEAM, 0), Cache()
    count, size = len(prompts), gpt.config.vocab_size
    firsts = BEAM * torch.arange(count, device=ids.device)[:, None]  # each sentence's first row
    scores = torch.zeros(count, BEAM, device=ids.device)
    scores[:, 1:] = -torch.inf  # the rows begin alike, so only one of them may go on
    written, ended = ids[:, :0], torch.zeros_like(ids[:, 0], dtype=torch.bool)
    for _ in range(min(2 * ids.shape[1] + 8, gpt.config.context - ids.shape[1])):
        logs = gpt(ids, cache).log()
        logs[:, :EOS] = logs[ended] = -torch.inf  # never PAD, UNK or BOS; nothing after EOS
        logs[ended, EOS] = 0
        scores, best = (scores.view(-1, 1) + logs).view(count, -1).topk(BEAM)
        rows, ids = (firsts + best // size).flatten(), (best % size).view(-1, 1)
        cache.update({key: value[rows] for key, value in cache.items()})
        written, ended = torch.cat([written[rows], ids], dim=1), ids[:, 0] == EOS
        if ended.all():
            break
    lengths = 1 + (written != EOS).sum(1).view(count, BEAM)
    winners = written[firsts[:, 0] + (scores / lengths).argmax(1)].tolist()
    return [[*(index for index in row if index != EOS), EOS] for row in winners]
