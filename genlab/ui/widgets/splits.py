"""One sentence, split in each of the ways."""

from dataclasses import replace
from typing import Any

import streamlit as st

from genlab.novel.planning import describe
from genlab.ui.loading import OpenBook
from genlab.ui.widgets.coder import typed_text
from genlab.ui.widgets.token_view import View, encoded, show_tokens, unknowns
from genlab.vocab import VocabOptions
from genlab.vocab.options import KIND_NAMES
from genlab.wording import count


def _as_kind(options: VocabOptions, kind: Any) -> VocabOptions:
    markers = tuple(marker for marker in options.markers if not marker.isalnum())
    return replace(options.splitting, kind=kind, markers=markers)


def three_ways(current: OpenBook, options: VocabOptions) -> None:
    st.markdown("Smaller entries need no UNK for a new word, but a sentence takes more of them.")
    text = typed_text("A sentence", "The French ambassador was unimpressed.")
    panels, unknown, start = [], [], 0
    for kind in KIND_NAMES:
        own = options if kind == options.kind else _as_kind(options, kind)
        vocabulary = current.vocabulary(replace(own, no_unk=False))
        ids = vocabulary.encode(text)
        title = f"{describe(vocabulary)}: {count(len(ids), 'token')}"
        panels.append(encoded(title, vocabulary, ids, start))
        unknown += [start + position for position in unknowns(vocabulary, ids)]
        start += len(ids)
    show_tokens("three_ways", View(panels=panels, marks={"unk": unknown}))
    st.caption("A dot marks the space with which a word begins.")
