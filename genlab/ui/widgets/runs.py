"""Choosing a run, starting one, and giving one its text back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from genlab import limits
from genlab.errors import GenlabError
from genlab.kinds import attach_files
from genlab.runs.records import Kind
from genlab.runs.run import Run
from genlab.training.config import DEVICES, Budget
from genlab.training.device import choose_device
from genlab.ui.loading import is_demo, runs_of
from genlab.ui.visitor import workspace
from genlab.ui.widgets.messages import literal, reporting
from genlab.ui.widgets.uploads import take_files

DEVICE_NAMES = {"auto": "Auto", "cpu": "CPU", "cuda": "CUDA", "mps": "Apple MPS"}


def labels(runs: Sequence[Run]) -> dict[str, str]:
    """A distinct name for each run, by its folder."""
    names, seen = {}, Counter[str]()
    for run in reversed(runs):
        try:
            name = "Demo: " * is_demo(run) + run.info().name
        except GenlabError:
            name = f"Damaged: {run.folder.name}"
        seen[name] += 1
        names[str(run.folder)] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return dict(reversed(names.items()))


def choose_run(label: str, runs: Sequence[Run], key: str) -> Run:
    """The first of `runs` until the person picks another. Only these runs can ever come back."""
    names = labels(runs)
    if st.session_state.get(key) not in names:
        st.session_state[key] = next(iter(names))
    box = f"{key}_box"
    st.session_state[box] = names[st.session_state[key]]
    folders = {name: folder for folder, name in names.items()}

    def remember() -> None:
        st.session_state[key] = folders.get(st.session_state[box])

    st.selectbox(label, list(folders), key=box, on_change=remember)
    return next(run for run in runs if str(run.folder) == st.session_state[key])


def choose_model(kind: Kind) -> Run | None:
    runs = runs_of(kind, trained=True)
    if not runs:
        st.info("There is no trained model yet. Train one first.")
        return None
    # When a new model is ready, it takes over from whichever was chosen before.
    if st.session_state.setdefault(f"{kind}_newest", runs[0].folder) != runs[0].folder:
        st.session_state[f"{kind}_newest"] = runs[0].folder
        if not st.session_state.pop(f"{kind}_asked_for", False):
            st.session_state.pop(f"{kind}_run", None)
    st.session_state.pop(f"{kind}_asked_for", None)
    run = choose_run("Model", runs, f"{kind}_run")
    if credit := run.info().source.credit:
        st.caption(literal(credit))
    return run


def longest_seconds(wanted: float = limits.TRAINING_SECONDS) -> int:
    caps = workspace().caps
    return max(int(min(wanted, caps.max_seconds) if caps else wanted), 1)


def budget_inputs(key: str, seconds: float, label: str = "Seconds, at most") -> Budget:
    """The device is still as the person chose it, so it may be "auto" or absent."""
    kept: dict[str, Any] = {"persist_state": "session", "width": 170}
    chosen = st.number_input(
        label, 1, longest_seconds(), longest_seconds(seconds), 5, key=f"{key}_seconds", **kept
    )
    device = st.selectbox(
        "Device", DEVICES, format_func=DEVICE_NAMES.__getitem__, key=f"{key}_device", **kept
    )
    return Budget(seconds=chosen, device=device)


def on_present_device(budget: Budget) -> Budget:
    return replace(budget, device=choose_device(budget.device))


def ask_for_text(run: Run, purpose: str) -> None:
    """For a run that was imported without its text."""
    if is_demo(run):
        st.info(f"A demo holds no text. Train a model of your own {purpose}.")
        return
    source = literal(run.info().source.name)
    st.info(f"This run came without its text. Upload {source} again {purpose}.")
    with reporting():
        if files := take_files("The text that it learned from", f"text_for_{run.folder.name}"):
            attach_files(run, files)
            st.rerun()
