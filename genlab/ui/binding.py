"""Tying a widget to one saved choice.

    SHADE = Choice("generate.shade", bool, False)
    shade = st.toggle("Shade by surprise", **bind(SHADE))

Each rerun begins with `save_edits`, which writes only what the person changed in this tab. When a
choice has changed elsewhere, its widget is replaced by one with a new key. A widget's value is
never overwritten, so a value that the browser sends late cannot pass for an edit.
"""

import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from genlab import limits
from genlab.errors import GenlabError, explain
from genlab.hosting.choices import Choice
from genlab.ui.browser_tab import Binding, this_tab
from genlab.ui.visitor import workspace
from genlab.wording import distinct_names

T = TypeVar("T")


def saved(choice: Choice[T]) -> T:
    return workspace().choices.get(choice)


def change(choice: Choice[T], value: T) -> None:
    """Save a choice on behalf of the person in this tab."""
    tab = this_tab()
    workspace().choices.set(choice, value)
    tab.edits[choice.name] += 1


def bind(choice: Choice[Any]) -> dict[str, Any]:
    """The arguments that tie any widget to a choice."""
    return bind_value(choice.name, saved(choice), partial(change, choice))


def bind_value(
    name: str, value: object, save: Callable[[Any], object], options: object = None
) -> dict[str, Any]:
    """For a widget that shows something other than exactly what is saved."""
    tab = this_tab()
    binding = tab.bindings.get(name)
    if (
        not binding
        or (binding.value, binding.options) != (value, options)
        or binding.key not in st.session_state
    ):
        binding = Binding(key=new_key(name), value=value, options=options, save=save)
        st.session_state[binding.key] = value
        tab.bindings[name] = binding
    binding.save = save
    return {"key": binding.key, "persist_state": "session"}


def new_key(name: str) -> str:
    return f"{name}-{secrets.token_hex(4)}"


def select(
    label: str,
    choice: Choice[Any],
    names: Mapping[T, str],
    *,
    current: T | None = None,
    save: Callable[[T], object] | None = None,
    **layout: Any,
) -> T:
    """A select box of the keys of `names`. It shows the first if the saved one is not there."""
    value = saved(choice) if current is None else current
    if value not in names:
        value = next(iter(names))
    # The browser answers with a label, so labels must differ, and new labels need a new widget.
    labels = dict(zip(names, distinct_names(list(names.values())), strict=True))
    bound = bind_value(choice.name, value, save or partial(change, choice), labels)
    st.selectbox(label, list(labels), format_func=labels.__getitem__, **bound, **layout)
    return value


def number(
    label: str, choice: Choice[Any], lowest: float, highest: float | None = None, **layout: Any
) -> Any:
    """A number box. Emptied, it goes back to the choice's default, which may be None."""
    value = saved(choice)
    if value is not None:
        value = max(value, lowest) if highest is None else min(max(value, lowest), highest)
    bound = bind_value(choice.name, value, partial(change, choice))
    st.number_input(label, lowest, highest, choice.default, **bound, **layout)
    return value


def text_box(label: str, choice: Choice[str], *, lines: bool = False, **looks: Any) -> str:
    """For a prompt or the like. With `lines`, Enter makes a line break."""
    widget = st.text_area if lines else st.text_input
    bound = bind_value(choice.name, saved(choice), partial(change, choice), options=lines)
    widget(label, max_chars=limits.PROMPT_CHARACTERS, **bound, **looks)
    return saved(choice)


def save_edits() -> None:
    tab = this_tab()
    for name, binding in list(tab.bindings.items()):
        value = st.session_state.get(binding.key, binding.value)
        if value != binding.value:
            try:
                binding.save(value)
            except (GenlabError, OSError) as error:
                tab.errors[name] = explain(error)
            binding.value = value
