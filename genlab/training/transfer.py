"""Starting from another model's weights, with this book's own vocabulary.

The blocks are copied as they are. The tables that have a row for each entry are built anew:

    row  = that of the entry with the same spelling, or else the mean of similar entries' rows
    bias = that row's bias + log(the entry's frequency in this book / in the other text)

UNK takes UNK's row. The mean of the words that it stands for would be unlike any row that the
blocks have met, and would spoil the predictions after it.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from genlab.model.gpt import GPT
from genlab.training.config import TrainConfig
from genlab.training.device import seeded
from genlab.vocab import UNK

TABLES = ("token_embedding.weight", "output.weight")
BIAS, POSITIONS = "output.bias", "position_embedding.weight"
BIAS_SHIFT = 0.7  # of that logarithm, for a known entry: one book's counts are partly chance
NOISE = 0.5  # sets new words apart from one another, as a multiple of the rows' own spread
SUFFIX_LETTERS, FEWEST_SIMILAR, COMMON = 4, 5, 1_000
SAME_MARKS = ('"“”«»„', "'’‘`", ("—", "--", "–"), ("-", "‐", "‑"), (".", "…"), ("_", "*"))
PLAIN = {ord("œ"): "oe", ord("æ"): "ae", ord("―"): "—"} | dict.fromkeys(range(0x300, 0x370), "")

# A new row comes from one of the other model's entries, by index, or from a group of them, by name.
RowSource = int | str


@dataclass(frozen=True, eq=False, kw_only=True)
class Lexicon:
    """A model's entries, as far as handing rows from one model to another needs them."""

    entries: Sequence[str]
    counts: np.ndarray  # of each, in training
    names: Container[str]  # in lowercase: the words that are usually written with a capital
    closing_quotes: Container[str] = ()  # the marks that mostly close a quotation
    is_lenient: bool = False  # whether to match words without accents, and quotes by their role

    @cached_property
    def index(self) -> dict[str, int]:
        return {entry: number for number, entry in enumerate(self.entries)}

    @cached_property
    def log_frequencies(self) -> Tensor:
        return torch.from_numpy((self.counts + 0.1) / self.counts.sum()).log().float()

    def rows_for(self, ours: "Lexicon") -> list[int | None]:
        """For each entry of `ours`, the index of the same entry here, if there is one."""
        if not self.is_lenient:
            return [self._find(entry) for entry in ours.entries]
        quotes = english_quotes(ours.closing_quotes)
        found = [self._find(quotes.get(entry, entry)) for entry in ours.entries]
        return [
            self._plain_index.get(without_accents(entry)) if row is None else row
            for entry, row in zip(ours.entries, found, strict=True)
        ]

    @cached_property
    def _plain_index(self) -> dict[str, int]:
        """The commonest entry for each spelling without accents."""
        rarest_first = np.argsort(self.counts, kind="stable").tolist()
        return {without_accents(self.entries[number]): number for number in rarest_first}

    def _find(self, token: str) -> int | None:
        """The entry with this spelling, but for its capitals or its style of mark."""
        same_marks = next((marks for marks in SAME_MARKS if token in tuple(marks)), ())
        for spelling in (token, token.lower(), token.capitalize(), *same_marks):
            if spelling in self.index:
                return self.index[spelling]
        return None

    def similar_to(self, word: str, is_name: bool) -> RowSource:
        """The group most like a word that has no entry: the names, or the words with its ending.

        If no such group is large enough, UNK's entry stands in.
        """
        endings = [word.lower()[-letters:] for letters in range(SUFFIX_LETTERS, 0, -1)]
        for group in ("a name",) if is_name else endings:
            if len(self._groups.get(group, ())) >= FEWEST_SIMILAR:
                return group
        return self.index.get(UNK, len(self.entries) - 1)

    def rows(self, table: Tensor, sources: Sequence[RowSource]) -> Tensor:
        """From one of this model's tables, each entry's row or each group's mean row."""
        groups = sorted({source for source in sources if isinstance(source, str)})
        means = [table[self._groups[group]].mean(0, keepdim=True) for group in groups]
        places = {group: place for place, group in enumerate(groups, len(table))}
        numbers = [places[each] if isinstance(each, str) else each for each in sources]
        return torch.cat([table, *means])[numbers]

    @cached_property
    def _groups(self) -> dict[str, list[int]]:
        """The entries by their endings, and the names.

        A new word is never like the commonest ones.
        """
        groups = defaultdict(list)
        commonest = min(COMMON, len(self.entries) // 10)
        for number in np.argsort(-self.counts, kind="stable")[commonest:].tolist():
            entry = self.entries[number].lower()
            if entry in self.names:
                groups["a name"].append(number)
            else:
                for letters in range(1, min(SUFFIX_LETTERS, len(entry)) + 1):
                    groups[entry[-letters:]].append(number)
        return dict(groups)


def english_quotes(closing: Container[str]) -> dict[str, str]:
    """The English quotation mark with the same role as each of a text's own.

    `closing` has the marks that close a quotation in that text. German has »this« and „this“.
    """
    marks = dict(zip("«»‹›", "”“’‘" if "«" in closing else "“”‘’", strict=True))
    marks |= {"„": "“", "‚": "‘"}
    return marks | {mark: closer for mark, closer in (("“", "”"), ("‘", "’")) if mark in closing}


def without_accents(word: str) -> str:
    """Fué -> fue, daß -> dass, and cœur -> coeur"""
    return unicodedata.normalize("NFD", word.casefold()).translate(PLAIN)


@torch.no_grad()
def transfer(other: GPT, theirs: Lexicon, ours: Lexicon, config: TrainConfig) -> GPT:
    """A model for the entries of `ours`, from `other`, whose entries are `theirs`."""
    found = theirs.rows_for(ours)
    is_known = torch.tensor([row is not None for row in found])
    sources = [
        theirs.similar_to(entry, is_name=entry.lower() in ours.names) if row is None else row
        for entry, row in zip(ours.entries, found, strict=True)
    ]
    weights = dict(other.state_dict())
    with seeded(config.seed, torch.device("cpu")):
        model = GPT(config.model)
        for name in filter(weights.__contains__, TABLES):
            table = theirs.rows(weights[name], sources) + _capitals(weights[name], theirs, ours)
            # This is ten times as fast as std(0), and a page's slider waits for it.
            variance = weights[name].square().mean(0) - weights[name].mean(0).square()
            noise = NOISE * variance.clamp(min=0).sqrt() * torch.randn_like(table)
            weights[name] = torch.where(is_known.unsqueeze(1), table, table + noise)
    if BIAS in weights:
        log_ratio = ours.log_frequencies - theirs.rows(theirs.log_frequencies, sources)
        shift = torch.where(is_known, BIAS_SHIFT, 1.0) * log_ratio
        weights[BIAS] = theirs.rows(weights[BIAS], sources) + shift
    if POSITIONS in weights:
        weights[POSITIONS] = weights[POSITIONS][: config.model.context]
    model.load_state_dict(weights)
    return model.eval()


def _capitals(table: Tensor, theirs: Lexicon, ours: Lexicon) -> Tensor:
    """What to add to the row of "the" to get that of "The", for words that only `ours` has so."""
    pairs = [
        (number, theirs.index[entry.lower()])
        for number, entry in enumerate(theirs.entries)
        if entry.istitle() and entry.lower() in theirs.index
    ]
    additions = torch.zeros(len(ours.entries), table.shape[1])
    if pairs:
        capitalised, small = torch.tensor(pairs).T
        wanting = [
            entry.istitle() and entry not in theirs.index and entry.lower() not in ours.names
            for entry in ours.entries
        ]
        additions[torch.tensor(wanting)] = (table[capitalised] - table[small]).mean(0)
    return additions
