"""The same GPT with two subword vocabularies: a translator."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from genlab.common import limits
from genlab.corpus.extract import DEFAULT_READING, Reading
from genlab.runs.run import Record
from genlab.training.config import TRANSLATION_SECONDS, Budget, TrainOptions
from genlab.translation.dataset import plan_run
from genlab.translation.languages import (
    BOS,
    EOS,
    MARKERS,
    PAD,
    Languages,
    encode_sentences,
    hold_out,
    learn_languages,
)
from genlab.translation.pairs import Pair, Pairs, read_pair_files
from genlab.ui.cache import model_of
from genlab.ui.components.entries import entries_table
from genlab.ui.components.files import FileList, encoding_select, show_warnings
from genlab.ui.components.models import pick_model
from genlab.ui.components.tokens import Panel, Text, View, decoding, entries_of, show_tokens
from genlab.ui.components.training import page_tabs, train_button, training_tab
from genlab.ui.controls import bind, heading, number, reporting, saved, select
from genlab.ui.state import workspace
from genlab.workspace.settings import Choice
from genlab.workspace.uploads import File, file_id

SENTENCE = Choice("translate.sentence", str, "I would like a cup of tea.")


@st.cache_resource(max_entries=4, show_spinner="Reading the pairs and learning their subwords")
def load_pairs(files: list[File], reading: Reading) -> tuple[Pairs, Languages]:
    table = workspace().read(partial(read_pair_files, files, reading))
    return table, learn_languages(hold_out(table.pairs)[0])


PAIR_FILES = FileList(
    slot="pairs",
    label="Sentence pairs: one table, or two files together whose lines correspond",
    read=lambda upload: load_pairs(upload.files, DEFAULT_READING),
    together=True,
    most_bytes=limits.TEXT_BYTES,
    sample_label="Go back to the sample pairs",
    resets="pairs.",
)


def choose_reading(files: list[File]) -> Callable[[], Reading]:
    """Draw the choices of columns, header and encoding, which begin as genlab's guesses.

    Returns a function, since the choices may change between this drawing and a click on Train.
    """
    guess, _ = load_pairs(files, DEFAULT_READING)
    prefix = f"pairs.{'.'.join(map(file_id, files))}"
    first = Choice(f"{prefix}.first", int, guess.source)
    second = Choice(f"{prefix}.second", int, guess.target)
    swap = Choice(f"{prefix}.swap", bool, False)
    header = Choice(f"{prefix}.header", bool, guess.header)
    encoding = Choice(f"{prefix}.encoding", str, "")
    names = {i: f"{i + 1}: {title}" for i, title in enumerate(guess.columns)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        select("From", second if saved(swap) else first, names)
        select("Into", first if saved(swap) else second, names)
        st.toggle("Swap", **bind(swap))
        if len(files) == 1:
            st.toggle("Has a header", **bind(header))
        encoding_select(encoding)

    def reading() -> Reading:
        columns = (saved(second), saved(first)) if saved(swap) else (saved(first), saved(second))
        chosen = columns, saved(header), saved(encoding)
        if chosen == ((guess.source, guess.target), guess.header, ""):
            return DEFAULT_READING  # which has been read already
        return Reading(encoding=saved(encoding) or None, pair_columns=columns, header=saved(header))

    return reading


def show_pair(languages: Languages, pair: Pair) -> None:
    sides = {"Source": languages.source, "Target": languages.target}
    encoded = [encode_sentences(v, [text])[0] for v, text in zip(sides.values(), pair, strict=True)]
    encoded[1] += [PAD] * 3
    panels, markers, start = [], [], 0
    for (title, vocabulary), ids in zip(sides.items(), encoded, strict=True):
        panels.append(Panel(title, {"token": entries_of(vocabulary, ids), "index": ids}, start))
        markers += [i for i, index in enumerate(ids, start) if index < len(MARKERS)]
        start += len(ids)
    show_tokens("pair_view", View(panels=panels, marks={"marker": markers}))
    st.caption(
        f"BOS ({BOS}) begins a sentence and EOS ({EOS}) ends it. The model reads both sentences as "
        f"one row, and PAD ({PAD}) fills the row to the length of the longest in its batch. "
        "Only the target's pieces and its EOS are scored. A dot marks the start of a word."
    )


def show_entries(languages: Languages, name: str) -> None:
    sides = {"source": languages.source, "target": languages.target}
    for column, (side, vocabulary) in zip(st.columns(2), sides.items(), strict=True):
        with column:
            st.markdown(f"**The {side} vocabulary: {len(vocabulary):,} entries**")
            entries_table(vocabulary, name, side, training_only=True)


def show_vocabularies() -> None:
    """Show the chosen model's two vocabularies."""
    model = pick_model("translation")
    if not model:
        return
    translator = model_of(model.run)
    languages = Languages(translator.source_vocabulary, translator.target_vocabulary)
    with st.container(), reporting():
        if model.run.has_text():
            lines = model.run.text().split("\n")
            shown = Choice("translate.pair_number", int, len(lines) // 2)
            line = lines[number("Pair number", shown, 1, len(lines), width=170) - 1]
            source, _, target = line.partition("\t")
        else:
            st.caption("This model holds no pairs. Here is your sentence, with its translation.")
            source = saved(SENTENCE)
            target = translator.translate(source).text
        show_pair(languages, (source, target))
    show_entries(languages, model.name)


def translate() -> None:
    left, right = st.columns([2, 3])
    with left:
        model = pick_model("translation")
    if not model:
        return
    text = right.text_input("Sentence", max_chars=2_000, **bind(SENTENCE))
    translator = model_of(model.run)
    result = translator.translate(text)
    source, target = translator.source_vocabulary, translator.target_vocabulary
    spans, start = target.render(result.ids), len(result.source_ids)
    rows = {"token": entries_of(source, result.source_ids), "index": result.source_ids}
    markers = [0, start - 1]
    if result.ids[-1:] == [EOS]:
        markers.append(start + len(result.ids) - 1)
    else:
        st.warning("The model never predicted EOS, so this was cut off at the length limit.")
    view = View(
        texts=[Text("Source", source.render(result.source_ids)), Text("Translation", spans, start)],
        panels=[Panel("Going in", rows), decoding("Coming out", target, result.ids, start)],
        marks={"marker": markers},
        new_from=start,
    )
    show_tokens("translation_view", view)
    st.caption(
        "The same index means different pieces in the two vocabularies. The model writes until it "
        "predicts EOS. It is tiny, so give it short, everyday sentences."
    )


def new_translator() -> None:
    PAIR_FILES.show()
    files = PAIR_FILES.in_use()
    reading = choose_reading(files)

    def plan(budget: Budget) -> Record:
        PAIR_FILES.check_unchanged(files)
        return plan_run(*load_pairs(files, reading()), TrainOptions(), budget)

    table, languages = load_pairs(files, reading())
    st.text(" ".join([f"{table.files}:", *table.report]))
    show_warnings(table.warnings)
    st.caption(
        "A few hundred pairs show how it works, but a useful translator needs tens of thousands. "
        "Tatoeba's are free, for many languages, at manythings.org/anki."
    )
    train_button("translation", TRANSLATION_SECONDS, plan)
    preview = st.expander("The vocabularies of these pairs", key="preview", on_change="rerun")
    if preview.open:
        with preview:
            show_entries(languages, table.files)


heading(
    "Translate",
    "Two languages, two vocabularies of subwords, and the same GPT: it reads a sentence, then "
    "continues with the translation.",
)
page_tabs(
    "translation",
    {
        "Translate": translate,
        "Two vocabularies": show_vocabularies,
        "Train your own": partial(training_tab, "translation", new_translator),
    },
)
