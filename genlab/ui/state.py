"""What the pages know of who is looking: their workspace, their browser tab, and the list of pages.

Streamlit abandons a rerun, callbacks included, as soon as the next click arrives. So a callback
only notes an edit or a press in the BrowserTab, where it stays until a rerun has dealt with it.
Anything that must last is in the workspace.
"""

import gc
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from genlab.common import folders
from genlab.common.errors import GenlabError
from genlab.workspace.host import Caps, is_local_request, is_shared
from genlab.workspace.queue import open_queue
from genlab.workspace.workspace import Workspace, tidy_up

COOKIE = "genlab_visitor"
# Tabs that are opened together on a first visit each make a token. The browser keeps one, and this
# script makes the other tabs adopt it. It also serves a tab whose cookie a proxy has dropped.
# Inside another site's frame, a browser accepts only a partitioned cookie.
SHARE_TOKEN = """
export default function ({ data: { name, token }, setStateValue }) {
  const read = () => document.cookie.match(`(?:^|; )${name}=([A-Za-z0-9]{32})(?:;|$)`)?.[1];
  const cookie = `${name}=${read() ?? token}; Path=/; Max-Age=2592000`;
  document.cookie = `${cookie}; SameSite=Lax${location.protocol === "https:" ? "; Secure" : ""}`;
  if (!read()) document.cookie = `${cookie}; SameSite=None; Secure; Partitioned`;
  let reported = token;
  const report = () => {
    const held = read();
    if (held && held !== reported) setStateValue("token", (reported = held));
  };
  report();
  clearInterval(window.genlabTokenTimer);
  window.genlabTokenTimer = setInterval(report, 250);
}
"""

GROUPS = {
    "Five steps": {
        "text": "counter_1",
        "vocabulary": "counter_2",
        "train": "counter_3",
        "generate": "counter_4",
        "compare": "counter_5",
    },
    "More": {
        "inside": "troubleshoot",
        "models": "folder_open",
        "translate": "translate",
        "music": "music_note",
    },
}


@dataclass(kw_only=True)
class Binding:
    """A widget whose value is saved when the person changes it."""

    key: str
    value: Any  # what the widget held when it was made or last saved
    options: object  # what it offers
    save: Callable[[Any], object]
    page_visit: int = 0  # in which the widget was made


@dataclass(frozen=True)
class Press:
    action: Callable[[], object]
    then: str  # the page to open afterwards, if any


@dataclass
class BrowserTab:
    bindings: dict[str, Binding] = field(default_factory=dict)
    presses: dict[str, Press] = field(default_factory=dict)  # by the button's key, oldest first
    errors: dict[str, str] = field(default_factory=dict)  # not yet shown, by the button's key
    refusals: dict[str, list[str]] = field(default_factory=dict)  # by the name of the file box
    news: list[str] = field(default_factory=list)  # not yet shown
    searched: set[tuple] = field(default_factory=set)  # runs, with files that are not their text
    shown_points: dict[str, int] = field(default_factory=dict)  # of each training's chart
    replays: dict[str, float] = field(default_factory=dict)  # when each began
    next_page: str = ""  # where a press leads, until that page is shown
    # With Streamlit's fastReruns, a rerun begins while the one before it is still acting.
    acting: threading.Lock = field(default_factory=threading.Lock)
    page: str = ""
    page_visits: int = 0
    opening_model: bool = False  # the page should show the part that uses a model

    def press(self, name: str, action: Callable[[], object], then: str = "") -> None:
        self.presses[name] = Press(action, then)

    def show(self, page: str) -> None:
        if page.lower() == self.next_page:
            self.next_page = ""
        if page != self.page:
            self.page = page
            self.page_visits += 1
            self.refusals.clear()


def this_tab() -> BrowserTab:
    return st.session_state.setdefault("browser_tab", BrowserTab())


def workspace() -> Workspace:
    """The visitor's workspace. It is found once for each rerun, since every widget asks."""
    if "workspace" not in st.session_state:
        st.session_state.workspace = _find_workspace()
    return st.session_state.workspace


def forget_workspace() -> None:
    st.session_state.pop("workspace", None)


def _find_workspace() -> Workspace:
    if not is_shared(st.get_option("server.address"), _secret("GENLAB_SHARED")):
        if not is_local_request(st.context.headers):
            raise GenlabError(
                "This genlab is private. To let others in, start it with --shared, or set "
                "GENLAB_SHARED = true."
            )
        _tidy_up(folders.home(), None)
        return Workspace(folders.home(), open_queue(folders.home(), False))
    if "visitor" not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        st.session_state.visitor = sent if _is_token(sent) else secrets.token_hex(16)
    queue, caps = open_queue(folders.home(), True), Caps.from_environment()
    _tidy_up(folders.home(), caps)
    return Workspace.for_visitor(st.session_state.visitor, queue, caps)


def remember_visitor() -> None:
    """Agree on a token with the browser, so that its tabs and reloads share one workspace."""
    caps = workspace().caps
    if not caps:
        return
    st.caption(
        "Your texts and runs are private to this browser. They are removed after "
        f"{caps.idle_hours:g} hours without a visit: download what you want to keep."
    )
    reported = st.session_state.get("cookie", {}).get("token")
    if _is_token(reported) and reported != st.session_state.visitor:
        st.session_state.visitor = reported
        forget_workspace()
    share_token = st.components.v2.component("genlab_cookie", js=SHARE_TOKEN)
    data = {"name": COOKIE, "token": st.session_state.visitor}
    share_token(data=data, key="cookie", on_token_change=lambda: None)


@st.cache_resource(show_spinner=False)
def _secret(name: str) -> object:
    """Read a secret. Streamlit copies string secrets into the environment, but not `true`."""
    try:
        return st.secrets.get(name)
    except FileNotFoundError:
        return None


def _is_token(value: object) -> bool:
    return isinstance(value, str) and len(value) == 32 and value.isascii() and value.isalnum()


@st.cache_resource(ttl=60, max_entries=4, show_spinner=False)
def _tidy_up(home: Path, caps: Caps | None) -> None:
    """Remove old trash and idle workspaces. The cache makes this happen at most once a minute."""
    tidy_up(open_queue(home, caps is not None), caps)
    gc.collect()  # closed tabs hold models, in cycles that Python would seldom look for


def page_named(name: str) -> st.Page:
    icon = next(group[name] for group in GROUPS.values() if name in group)
    script = Path(__file__).with_name("screens") / f"{name}.py"
    return st.Page(script, title=name.title(), icon=f":material/{icon}:", default=name == "text")


def link_to(name: str, label: str) -> None:
    st.page_link(page_named(name), label=label)


def next_step(name: str, label: str) -> None:
    """A page's one way on: a link that `app.css` dresses as a button."""
    with st.container(key=f"next-step-{name}", width="content"):
        st.page_link(page_named(name), label=label, icon=":material/east:", icon_position="right")
