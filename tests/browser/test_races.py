"""Double clicks, quick clicks, second tabs and reloads."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from genlab.common.folders import DATA
from genlab.runs.run import Run, find_runs
from genlab.training.config import Budget
from genlab.vocab import VocabOptions
from genlab.workspace.drafts import Drafts
from genlab.workspace.settings import CLEAN, vocab_options
from tests.browser.driving import (
    SlowLine,
    click_word,
    editor,
    fill,
    go_to,
    predicted,
    press,
    settle,
    type_afresh,
    upload,
)
from tests.helpers import STORY, wait_for

# Two separate clicks, which the browser does not know for a double click.
CLICK_TWICE = "(button, gap) => { button.click(); setTimeout(() => button.click(), gap); }"


def add_models(space, trained, names):
    for name in names:
        Run(shutil.copytree(trained.folder, space.folder / name)).rename(f"Model {name}")


def names(space):
    return "".join(run.info().name[-1] for run in find_runs(space.folder))


def box(page, label):
    return page.get_by_role("combobox", name=label, exact=True)


def pick(page, label, option):
    box(page, label).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(box(page, label)).to_have_value(option)
    settle(page)


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"(^| ){name}")).last


def open_page(page, path):
    page.goto(path)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    settle(page)
    return page


def with_story(page, path="/"):
    press(open_page(page, "/"), "Use the bundled story")
    expect(page.get_by_text("A preview")).to_be_visible()
    return open_page(page, path)


def ask_to_delete(page, name):
    pick(page, "Run", name)
    button(page, "Delete( expand_more)?$").click()
    expect(page.get_by_text(f"Delete “{name}”?")).to_be_visible()


def test_deleting_takes_only_the_named_model_and_can_be_undone(page, space, trained):
    add_models(space, trained, "ABCDEF")
    ask_to_delete(open_page(page, "/models"), "Model C")
    button(page, "Delete it").evaluate(CLICK_TWICE, 20)
    expect(page.get_by_text("Deleted: Model C")).to_be_visible()
    settle(page)
    assert names(space) == "ABDEF"

    other = open_page(page.context.new_page(), "/models")
    for tab in (other, page):
        ask_to_delete(tab, "Model B")
    button(page, "Delete it").dblclick(delay=60)
    expect(page.get_by_text("Deleted: Model B")).to_be_visible()
    press(other, "Delete it")
    expect(other.get_by_text("has been deleted, so nothing was done")).to_be_visible()
    assert names(space) == "ADEF"

    # The second click of a double click finds the next Undo under the pointer.
    place = page.get_by_role("button", name="Undo").first
    place.click()
    expect(box(page, "Run")).to_have_value("Model B")
    place.dispatch_event("click", {"detail": 2})
    go_to(page, "Generate")
    expect(box(page, "Model")).to_have_value("Model B")
    assert names(space) == "ABDEF"


@pytest.mark.parametrize(
    ("path", "label", "runs"),
    [
        ("/", "Train on", 1),
        ("/train", "Train$", 1),
        ("/compare", "Train them all", 4),  # in the story, 2,000 words are all of them
        ("/translate", "Train$", 1),
        ("/music", "Train$", 1),
    ],
)
def test_two_clicks_start_the_work_once(page, space, path, label, runs):
    with_story(page, path)
    if path in ("/translate", "/music"):
        page.get_by_role("tab", name="Train your own").click()
    if path == "/compare":
        button(page, "New experiment").click()
    button(page, label).evaluate(CLICK_TWICE, 60)
    expect(button(page, "(Stop|Cancel)")).to_be_visible()
    settle(page)
    assert len(find_runs(space.folder)) == runs
    expect(page.get_by_text("already have a job")).to_have_count(0)


def test_a_text_stays_as_it_is_while_its_model_trains(page, space, trained):
    add_models(space, trained, "A")
    [model] = [saved for saved in space.runs() if not saved.is_demo]
    expect(predicted(open_page(page, "/generate")).nth(49)).to_be_attached()
    before, weights = editor(page).input_value(), model.run.checkpoint()
    space.resume(model.id, Budget(seconds=100, device="cpu", end_early=False))
    click_word(page, 2)  # the server now starts a worker
    wait_for(lambda: model.run.checkpoint() != weights)
    click_word(page, 5)
    expect(page.get_by_text("still being trained")).to_be_visible()
    expect(predicted(page)).to_have_count(0)  # these weights have predicted nothing
    expect(editor(page)).to_have_value(before)


def test_no_key_is_lost_while_the_server_answers(page, space):
    sentence = "It was raining, and Jane stayed at home all day."
    expect(predicted(open_page(page, "/generate")).first).to_be_attached()
    editor(page).fill("")
    for word in sentence.split(" "):  # each pause lets the text go to the server
        page.keyboard.type(f"{word} ", delay=10)
        page.wait_for_timeout(260)
    page.keyboard.type("Then")
    press(page, "Write$")
    expect(editor(page)).to_have_value(re.compile(f"^{sentence} Then.{{40}}", re.DOTALL))
    settle(page)
    [draft_id] = Drafts(space).texts()
    assert Drafts(space).history(draft_id).draft.passages[0].text == f"{sentence} Then"


def test_a_key_in_a_stale_tab_erases_nothing_that_the_other_wrote(page, space):
    expect(predicted(open_page(page, "/generate")).first).to_be_attached()
    type_afresh(page, "It was raining.")
    stale = open_page(page.context.new_page(), "/generate")
    expect(editor(stale)).to_have_value("It was raining.")
    editor(page).fill("Oh! It was raining. Jane stayed at home.")
    wait_for(lambda: "Jane" in str(Drafts(space).texts()))
    editor(stale).press("Control+End")
    stale.keyboard.press("Backspace")
    stale.keyboard.type(" all day", delay=260)
    expect(stale.get_by_text("kept as a new text")).to_be_visible()
    both = ["It was raining all day", "Oh! It was raining. Jane stayed at home."]
    wait_for(lambda: sorted(Drafts(space).texts().values()) == both)


def test_typing_straight_after_new_text_goes_into_the_new_text(page, space):
    expect(predicted(open_page(page, "/generate")).first).to_be_attached()
    editor(page).fill("The old text.")
    press(page, "New text")
    page.keyboard.type("The new one.")
    wait_for(lambda: sorted(Drafts(space).texts().values()) == ["The new one.", "The old text."])
    expect(editor(open_page(page, "/generate"))).to_have_value("The new one.")


def test_typing_while_the_model_writes_loses_neither_text(page, space):
    line = SlowLine(page)
    expect(predicted(open_page(page, "/generate")).first).to_be_attached()
    type_afresh(page, "Jane said")
    with line.holding_answers():
        page.keyboard.press("Control+Enter")
        line.wait_for(lambda: any(len(text) > 20 for text in Drafts(space).texts().values()))
        [written] = Drafts(space).texts().values()
        page.keyboard.type(" mine")
    expect(page.get_by_text("kept as a new text")).to_be_visible()
    line.wait_for(lambda: set(Drafts(space).texts().values()) == {written, "Jane said mine"})
    expect(editor(page)).to_have_value("Jane said mine")


def test_typing_straight_after_asking_to_write_cancels_nothing(page, space):
    """The model writes on from the text with or without the typing, whichever it gets first."""
    expect(predicted(open_page(page, "/generate")).first).to_be_attached()
    type_afresh(page, "Jane said")
    page.keyboard.press("Control+Enter")
    page.keyboard.insert_text(" Zanzibar")
    wait_for(lambda: any(len(text) > 30 for text in Drafts(space).texts().values()))
    wait_for(lambda: any("Zanzibar" in text for text in Drafts(space).texts().values()))
    expect(editor(page)).to_have_value(re.compile("^Jane said.* Zanzibar", re.DOTALL))


def test_leaving_at_once_makes_no_model(page, space):
    press(with_story(page), "Train on")
    press(page.get_by_test_id("stMain"), "(Cancel|Stop)")  # the header has Streamlit's own Stop
    expect(page.get_by_text("Train it some more")).to_be_visible()
    expect(page.get_by_test_id("stAlertContentSuccess")).to_have_count(0)
    go_to(page, "Generate")
    expect(box(page, "Model")).to_have_value(re.compile("^Demo: "))


def test_quick_clicks_and_a_second_tab_undo_nothing(page, space):
    with_story(page).get_by_text("What was read").click()
    for wanted in (False, True, False):
        page.get_by_text("Leave out boilerplate").click()
        wait_for(lambda wanted=wanted: space.choices.get(CLEAN) == wanted)

    other = open_page(page.context.new_page(), "/vocabulary")
    for tab in (other, open_page(page, "/vocabulary")):
        tab.get_by_text("More options").click()
    fill(other, "Exact size", "100")
    wait_for(lambda: vocab_options(space.choices).size == 100)
    page.get_by_text("Keep capitals").click()
    page.get_by_text("Keep paragraphs").click()
    both = VocabOptions(size=100, keep_case=True, keep_paragraphs=True)
    wait_for(lambda: vocab_options(space.choices) == both)
    expect(page.get_by_label("Exact size", exact=True)).to_have_value("100")

    fill(page, "Exact size", "")
    wait_for(lambda: vocab_options(space.choices).size is None)
    expect(page.get_by_text("Nothing is lost")).to_be_visible()
    for label in ("Keep capitals", "Keep paragraphs"):
        expect(page.get_by_label(label, exact=True)).to_be_checked()


def test_a_reload_and_a_page_change_forget_nothing(page, space):
    open_page(page, "/translate").get_by_role("tab", name="Train your own").click()
    for label in ("Swap", "Has a header"):
        page.get_by_text(label, exact=True).click()
    report = page.get_by_text(re.compile("The source is “.*There is no header"))
    expect(report).to_be_visible()
    open_page(page, "/translate").get_by_role("tab", name="Train your own").click()
    expect(report).to_be_visible()
    expect(box(page, "From")).to_have_value(re.compile("^2: "))

    go_to(page, "Music")
    pick(page, "Begin with the opening of", "lantern-waltz.mid")
    go_to(page, "Compare")
    pick(page, "Comparison", "Any saved runs…")
    go_to(page, "Generate")
    editor(page).fill("Jane said")
    go_to(page, "Music")
    expect(box(page, "Begin with the opening of")).to_have_value("lantern-waltz.mid")
    go_to(page, "Compare")
    expect(box(page, "Comparison")).to_have_value("Any saved runs…")
    expect(editor(open_page(page, "/generate"))).to_have_value("Jane said")


def test_tabs_opened_together_are_one_visitor(page):
    """Both connect before either has a cookie, so the server gives each a token of its own."""
    other = open_page(page.context.new_page(), "/")
    upload(other, "first.txt", STORY[:500].encode())
    expect(other.get_by_role("heading", name="first")).to_be_visible()
    cookies = page.context.cookies()
    other.close()
    page.context.clear_cookies(name="genlab_visitor")
    open_page(page, "/")
    page.context.add_cookies(cookies)  # the other tab's write comes last
    expect(page.get_by_role("heading", name="first")).to_be_visible()
    press(page, "Use another book")
    upload(page, "second.txt", STORY[:900].encode())
    expect(page.get_by_role("heading", name="second")).to_be_visible()
    expect(open_page(page, "/").get_by_role("heading", name="second")).to_be_visible()


def test_a_refused_file_leaves_the_box_and_blocks_nothing(page):
    upload(open_page(page, "/"), "nothing.txt", b"")
    expect(page.get_by_role("alert")).to_contain_text("nothing.txt")
    settle(page)
    expect(page.get_by_test_id("stFileUploader")).not_to_contain_text("nothing.txt")
    upload(page, "story.txt", (DATA / "story.txt").read_bytes())
    expect(page.get_by_text("A preview")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
