"""The same GPT with two subword vocabularies: a translator."""

import streamlit as st

from genlab.folders import DATA
from genlab.hosting.workspace import Upload
from genlab.runs.run import digest
from genlab.training.config import TRANSLATION_SECONDS
from genlab.translation.languages import (
    BOS,
    EOS,
    MARKERS,
    PAD,
    Languages,
    Pair,
    encode_sentences,
    hold_out,
    learn_languages,
)
from genlab.translation.pairs import Pairs, read_pairs
from genlab.translation.planning import plan_run
from genlab.ui.loading import model_of, read_upload, upload_stamp
from genlab.ui.visitor import workspace
from genlab.ui.widgets.entries import entries_table
from genlab.ui.widgets.messages import heading, reporting
from genlab.ui.widgets.runs import choose_model
from genlab.ui.widgets.token_view import Panel, Text, View, decoding, entries_of, show_tokens
from genlab.ui.widgets.training_tab import page_tabs, train_and_watch
from genlab.ui.widgets.uploads import take_files

SAMPLE = "Model-written sample pairs.tsv"


@st.cache_resource(max_entries=4, show_spinner="Reading the pairs and learning their subwords")
def study(
    name: str, data: bytes, columns: tuple[int, int] | None, header: bool | None
) -> tuple[Pairs, Languages]:
    table = read_pairs(name, data, columns=columns, header=header)
    return table, learn_languages(hold_out(table.pairs)[0])


def choose_pairs() -> tuple[str, Pairs, Languages]:
    with reporting():
        for file in take_files("Sentence pairs, as TSV or CSV", "pair_file", several=False):
            study(*file, None, None)  # a bad file leaves the one before it in place
            workspace().keep("pairs", Upload([file]))
    kept = upload_stamp("pairs")
    name, data = read_upload(kept).files[0] if kept else (SAMPLE, (DATA / "pairs.tsv").read_bytes())
    guess, languages = study(name, data, None, None)
    names = [f"{number}: {title}" for number, title in enumerate(guess.columns, 1)]
    key = digest(data)[:12]  # another file gets fresh controls
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source, target = (
            names.index(
                st.selectbox(label, names, column, key=label + key, persist_state="session")
            )
            for label, column in (("From", guess.source), ("Into", guess.target))
        )
        if st.toggle("Swap", key=f"swap{key}", persist_state="session"):
            source, target = target, source
        header = st.toggle(
            "Has a header", guess.header, key=f"header{key}", persist_state="session"
        )
    table = guess
    if (source, target, header) != (guess.source, guess.target, guess.header):
        table, languages = study(name, data, (source, target), header)
    st.text(" ".join([f"{name}:", *table.report]))
    st.caption(
        "A few hundred pairs show how it works, but a useful translator needs tens of thousands. "
        "Tatoeba's are free, for many languages, at manythings.org/anki."
    )
    return name, table, languages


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


def show_vocabularies() -> None:
    name, table, languages = choose_pairs()
    number = st.number_input("Pair number", 1, len(table.pairs), len(table.pairs) // 2, width=170)
    show_pair(languages, table.pairs[number - 1])
    sides = {"source": languages.source, "target": languages.target}
    for column, (side, vocabulary) in zip(st.columns(2), sides.items(), strict=True):
        with column:
            st.markdown(f"**The {side} vocabulary: {len(vocabulary):,} entries**")
            entries_table(vocabulary, name, side)


def translate() -> None:
    left, right = st.columns([2, 3])
    with left:
        run = choose_model("translation")
    if not run:
        return
    example = "I would like a cup of tea."
    text = right.text_input("Sentence", example, 2_000, key="sentence", persist_state="session")
    translator = model_of(run)
    result = translator.translate(text)
    source, target = translator.source_vocabulary, translator.target_vocabulary
    shares, start = target.render(result.ids), len(result.source_ids)
    rows = {"token": entries_of(source, result.source_ids), "index": result.source_ids}
    view = View(
        texts=[
            Text("Source", source.render(result.source_ids)),
            Text("Translation", shares, start),
        ],
        panels=[
            Panel("Going in", rows),
            decoding("Coming out", target, result.ids, shares, start),
        ],
        marks={"marker": [0, start - 1, start + len(result.ids) - 1]},
        new_from=start,
    )
    show_tokens("translation_view", view)
    st.caption(
        "The same index means different pieces in the two vocabularies. The model writes until it "
        "predicts EOS. It is tiny, so give it short, everyday sentences."
    )


heading(
    "Translate",
    "Two languages, two vocabularies of subwords, and the same GPT: it reads a sentence, then "
    "continues with the translation.",
)
use, look, train = page_tabs("translation", ["Translate", "Two vocabularies", "Train your own"])
if use.open:
    with use:
        translate()
elif look.open:
    with look:
        show_vocabularies()
else:
    with train:
        name, table, languages = choose_pairs()
        train_and_watch(
            "translation",
            TRANSLATION_SECONDS,
            lambda design, budget: plan_run(name, table.pairs, languages, design, budget),
        )
