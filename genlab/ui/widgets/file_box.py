"""A box to drop files in. It hands them over once, and is then empty again."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from genlab import limits
from genlab.errors import GenlabError, explain
from genlab.hosting.uploads import File
from genlab.ui.binding import new_key
from genlab.ui.browser_tab import Binding, this_tab
from genlab.ui.visitor import workspace
from genlab.ui.widgets.messages import show_error

SHOWN_REFUSALS = 3
Taker = Callable[[list[File]], Sequence[str] | None]  # may return why it refused some of them


def file_box(
    label: str,
    name: str,
    take: Taker,
    *,
    several: bool = True,
    most_bytes: int = limits.FILE_BYTES,
    for_runs: bool = False,
) -> None:
    """Any type is let in, so that an unsupported one is refused with its name and a way out."""
    tab, caps = this_tab(), workspace().caps
    megabytes = most_bytes / limits.MB
    if caps:
        megabytes = min(megabytes, caps.max_disk_mb if for_runs else caps.max_upload_mb)

    def hand_over(given: Any) -> None:
        if given:
            files = [(file.name, file.getvalue()) for file in (given if several else [given])]
            offer(name, files, take)
        del tab.bindings[name]  # a new box takes this one's place

    empty: object = [] if several else None
    binding = tab.bindings.setdefault(
        name, Binding(key=new_key(name), value=empty, options=None, save=hand_over)
    )
    binding.save = hand_over
    st.file_uploader(
        label, accept_multiple_files=several, key=binding.key, max_upload_size=math.ceil(megabytes)
    )


def offer(name: str, files: list[File], take: Taker) -> None:
    """Refusals stay on the page until more files are given."""
    tab = this_tab()
    try:
        tab.refusals[name] = list(take(files) or ())
    except (GenlabError, OSError) as error:
        cause = explain(error)
        if not any(file_name in cause for file_name, _ in files):
            more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
            cause = f"{files[0][0]}{more}: {cause}"
        tab.refusals[name] = [cause]


def show_refusals(name: str) -> None:
    refusals = this_tab().refusals.get(name, [])
    with st.container():  # always there, so that the elements after it keep their places
        for refusal in refusals[:SHOWN_REFUSALS]:
            show_error(refusal)
        if others := refusals[SHOWN_REFUSALS:]:
            with st.expander(f"{len(others):,} more refused"):
                st.text("\n".join(others))
