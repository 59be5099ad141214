"""Training a run further, and going back to the model from before that."""

from dataclasses import replace
from functools import partial

import streamlit as st

from genlab.hosting.choices import Choice
from genlab.hosting.saved_runs import SavedRun
from genlab.hosting.selection import await_run
from genlab.runs.records import usual_rate
from genlab.ui.actions import action_button, show_failure, tell
from genlab.ui.binding import number, saved
from genlab.ui.visitor import workspace
from genlab.ui.widgets.budget_inputs import BudgetInputs, on_present_device
from genlab.ui.widgets.missing_text import ask_for_text, find_text
from genlab.wording import count, escape_markdown

USUAL_SECONDS = 30


def continue_run(shown: SavedRun) -> None:
    if not find_text(shown):
        ask_for_text(shown, "to train it further")
        return
    inputs, name = BudgetInputs("continue", USUAL_SECONDS), f"continue {shown.id}"
    rate: Choice[float | None] = Choice(f"continue.learning_rate.{shown.id}", float, None)

    def resume() -> None:
        space = workspace()
        budget = replace(on_present_device(inputs.budget()), learning_rate=saved(rate))
        await_run(space, space.resume(shown.id, budget))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        inputs.show("More seconds, at most")
        usual = f"{usual_rate(shown.run.info(), shown.run.checkpoint()):g}"
        number("Learning rate", rate, 0.0, step=0.005, format="%g", placeholder=usual, width=170)
        action_button("Continue training", name, resume)
    show_failure(name)


def offer_way_back(shown: SavedRun) -> None:
    previous, latest = shown.run.previous_checkpoint(), shown.run.checkpoint()
    if not previous or not latest:
        return
    if warning := shown.run.continuation_warning():
        st.warning(escape_markdown(warning), icon=":material/warning:")
    direction = "back" if previous.steps < latest.steps else "forward again"
    action_button(
        f"Go {direction} to the model of {count(previous.steps, 'step')}",
        f"revert {shown.id} {latest.steps}",
        partial(_revert, shown, latest.steps, previous.steps),
        icon=":material/undo:" if direction == "back" else ":material/redo:",
        help=f"The present model, of {count(latest.steps, 'step')}, is kept, so you can undo this.",
    )


def _revert(shown: SavedRun, steps_now: int, steps_after: int) -> None:
    workspace().revert(shown.id, steps_now)
    tell(f"{shown.name} is now the model of {count(steps_after, 'step')}.")
