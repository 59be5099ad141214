"""What one browser tab remembers between reruns. Anything that must last is in the workspace.

Streamlit abandons a rerun, callbacks included, as soon as the next click arrives. So nothing is
done in a callback: edits and presses are noted here, and stay until a rerun has dealt with them.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st


@dataclass(kw_only=True)
class Binding:
    """A widget whose value is saved when the person changes it."""

    key: str
    value: Any  # what the widget held when it was made or last saved
    options: object  # what it offers
    save: Callable[[Any], object]


@dataclass(frozen=True)
class Press:
    action: Callable[[], object]
    then: str  # the page to open afterwards, if any


@dataclass
class BrowserTab:
    bindings: dict[str, Binding] = field(default_factory=dict)
    presses: dict[str, Press] = field(default_factory=dict)  # by the button's key, oldest first
    edits: Counter[str] = field(default_factory=Counter)  # of each choice, made in this tab
    errors: dict[str, str] = field(default_factory=dict)  # not yet shown, by the button's key
    refusals: dict[str, list[str]] = field(default_factory=dict)  # by the name of the file box
    news: list[str] = field(default_factory=list)  # not yet shown
    searched: set[tuple] = field(default_factory=set)  # runs, with files that are not their text
    shown_points: dict[str, int] = field(default_factory=dict)  # of each training's chart
    replays: dict[str, float] = field(default_factory=dict)  # when each began
    page: str = ""
    page_visits: int = 0
    writes_afresh: bool = False  # Generate has been pressed
    opening_model: bool = False  # the page should show the part that uses a model

    def show(self, page: str) -> None:
        if page != self.page:
            self.page = page
            self.page_visits += 1
            self.refusals.clear()


def this_tab() -> BrowserTab:
    return st.session_state.setdefault("browser_tab", BrowserTab())
