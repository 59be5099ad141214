import shutil
from pathlib import Path

import pytest

from genlab.novel.draft import Draft, Passage
from genlab.workspace.drafts import Drafts
from genlab.workspace.queue import JobQueue
from genlab.workspace.workspace import Workspace

FIXTURE = Path(__file__).parents[1] / "fixtures/format-3/workspace/.inputs/drafts"


@pytest.fixture
def drafts(home):
    return Drafts(Workspace(home, JobQueue(home)))


def type_in(drafts, text, burst=""):
    before = drafts.history(drafts.open_id()).draft
    return drafts.revise(drafts.open_id(), before, before.edited(text), burst)


def texts_by_undoing(drafts, draft_id):
    return [version.text for version in reversed(drafts.history(draft_id).versions)]


def test_a_burst_of_typing_is_one_step_unless_it_deletes_much(drafts):
    sentence = "It was a dark and stormy night."
    for text, burst in (("It", "a"), (sentence, "a"), ("", "a"), ("No", "b")):
        draft_id = type_in(drafts, text, burst)
    assert texts_by_undoing(drafts, draft_id) == ["No", "", sentence, ""]


def test_what_was_undone_can_be_redone_and_outlives_a_new_turn(drafts):
    type_in(drafts, "One")
    draft_id = type_in(drafts, "One two")
    for action, text in ((drafts.undo, "One"), (drafts.redo, "One two"), (drafts.undo, "One")):
        action(draft_id)
        assert drafts.history(draft_id).draft.text == text
    type_in(drafts, "One more")
    assert sorted(drafts.texts().values()) == ["One more", "One two"]


def test_typing_in_a_stale_tab_overwrites_nothing(drafts):
    draft_id = type_in(drafts, "One")
    stale = drafts.history(draft_id).draft
    type_in(drafts, "One, in the first tab")
    drafts.revise(draft_id, stale, stale.edited("One, in the second"))
    assert sorted(drafts.texts().values()) == ["One, in the first tab", "One, in the second"]


def test_a_cleared_text_is_still_listed_and_a_damaged_one_stops_nothing(drafts):
    type_in(drafts, "Kept")
    cleared = type_in(drafts, "")
    damaged = drafts.begin(Draft().edited("Lost"))
    (drafts.folder / f"{damaged}.json").write_bytes(b"{\xff")
    assert drafts.texts() == {cleared: "Kept"}
    assert drafts.history(type_in(drafts, "Anew")).draft.text == "Anew"


def test_a_draft_of_format_3_opens_with_its_authors_and_versions(drafts):
    shutil.copytree(FIXTURE, drafts.folder)
    [draft_id] = drafts.texts()
    history = drafts.history(draft_id)
    assert history.draft.passages[0] == Passage("It was raining")
    assert history.draft.passages[1].settings.temperature == 0.8
    assert [version.text for version in history.versions[:2]] == ["", "It was raining"]
    assert len(history.undone[0].offers) == 3
