"""Planning a run on a book."""

from genlab.errors import GenlabError
from genlab.runs.creating import RunPlan
from genlab.training.config import Budget, TrainConfig, TrainOptions
from genlab.training.sizing import check_context, plan_training
from genlab.vocab import SplitText, Vocabulary
from genlab.wording import count

KIND_NAMES = {"word": "words", "subword": "subwords", "char": "characters"}
TITLE_CHARACTERS = 80  # leaves room in a run's name for its vocabulary and seed


def plan_config(
    book: SplitText, vocabulary: Vocabulary, options: TrainOptions, budget: Budget
) -> TrainConfig:
    if vocabulary.options.no_unk:
        raise GenlabError(
            "A model needs the UNK entry, for the words that it has not met. "
            "Build the vocabulary with one."
        )
    tokens = book.cut
    if vocabulary.options.kind != "word":
        tokens = vocabulary.count_tokens(book, 0, book.cut).total()
    context = _context(book, vocabulary, tokens)
    config = plan_training(options, budget, tokens, vocab_size=len(vocabulary), context=context)
    check_context(config, tokens)
    return config


def _context(book: SplitText, vocabulary: Vocabulary, tokens: int) -> int:
    """Characters need more positions to see as much text. A short item needs few."""
    if vocabulary.options.is_list and tokens < 12 * book.opens_line[: book.cut].sum():
        return 32
    return 128 if vocabulary.options.kind == "char" else 64


def plan_run(
    name: str,
    text: str,
    book: SplitText,
    vocabulary: Vocabulary,
    options: TrainOptions,
    budget: Budget,
) -> RunPlan:
    size = f"{len(vocabulary):,}-{_entry_name(vocabulary)} vocabulary"
    return RunPlan(
        kind="novel",
        name=f"{name[:TITLE_CHARACTERS]} · {size}",
        source_name=name,
        text=text,
        starts=book.starts,
        config=plan_config(book, vocabulary, options, budget),
        vocabulary=vocabulary.to_json(),
        budget=budget,
    )


def describe(vocabulary: Vocabulary) -> str:
    """Such as "500 words"."""
    return count(len(vocabulary), _entry_name(vocabulary))


def _entry_name(vocabulary: Vocabulary) -> str:
    return KIND_NAMES[vocabulary.options.kind].removesuffix("s")
