"""Two subword vocabularies, one for each language, and sentence pairs as their indexes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from genlab.common.errors import GenlabError
from genlab.runs.migrate import upgrade_vocabulary
from genlab.translation.pairs import Pair
from genlab.vocab import (
    UNK,
    VocabOptions,
    Vocabulary,
    build_vocabulary,
    split_text,
)
from genlab.vocab.saving import shareable, vocabulary_from_json, vocabulary_to_json
from genlab.vocab.scripts import BREAK

MARKERS = ["<PAD>", UNK, "<BOS>", "<EOS>"]
PAD, BOS, EOS = 0, 2, 3
ENTRIES = 4_000  # at most, in each language
HELD_OUT = 1_000  # source sentences at most, and never more than a tenth of them
FEWEST_SENTENCES = 20
CONTEXT = 256  # pieces in a sentence and its translation together, unless another is asked for


@dataclass(frozen=True)
class Languages:
    source: Vocabulary
    target: Vocabulary

    def for_model(self, source_ids: Sequence[int]) -> list[int]:
        """A source's indexes as rows of the model's embeddings, where the target's come first."""
        return [len(self.target) + index for index in source_ids]

    def shareable(self) -> tuple[dict[str, Any], list[int]]:
        """Both vocabularies for an export, and the old index of each of the model's embeddings."""
        source, old_source = shareable(self.source)
        target, old_target = shareable(self.target)
        return {"source": source, "target": target}, old_target + self.for_model(old_source)

    def to_json(self) -> dict[str, Any]:
        return {
            "source": vocabulary_to_json(self.source),
            "target": vocabulary_to_json(self.target),
        }

    @staticmethod
    def from_json(saved: Any) -> "Languages":
        return Languages(
            source=vocabulary_from_json(upgrade_vocabulary(saved["source"])),
            target=vocabulary_from_json(upgrade_vocabulary(saved["target"])),
        )


def hold_out(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Training pairs, and one pair for each held-out source sentence.

    Every translation of a held-out sentence stays out of training, and so does the same sentence
    with other capitals or punctuation.
    """
    keys = ["".join(filter(str.isalnum, source.casefold())) for source, _ in pairs]
    shuffled = sorted(set(keys), key=lambda key: hashlib.sha256(key.encode()).digest())
    if len(shuffled) < FEWEST_SENTENCES:
        raise GenlabError(
            f"A translator needs at least {FEWEST_SENTENCES} different sentences, and there are "
            f"{len(shuffled)}. Add more pairs."
        )
    chosen = set(shuffled[: min(len(shuffled) // 10, HELD_OUT)])
    training: list[Pair] = []
    held_out: dict[str, Pair] = {}
    for key, pair in zip(keys, pairs, strict=True):
        if key in chosen:
            held_out.setdefault(key, pair)
        else:
            training.append(pair)
    return training, list(held_out.values())


def learn_languages(training: Sequence[Pair]) -> Languages:
    return Languages(
        source=_learn([source for source, _ in training]),
        target=_learn([target for _, target in training]),
    )


def _learn(sentences: Sequence[str]) -> Vocabulary:
    options = VocabOptions(kind="subword", size=ENTRIES - len(MARKERS), min_count=2)
    text = split_text("\n\n".join(sentences), VocabOptions(keep_paragraphs=True))
    # The breaks show the rules of prose where a sentence begins, but they need no entry.
    words = replace(text, stream=text.stream[text.stream != text.words.index(BREAK)])
    pieces = build_vocabulary(words, options)
    counts = [0, 0, len(sentences), len(sentences), *pieces.counts]
    return Vocabulary([*MARKERS, *pieces.entries], counts, options, pieces.tokenizer, text.prose)


def encode_sentences(vocabulary: Vocabulary, sentences: Sequence[str]) -> list[list[int]]:
    """Each sentence's indexes, between BOS and EOS."""
    options = replace(vocabulary.options, keep_paragraphs=True)
    text = split_text("\n\n".join(sentences), options, casing=vocabulary.prose.casing)
    ids_of = {word: [*map(vocabulary.index, vocabulary.spell([word]))] for word in text.words}
    rows: list[list[int]] = [[]]
    for word in text.tokens():
        if word == BREAK:
            rows.append([])
        else:
            rows[-1] += ids_of[word]
    return [[BOS, *row, EOS] for row in rows]
