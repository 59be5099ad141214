"""Planning a run on a book, and turning that run into work for the trainer."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from genlab.errors import GenlabError
from genlab.model.gpt import GPT
from genlab.novel.writer import Writer, load_vocabulary
from genlab.runs.run import Run, RunPlan
from genlab.scoring.unknown import unknown_bits
from genlab.training.config import Budget, TrainConfig, TrainOptions, plan
from genlab.training.task import Scores, Task, stream_task
from genlab.vocab import SplitText, Vocabulary, split_text

KIND_NAMES = {"word": "words", "subword": "subwords", "char": "characters"}
VARIETY_WORDS = 300


def plan_config(
    book: SplitText, vocabulary: Vocabulary, design: TrainOptions, budget: Budget
) -> TrainConfig:
    if vocabulary.options.no_unk:
        raise GenlabError(
            "A model needs the UNK entry, for the words that it has not met. Turn off --no-unk."
        )
    tokens = book.cut
    if vocabulary.options.kind != "word":
        tokens = vocabulary.count_tokens(book, 0, book.cut).total()
    context = 128 if vocabulary.options.kind == "char" else 64
    return plan(design, budget, tokens, vocab_size=len(vocabulary), context=context)


def plan_run(
    name: str,
    text: str,
    book: SplitText,
    vocabulary: Vocabulary,
    design: TrainOptions,
    budget: Budget,
) -> RunPlan:
    return RunPlan(
        kind="novel",
        name=f"{name[:90]}, {describe(vocabulary)}",
        source_name=name,
        text=text,
        config=plan_config(book, vocabulary, design, budget),
        vocabulary=vocabulary.to_json(),
        budget=budget,
    )


def describe(vocabulary: Vocabulary) -> str:
    return f"{len(vocabulary):,} {KIND_NAMES[vocabulary.options.kind]}"


def make_dataset(run: Run) -> Task:
    vocabulary = load_vocabulary(run)
    book = split_text(run.text(), vocabulary.options)
    ids, cut = vocabulary.encode_book(book)
    if vocabulary.unk is not None:  # an entry that training never showed is unknown all the same
        seen = np.bincount(ids[:cut], minlength=len(vocabulary)) > 0
        ids[~seen[ids]] = vocabulary.unk
    length = 120 if vocabulary.options.kind == "char" else 40

    def sample(gpt: GPT) -> str:
        return Writer(gpt, vocabulary).generate(tokens=length, seed=0).text

    def score(gpt: GPT) -> Scores:
        scores = task.score(gpt)
        scores |= fair_scores(book, vocabulary, scores["perplexity"])
        return scores | {"variety": variety(Writer(gpt, vocabulary), len(ids) / len(book))}

    task = stream_task(ids, cut, run.info().config, sample, vocabulary.unk)
    return replace(task, score=score)


def fair_scores(book: SplitText, vocabulary: Vocabulary, perplexity: float) -> Scores:
    """The held-out part's bits per character: the model's, plus those that its UNKs cost."""
    training = vocabulary.count_tokens(book, 0, book.cut)
    held_out = vocabulary.count_tokens(book, book.cut, len(book))
    entries = vocabulary.token_to_index
    unknown: Counter[str] = Counter()
    if vocabulary.unk is not None:
        unknown.update({t: n for t, n in held_out.items() if t not in training or t not in entries})
    characters = sum(len(word) + 1 for word in book.tokens(book.cut))
    model_bits = held_out.total() * math.log2(perplexity) / characters
    prices = unknown_bits(list(unknown), training, entries)
    unk_bits = float(prices @ np.array(list(unknown.values()))) / characters
    return {
        "unk_rate": unknown.total() / held_out.total(),
        "model_bits_per_char": model_bits,
        "unk_bits_per_char": unk_bits,
        "bits_per_char": model_bits + unk_bits,
    }


def variety(writer: Writer, tokens_per_word: float) -> float:
    """The share of distinct words in a sample of fixed length, drawn at temperature 1."""
    tokens = min(math.ceil(1.2 * tokens_per_word * VARIETY_WORDS), 3_000)
    ids = writer.generate(tokens=tokens, temperature=1, seed=0, allow_unk=True).ids
    words = writer.vocabulary.words(ids)[:VARIETY_WORDS]
    return len(set(words)) / len(words)
