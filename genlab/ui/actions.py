"""Buttons that change something.

A press is noted with its action, which holds the id of the thing that the button was shown for.
The next rerun performs it before the page is drawn, and after the person's edits are saved.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from genlab.errors import GenlabError, explain
from genlab.runs.records import digest
from genlab.ui import navigation
from genlab.ui.browser_tab import Press, this_tab
from genlab.ui.widgets.messages import show_error
from genlab.wording import escape_markdown

# A double click is one press, even if another button has moved under the pointer meanwhile.
IGNORE_SECOND_CLICKS = """
function ignore(event) {
  if (event.detail > 1 && event.target.closest?.("[class*='st-key-once-'] button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}
export default function () {
  if (!window.genlabIgnoresSecondClicks) window.addEventListener("click", ignore, true);
  window.genlabIgnoresSecondClicks = true;
}
"""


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
    """`name` says what the button does, and to what: f"delete {run_id}".

    The action may be performed twice, so it must then do no more than once. `then` is a page to
    open if it succeeds. Its error appears at `show_failure(name)`, or else in a toast.
    """
    tab = this_tab()

    def note() -> None:
        tab.presses[name] = Press(action, then)

    key = f"{'repeatable' if repeatable else 'once'}-{digest(name.encode())[:16]}"
    button = st.form_submit_button if in_form else st.button
    button(label, key=key, on_click=note, **looks)


def perform_presses() -> None:
    tab, page = this_tab(), ""
    for name, press in list(tab.presses.items()):
        try:
            press.action()
            page = press.then or page
        except (GenlabError, OSError) as error:
            tab.errors[name] = explain(error)
        except Exception:  # a bug; Streamlit's own interruptions are not Exceptions
            del tab.presses[name]
            raise
        del tab.presses[name]
    if page:
        st.switch_page(navigation.page(page))


def rerun_if_pressed() -> None:
    """For a fragment with an action button, since only the whole app performs presses."""
    if this_tab().presses:
        st.rerun()


def show_failure(name: str) -> None:
    errors = this_tab().errors
    if name in errors:
        show_error(errors[name])
        del errors[name]


def tell(news: str) -> None:
    this_tab().news.append(news)


def show_toasts() -> None:
    """The news, and the errors that found no place on the page."""
    tab = this_tab()
    for message in tab.errors.values():
        st.toast(escape_markdown(message), icon=":material/error:", duration="infinite")
    for message in dict.fromkeys(tab.news):
        st.toast(escape_markdown(message), icon=":material/check:")
    tab.errors.clear()
    tab.news.clear()


def ignore_second_clicks() -> None:
    st.components.v2.component("genlab_clicks", js=IGNORE_SECOND_CLICKS)(key="clicks")
