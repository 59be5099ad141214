"""A vocabulary as JSON, and the part of it that an export may hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import msgspec

from genlab.vocab.detokenize import Prose
from genlab.vocab.options import VocabOptions
from genlab.vocab.rules import Table
from genlab.vocab.scripts import is_mark, lower
from genlab.vocab.subwords import Merges, SubwordTokenizer
from genlab.vocab.tokenizer import CharTokenizer, ExactTokenizer, WordTokenizer
from genlab.vocab.vocabulary import Vocabulary

TOKEN_FACTS = ("word", "before", "after")  # the facts whose value may be a word of the book


@dataclass(frozen=True)
class _Saved:
    entries: list[str]
    counts: list[int]
    options: VocabOptions
    prose: Prose
    merges: Merges = field(default_factory=list)
    exact: bool = False


def vocabulary_to_json(vocabulary: Vocabulary) -> dict[str, Any]:
    saved: dict[str, Any] = {"entries": vocabulary.entries, "counts": vocabulary.counts}
    saved |= msgspec.to_builtins({"options": vocabulary.options, "prose": vocabulary.prose})
    if vocabulary.is_exact:
        saved["exact"] = True
    if isinstance(vocabulary.tokenizer, SubwordTokenizer):
        saved["merges"] = vocabulary.tokenizer.merges
    return saved


def vocabulary_from_json(value: Any) -> Vocabulary:
    saved = msgspec.convert(value, _Saved)
    tokenizer = WordTokenizer(saved.options)
    if saved.options.kind == "subword":
        tokenizer = SubwordTokenizer(saved.options, saved.merges)
    elif saved.options.kind == "char":
        tokenizer = (ExactTokenizer if saved.exact else CharTokenizer)(saved.options)
    return Vocabulary(saved.entries, saved.counts, saved.options, tokenizer, saved.prose)


def shareable(vocabulary: Vocabulary) -> tuple[dict[str, Any], list[int]]:
    """The JSON for an export, and for each of its indexes the index that it had before.

    Tied entries are in alphabetical order, because by first appearance the rarest ones read like
    the text. The rules for decoding name no word that is not an entry.
    """
    entries, counts, tokenizer = vocabulary.entries, vocabulary.counts, vocabulary.tokenizer

    def tie(index: int) -> tuple[int, int]:
        return counts[index], index if tokenizer.is_special(entries[index]) else -1

    old: list[int] = []
    for _, tied in groupby(range(len(entries)), key=tie):
        old += sorted(tied, key=entries.__getitem__)
    options = replace(vocabulary.options, ties="alphabetical")
    prose = _only_about(vocabulary.prose, (entry.lstrip(" ") for entry in entries))
    shared = Vocabulary(
        [entries[i] for i in old], [counts[i] for i in old], options, tokenizer, prose
    )
    return vocabulary_to_json(shared), old


def _only_about(prose: Prose, words: Iterable[str]) -> Prose:
    """The habits that name no word but these, in an order that tells nothing of the text."""
    known = {lower(word, prose.casing) for word in words} | {""}

    def kept(table: Table) -> Table:
        answers = {}
        for context, answer in sorted(table.answers.items()):
            facts = dict(zip(table.facts, context.split("\t"), strict=True))
            tokens = [facts.get(name, "") for name in TOKEN_FACTS]
            if all(token in known or is_mark(token) for token in tokens):
                answers[context] = answer
        return Table(table.facts, answers)

    return replace(
        prose,
        roles=[*map(kept, prose.roles)],
        spaces=[*map(kept, prose.spaces)],
        capitals=[*map(kept, prose.capitals)],
        spellings={word: prose.spellings[word] for word in sorted(known & {*prose.spellings})},
        uses=dict(sorted(prose.uses.items())),
        contractions=prose.contractions and prose.contractions.only_about(known),
    )
