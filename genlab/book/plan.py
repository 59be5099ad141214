"""Planning a run on a book, and describing it."""

from dataclasses import replace

import msgspec
import numpy as np

from genlab.book.head_start import Start, open_start, training_fingerprints
from genlab.book.options import PreparedBook
from genlab.common.errors import GenlabError
from genlab.common.wording import count
from genlab.runs.run import Record
from genlab.runs.schema import SCRATCH, Progress, RunInfo, Source, digest
from genlab.training.config import Budget, TrainConfig, TrainOptions
from genlab.training.plan import FEWEST_TOKENS, check_context, plan_fine_tuning, plan_training
from genlab.vocab import SplitText, Vocabulary
from genlab.vocab.coverage import repeats_notice
from genlab.vocab.options import KIND_NAMES
from genlab.vocab.saving import vocabulary_to_json

LONG_LIST_TOKENS = 100_000
TITLE_CHARACTERS = 60  # leaves room in a run's name for its vocabulary, its settings and its seed


def plan_run(prepared: PreparedBook, options: TrainOptions, budget: Budget) -> Record:
    """Plan a run on a book. The API, the commands and the pages all come here."""
    book, vocabulary = prepared.book, prepared.vocabulary
    split = prepared.split.for_training()
    start, objection = choose_start(prepared.split, vocabulary, options)
    entries = f"{len(vocabulary):,}-{entry_name(vocabulary)} vocabulary"
    title = f"{book.name[:TITLE_CHARACTERS]} · {entries}"
    if options.share < 1:
        title += f" · {describe_share(options.share)}"
    sha256 = digest(book.text.encode())
    info = RunInfo(
        kind="novel",
        name=f"{title} · head start" if start else title,
        source=Source(name=book.name, sha256=sha256, starts=book.starts, reading=book.reading),
        config=plan_config(prepared.split, vocabulary, options, budget, start),
        prompt=options.prompt,
        start=start.name if start else SCRATCH,
        head_start=start.head_start(split, vocabulary) if start else None,
        repeats=prepared.split.repeats,
    )
    notices = [
        objection and f"{objection} The run starts from nothing.",
        repeats_notice(prepared.split),
    ]
    return Record(
        info=info,
        text=book.text,
        vocabulary=msgspec.json.encode(vocabulary_to_json(vocabulary)),
        progress=Progress(budget=budget),
        fingerprints=training_fingerprints(first_share(split, options.share), start).to_bytes(),
        notices=tuple(filter(None, notices)),
    )


def choose_start(
    book: SplitText, vocabulary: Vocabulary, options: TrainOptions
) -> tuple[Start | None, str | None]:
    """The model to start from, or else the reason why it cannot help. Scratch gives neither."""
    if options.start == SCRATCH:
        return None, None
    training = book.for_training()
    start = open_start(options.start, training)
    objection = start.objection(training, vocabulary)
    return (None, objection) if objection else (start, None)


def plan_config(
    book: SplitText,
    vocabulary: Vocabulary,
    options: TrainOptions,
    budget: Budget,
    start: Start | None = None,
) -> TrainConfig:
    if vocabulary.options.no_unk:
        raise GenlabError(
            "A model needs the UNK entry, for the words that it has not met. "
            "Build the vocabulary with one."
        )
    tokens = training_tokens(book.for_training(), vocabulary)
    if start:
        config = plan_fine_tuning(
            options, tokens, replace(start.config, vocab_size=len(vocabulary))
        )
    elif vocabulary.options.is_list:
        config = _plan_list(options, budget, tokens, len(vocabulary))
    else:
        # Characters need more positions to see as much text.
        context = 128 if vocabulary.options.kind == "char" else 64
        config = plan_training(options, budget, tokens, vocab_size=len(vocabulary), context=context)
    # The plan above is for the whole training part, so that a share changes nothing else.
    if options.share < 1:
        tokens = training_tokens(first_share(book.for_training(), options.share), vocabulary)
        if tokens < FEWEST_TOKENS:
            raise GenlabError(
                f"A share of {options.share:g} leaves {count(tokens, 'token')} to train on, and a "
                f"model needs at least {FEWEST_TOKENS}. Choose a larger share."
            )
    check_context(config, tokens)
    return replace(config, share=options.share)


def first_share(book: SplitText, share: float) -> SplitText:
    """The book with only the first `share` of its training part, and all of its held-out part.

    The model, the baselines and the price of an UNK then all learn from that text alone.
    """
    if share == 1:
        return book
    # If the held-out part opens a line, as in a list, the share must end with a whole line.
    opens_line = book.opens_line[: int(share * book.cut) + 1]
    cut = int(np.flatnonzero(opens_line == book.opens_line[book.cut]).max(initial=0))
    kept = np.r_[:cut, book.cut : len(book)]
    return replace(book, stream=book.stream[kept], form_stream=book.form_stream[kept], cut=cut)


def training_tokens(book: SplitText, vocabulary: Vocabulary) -> int:
    if vocabulary.options.kind == "word":
        return book.cut
    return vocabulary.count_tokens(book, 0, book.cut).total()


def _plan_list(options: TrainOptions, budget: Budget, tokens: int, entries: int) -> TrainConfig:
    """The config for a list: no pointer, and less regularisation.

    Items come in a new order each epoch. So there is nothing to copy, and less to memorise.
    """
    config = plan_training(options, budget, tokens, vocab_size=entries, pointer=False)
    is_short = tokens < LONG_LIST_TOKENS
    return replace(config, token_swaps=False, growing_dropout=config.growing_dropout and is_short)


def describe(vocabulary: Vocabulary) -> str:
    """A vocabulary in words, such as "500 words"."""
    return count(len(vocabulary), entry_name(vocabulary))


def describe_share(share: float) -> str:
    return f"{100 * share:g}% of the text"


def entry_name(vocabulary: Vocabulary) -> str:
    """What one of a vocabulary's entries is called: "word", "subword" or "character"."""
    return KIND_NAMES[vocabulary.options.kind].removesuffix("s")


def describe_model(record: Record, vocabulary: Vocabulary) -> str:
    """A trained model's size, start and score, in a few sentences for an export."""
    info, checkpoint, config = record.info, record.checkpoint, record.info.config.model
    assert checkpoint
    sentences = [
        f"Its vocabulary has {describe(vocabulary)}. Of its {config.parameters:,} "
        f"parameters, {config.embedding_parameters:,} grow with the vocabulary.",
        "It had read other text first." if info.head_start else "It started from nothing.",
    ]
    if info.config.share < 1:
        sentences.append(f"It was trained on the first {describe_share(info.config.share)}.")
    if not checkpoint.finished:
        sentences.append("Its training was not finished.")
    if scores := checkpoint.scores:
        sentences.append(
            f"On the held-out tenth, its perplexity is {scores['perplexity']:,.1f}, and it "
            f"needs {scores['bits_per_char']:.2f} bits per character."
        )
        if warning := info.score_warning():
            sentences.append(warning)
    return " ".join(sentences)
