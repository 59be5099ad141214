import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from genlab import GenlabError
from genlab.workspace.drafts import Burst, Drafts, Typing, new_id
from genlab.workspace.host import Caps
from genlab.workspace.queue import JobQueue
from genlab.workspace.workspace import Workspace
from genlab.writing.draft import Draft, Passage

FIXTURE = Path(__file__).parents[1] / "fixtures/format-3/workspace/.inputs/drafts"


@pytest.fixture
def drafts(home):
    return Drafts(Workspace(home, JobQueue(home)))


def begin(drafts, text):
    return drafts.revise(new_id(), ("", 0), Draft().retyped(text))


def write_on(drafts, draft_id, words):
    history = drafts.history(draft_id)
    text = history.draft.text + words
    return drafts.revise(draft_id, history.version_id, history.draft.retyped(text))


def typing_in(drafts, draft_id, *texts):
    """A burst for each text, typed from the draft's present version."""
    bursts = [Burst(new_id(), 1, text, 0) for text in texts]
    return Typing(draft_id, drafts.history(draft_id).version_id, bursts)


def with_a_key_more(typing):
    *earlier, last = typing.bursts
    longer = replace(last, keys=last.keys + 1, text=f"{last.text}!")
    return replace(typing, bursts=[*earlier, longer])


def texts_by_undoing(drafts, draft_id):
    return [version.text for version in reversed(drafts.history(draft_id).versions)]


def test_a_burst_is_one_step_however_often_it_is_sent(drafts):
    typing = typing_in(drafts, new_id(), "It was", "No")
    longer = with_a_key_more(typing)
    for sent in (replace(typing, bursts=typing.bursts[:1]), typing, typing, longer):
        assert drafts.take(sent) == typing.draft_id
    assert texts_by_undoing(drafts, typing.draft_id) == ["No!", "It was", ""]
    write_on(drafts, typing.draft_id, " he said")
    drafts.take(longer)  # after a reload, the tab cannot know that this was saved
    assert drafts.texts() == {typing.draft_id: "No! he said"}


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda drafts, draft_id: write_on(drafts, draft_id, " three"),
        lambda drafts, draft_id: drafts.take(typing_in(drafts, draft_id, "Oh. One two")),
        lambda drafts, draft_id: drafts.undo(draft_id),
        lambda drafts, draft_id: drafts.delete(draft_id),
        lambda drafts, draft_id: drafts.path(draft_id).write_bytes(b"{\xff"),
    ],
)
def test_stale_typing_becomes_one_new_text_and_changes_no_other(drafts, meanwhile):
    draft_id = write_on(drafts, begin(drafts, "One"), " two")
    stale = typing_in(drafts, draft_id, "One tw")
    meanwhile(drafts, draft_id)
    others = drafts.texts()
    [kept] = {drafts.take(sent) for sent in (stale, stale, with_a_key_more(stale))}
    assert kept != draft_id
    assert drafts.texts() == others | {kept: "One tw!"}


def test_a_tab_that_saw_half_of_a_burst_is_stale(drafts):
    first = typing_in(drafts, new_id(), "One")
    stale = typing_in(drafts, drafts.take(first), "On")
    drafts.take(with_a_key_more(first))
    drafts.take(stale)
    assert sorted(drafts.texts().values()) == ["On", "One!"]


def test_the_models_passage_replaces_nothing_that_was_typed_while_it_wrote(drafts):
    draft_id = begin(drafts, "One")
    base = drafts.history(draft_id).version_id
    drafts.take(typing_in(drafts, draft_id, "One, mine"))
    kept = drafts.revise(draft_id, base, Draft().retyped("One, the model's"))
    assert drafts.texts() == {draft_id: "One, mine", kept: "One, the model's"}


def test_all_that_was_undone_outlives_a_new_turn(drafts):
    draft_id = write_on(drafts, begin(drafts, "One"), " and the model's long passage")
    drafts.take(typing_in(drafts, draft_id, "One, mine"))
    before = texts_by_undoing(drafts, draft_id)
    for action in (drafts.undo, drafts.redo, drafts.undo, drafts.undo):
        action(draft_id)
    write_on(drafts, draft_id, " more")
    assert texts_by_undoing(drafts, draft_id) == ["One more", "One", *before]


def test_a_cleared_text_and_a_damaged_one_are_still_listed(drafts):
    cleared, damaged = begin(drafts, "Kept"), begin(drafts, "Lost")
    drafts.take(typing_in(drafts, cleared, ""))
    drafts.path(damaged).write_text('{"versions": []}')
    assert drafts.texts() == {cleared: "Kept", damaged: None}
    with pytest.raises(GenlabError, match="damaged"):
        drafts.undo(damaged)


def test_a_deleted_text_gives_way_to_new_work_on_a_full_host(home):
    drafts = Drafts(Workspace.for_visitor("a", JobQueue(home), Caps(max_disk_mb=0.05)))
    first = begin(drafts, "a" * 30_000)
    with pytest.raises(GenlabError, match="for each visitor"):
        begin(drafts, "b" * 30_000)
    drafts.delete(first)
    begin(drafts, "b" * 30_000)
    assert (list(drafts.texts().values()), drafts.space.trash.texts()) == (["b" * 30_000], [])


def test_a_draft_of_format_3_opens_with_its_authors_and_versions(drafts):
    shutil.copytree(FIXTURE, drafts.folder)
    [draft_id] = drafts.texts()
    history = drafts.history(draft_id)
    assert history.draft.passages[0] == Passage("It was raining")
    assert history.draft.passages[1].settings.temperature == 0.8
    assert [version.text for version in history.versions[:2]] == ["", "It was raining"]
    assert len(history.undone[0].offers) == 3
    assert drafts.take(typing_in(drafts, draft_id, "It was dry")) == draft_id
    assert drafts.history(draft_id).versions[:4] == [*history.versions, *history.undone]
