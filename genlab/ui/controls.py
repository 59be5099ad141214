"""Widgets that are tied to a saved choice, buttons that change something, and messages.

    SHADE = Choice("generate.shade", bool, False)
    shade = st.toggle("Shade by surprise", **bind(SHADE))

Each rerun begins with `save_edits`, which writes only what the person changed in this tab. When a
choice has changed elsewhere, its widget is replaced by one with a new key. A widget's value is
never overwritten, so a value that the browser sends late cannot pass for an edit.

A button's press is noted with its action, which holds the id of the thing that it was shown for.
`perform_presses` acts on it after the edits are saved, and before the page is drawn.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from genlab.common import limits
from genlab.common.errors import GenlabError, explain
from genlab.common.wording import distinct_names, escape_markdown
from genlab.runs.schema import digest
from genlab.ui.state import Binding, this_tab, workspace
from genlab.workspace.settings import Choice

T = TypeVar("T")

# A double click is one press, even if another button has moved under the pointer meanwhile. And
# the sidebar covers a narrow page, so choosing a page closes it.
WATCH_CLICKS = """
function watch(event) {
  if (event.detail > 1 && event.target.closest?.("[class*='st-key-once-'] button")) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (innerWidth < 768 && event.target.closest?.("[data-testid=stSidebarNavLink]")) {
    const close = "[data-collapsed=false] [data-testid=stSidebarCollapseButton] button";
    setTimeout(() => document.querySelector(close)?.click(), 100);
  }
}
export default function () {
  window.addEventListener("click", (window.genlabWatchClicks ??= watch), true);
}
"""


def saved(choice: Choice[T]) -> T:
    return workspace().choices.get(choice)


def change(choice: Choice[T], value: T) -> None:
    workspace().choices.set(choice, value)


def bind(choice: Choice[Any]) -> dict[str, Any]:
    """The arguments that tie any widget to a choice."""
    return bind_value(choice.name, saved(choice), partial(change, choice))


def bind_value(
    name: str, value: object, save: Callable[[Any], object], options: object = None
) -> dict[str, Any]:
    """The arguments that tie a widget to a value, which `save` stores when it is edited."""
    tab = this_tab()
    binding = tab.bindings.get(name)
    if (
        not binding
        or (binding.value, binding.options) != (value, options)
        # On another page the browser makes the widget anew, and would not be told its value.
        or binding.page_visit != tab.page_visits
        or binding.key not in st.session_state
    ):
        binding = Binding(key=new_key(name), value=value, options=options, save=save)
        binding.page_visit = tab.page_visits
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
    """A box for a prompt or other text. With `lines`, Enter makes a line break."""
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


def action_button(
    label: str,
    name: str,
    action: Callable[[], object],
    *,
    then: str = "",
    repeatable: bool = False,
    in_form: bool = False,
    **looks: Any,
) -> None:
    """A button whose action is performed by the next rerun.

    `name` says what the button does, and to what: f"delete {run_id}".

    The action may run twice, so running it again must change nothing. `then` is a page to
    open if it succeeds. Its error appears at `show_failure(name)`, or else in a toast.
    """
    key = f"{'repeatable' if repeatable else 'once'}-{digest(name.encode())[:16]}"
    button = st.form_submit_button if in_form else st.button
    button(label, key=key, on_click=partial(this_tab().press, name, action, then), **looks)


def perform_presses() -> None:
    tab = this_tab()
    for name, press in list(tab.presses.items()):
        try:
            press.action()
            tab.next_page = press.then or tab.next_page
        except (GenlabError, OSError) as error:
            tab.errors[name] = explain(error)
        except Exception:  # a bug; Streamlit's own interruptions are not Exceptions
            del tab.presses[name]
            raise
        del tab.presses[name]


def rerun_if_pressed() -> None:
    """Rerun the whole app if a fragment's button was pressed, since only that acts on it."""
    if this_tab().presses:
        st.rerun()


def show_failure(name: str) -> None:
    errors = this_tab().errors
    if name in errors:
        show_error(errors[name])
        errors.pop(name, None)


def tell(news: str) -> None:
    this_tab().news.append(news)


def show_toasts() -> None:
    """Show the news, and the errors that found no place on the page."""
    tab = this_tab()
    for message in list(tab.errors.values()):
        st.toast(escape_markdown(message), icon=":material/error:", duration="infinite")
    for message in dict.fromkeys(tab.news):
        st.toast(escape_markdown(message), icon=":material/check:")
    tab.errors.clear()
    tab.news.clear()


def watch_clicks() -> None:
    st.components.v2.component("genlab_clicks", js=WATCH_CLICKS)(key="clicks")


@contextmanager
def reporting() -> Iterator[None]:
    """Show a mistake where it happened, and carry on with the rest of the page."""
    try:
        yield
    except (GenlabError, OSError) as error:
        show_error(explain(error))


def show_error(message: str) -> None:
    st.error(escape_markdown(message), icon=":material/error:")


def show_tabs(key: str, tabs: Mapping[str, Callable[[], object]]) -> None:
    """Draw tabs by their titles, and fill only the open one."""
    drawn = st.tabs(list(tabs), key=key, on_change="rerun")
    for tab, fill in zip(drawn, tabs.values(), strict=True):
        if tab.open:
            with tab:
                fill()


def heading(title: str, explanation: str) -> DeltaGenerator:
    """A page's title and explanation in one row, to save height. More may be put in the row."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="small")
    row.title(title, anchor=False, width="content")
    row.markdown(explanation, width="stretch")
    return row
