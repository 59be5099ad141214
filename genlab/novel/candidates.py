"""Why a model wrote a token: what else it could have written, and what it attended to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genlab.model.cache import visible
from genlab.model.gpt import GPT
from genlab.model.sampling import Rule, Sampling, predict
from genlab.model.trace import trace

CANDIDATES = 10


class Candidate(NamedTuple):
    id: int
    before: float  # the model's probability
    after: float  # its chance in the draw, after the rules and the sampling settings
    reasons: list[str]  # of the rules that bore on it


@dataclass(frozen=True)
class Prediction:
    candidates: list[Candidate]  # the likeliest, each rule's likeliest, and the chosen one
    attention: list[float]  # on each of the last tokens, as a mean over all layers and heads


def look_inside(
    model: GPT, ids: Sequence[int], chosen: int, sampling: Sampling, rules: Sequence[Rule] = ()
) -> Prediction:
    """The step at which `chosen` followed `ids`."""
    window = visible(ids, model.config.context)
    before = predict(model, window)
    weights = sampling.weigh(before, rules)
    after = weights / weights.sum()
    if sampling.banned:
        rules = [Rule("UNK is turned off", sampling.banned), *rules]
    ruled = [max(rule.ids, key=before.__getitem__) for rule in rules]
    shown = {*np.argsort(-before)[:CANDIDATES].tolist(), *ruled, chosen}
    candidates = []
    for index in sorted(shown, key=before.__getitem__, reverse=True):
        reasons = [rule.reason for rule in rules if index in rule.ids]
        candidates.append(Candidate(index, float(before[index]), float(after[index]), reasons))
    last_token_attention = trace(model, window).attention[:, :, -1]
    return Prediction(candidates, last_token_attention.mean(axis=(0, 1)).tolist())
