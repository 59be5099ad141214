"""Who is looking at the page, and so which workspace it shows."""

import secrets
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from genlab import folders
from genlab.errors import GenlabError
from genlab.hosting.caps import Caps, is_loopback, is_shared
from genlab.hosting.queue import JobQueue
from genlab.hosting.workspace import Workspace, expire_idle

COOKIE = "genlab_visitor"
SET_COOKIE = """
export default function ({ data }) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${data}; Path=/; Max-Age=2592000; SameSite=Lax${secure}`;
}
"""


def workspace() -> Workspace:
    if not is_shared(st.get_option("server.address")):
        # Another name for this machine means a proxy, or a web page that is after the owner's runs.
        host = st.context.headers.get("Host", "localhost")
        if not is_loopback(urlsplit(f"//{host}").hostname):
            raise GenlabError("This genlab is private. To let others in, start it with --shared.")
        return Workspace(folders.home(), _line(folders.home(), shared=False))
    if "visitor" not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        known = isinstance(sent, str) and len(sent) == 32 and sent.isascii() and sent.isalnum()
        st.session_state.visitor = sent if known else secrets.token_hex(16)
    line, caps = _line(folders.home(), shared=True), Caps.from_environment()
    _tidy_up(folders.home(), caps)
    return Workspace.for_visitor(st.session_state.visitor, line, caps)


def remember_visitor() -> None:
    """Give the browser its token, so that a reload comes back to the same workspace."""
    if caps := workspace().caps:
        set_cookie = st.components.v2.component("genlab_cookie", js=SET_COOKIE)
        with st.sidebar:
            st.caption(
                "Your texts and runs are private to this browser. They are removed after "
                f"{caps.idle_hours:g} hours without a visit: download what you want to keep."
            )
            set_cookie(data=f"{COOKIE}={st.session_state.visitor}", key="cookie")


@st.cache_resource(max_entries=4, show_spinner=False)
def _line(home: Path, shared: bool) -> JobQueue:
    return JobQueue(home, polite=shared)


@st.cache_resource(ttl=60, max_entries=4, show_spinner=False)
def _tidy_up(home: Path, caps: Caps) -> None:
    """Cached, so that it happens at most once a minute."""
    expire_idle(_line(home, shared=True), caps)
