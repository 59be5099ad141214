"""Planning a run on sentence pairs."""

from collections.abc import Sequence
from dataclasses import replace

from genlab.errors import GenlabError
from genlab.runs.creating import RunPlan
from genlab.runs.records import RunInfo, Source, digest
from genlab.training.config import Budget, TrainOptions
from genlab.training.sizing import plan_training
from genlab.translation.languages import CONTEXT, Languages
from genlab.translation.pairs import Pair, Pairs

MOST_LEARNING_RATE = 0.02
FEWEST_CONTEXT = 8  # two sentences of one piece take six, with their BOS and EOS


def pairs_as_text(pairs: Sequence[Pair]) -> str:
    """What a run keeps. No cell holds a tab or a line break."""
    return "\n".join("\t".join(pair) for pair in pairs)


def plan_run(
    files: str, table: Pairs, languages: Languages, options: TrainOptions, budget: Budget
) -> RunPlan:
    """`files` names the table, or the two parallel files."""
    source, target = languages.source, languages.target
    # A pair is never cut into windows, so a preset's shorter context would only drop pairs.
    changes = {"context": CONTEXT} | options.changes
    if changes["context"] < FEWEST_CONTEXT:
        raise GenlabError(f"A translator needs a context of at least {FEWEST_CONTEXT}. Raise it.")
    config = plan_training(
        replace(options, changes=changes),
        budget,
        tokens=sum(source.counts) + sum(target.counts),
        vocab_size=len(target),
        source_vocab_size=len(source),
        pointer=False,  # the source's entries are not the target's, so there is nothing to copy
    )
    rate = options.learning_rate or min(config.learning_rate, MOST_LEARNING_RATE)
    config = replace(config, learning_rate=rate, token_swaps=False)  # swaps would mix the languages
    text = pairs_as_text(table.pairs)
    info = RunInfo(
        kind="translation",
        name=_name(files, table),
        source=Source(name=files, sha256=digest(text.encode()), reading=table.reading),
        config=config,
    )
    return RunPlan(info=info, text=text, vocabulary=languages.to_json(), budget=budget)


def _name(files: str, table: Pairs) -> str:
    """Such as "pairs.tsv · English → French" or, for parallel files, "pairs.en → pairs.fr"."""
    source, target = table.columns[table.source], table.columns[table.target]
    direction = f"{source[:30]} → {target[:30]}"
    return direction if table.is_parallel else f"{files[:50]} · {direction}"
