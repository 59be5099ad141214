import shutil
from pathlib import Path

import pytest

from genlab import GenlabError
from genlab.novel.draft import Draft, Passage
from genlab.workspace.drafts import Drafts, Edit, Typing
from genlab.workspace.queue import JobQueue
from genlab.workspace.workspace import Workspace

FIXTURE = Path(__file__).parents[1] / "fixtures/format-3/workspace/.inputs/drafts"


@pytest.fixture
def drafts(home):
    return Drafts(Workspace(home, JobQueue(home)))


def begin(drafts, text=""):
    return drafts.begin(Draft().typed_in(0, 0, text))


def send(drafts, draft_id, base, *edits, editor="one"):
    """Each edit is a start, a stop, the typed text and a burst."""
    numbered = [Edit(number, *edit) for number, edit in enumerate(edits, 1)]
    drafts.take(Typing(editor=editor, draft_id=draft_id, base=base, edits=numbered))
    return drafts.history(draft_id).draft.text


def texts_by_undoing(drafts, draft_id):
    return [version.text for version in reversed(drafts.history(draft_id).versions)]


def test_a_burst_of_typing_is_one_step_and_each_edit_counts_once(drafts):
    draft_id, edits = begin(drafts), [(0, 0, "It", 1), (2, 2, " was", 1), (0, 6, "No", 2)]
    for sent in (1, 3, 3, 2):
        send(drafts, draft_id, "", *edits[:sent])
    assert texts_by_undoing(drafts, draft_id) == ["No", "It was", ""]


@pytest.mark.parametrize(
    ("meanwhile", "place", "merged"),
    [
        ("One two, said she", 7, "One two!, said she"),  # the model wrote on
        ("One", 7, "One!"),  # Undo
        ("Oh. One two", 3, "Oh. One! two"),  # another tab
        ("One three", 5, "One t!hree"),
    ],
)
def test_an_edit_finds_its_place_in_a_text_that_has_changed(drafts, meanwhile, place, merged):
    assert send(drafts, begin(drafts, meanwhile), "One two", (place, place, "!", 1)) == merged


def test_what_was_undone_can_be_redone_and_outlives_a_new_turn(drafts):
    draft_id = begin(drafts, "One")
    send(drafts, draft_id, "One", (3, 3, " two", 1))
    for action, text in ((drafts.undo, "One"), (drafts.redo, "One two"), (drafts.undo, "One")):
        action(draft_id)
        assert drafts.history(draft_id).draft.text == text
    send(drafts, draft_id, "One", (3, 3, " more", 1), editor="other")
    assert texts_by_undoing(drafts, draft_id) == ["One more", "One", "One two", "One"]


def test_a_paste_over_the_limit_loses_nothing_typed_before_it(drafts):
    draft_id = begin(drafts)
    with pytest.raises(GenlabError, match="at most 50,000"):
        send(drafts, draft_id, "", (0, 0, "Kept", 1), (4, 4, "a" * 50_000, 2))
    assert drafts.history(draft_id).draft.text == "Kept"


def test_a_cleared_text_is_still_listed_and_a_damaged_one_stops_nothing(drafts):
    cleared, damaged = begin(drafts, "Kept"), begin(drafts, "Lost")
    send(drafts, cleared, "Kept", (0, 4, "", 1))
    (drafts.folder / f"{damaged}.json").write_bytes(b"{\xff")
    assert drafts.texts() == {cleared: "Kept"}
    assert send(drafts, damaged, "", (0, 0, "Anew", 1)) == "Anew"


def test_a_draft_of_format_3_opens_with_its_authors_and_versions(drafts):
    shutil.copytree(FIXTURE, drafts.folder)
    [draft_id] = drafts.texts()
    history = drafts.history(draft_id)
    assert history.draft.passages[0] == Passage("It was raining")
    assert history.draft.passages[1].settings.temperature == 0.8
    assert [version.text for version in history.versions[:2]] == ["", "It was raining"]
    assert len(history.undone[0].offers) == 3
