"""Live writing, and the page that two write on."""

import re

import pytest
from playwright.sync_api import expect

from genlab.workspace.drafts import Drafts
from tests.browser.driving import click_word, editor, fill, go_to, predicted, press, saved, settle
from tests.helpers import STORY, wait_for

LAPTOP = {"width": 1366, "height": 768}
CUT_CARDS = """(cards) => cards.filter((card) => {
  const [own, box] = [card, card.parentElement].map((each) => each.getBoundingClientRect());
  const crosses = (edge) => own.top < edge - 1 && own.bottom > edge + 1;
  return crosses(box.top) || crosses(box.bottom);
}).length"""
# For each drawn word, how far it lies from the same word in the ruler, which wraps as the box does.
MISPLACED = """(words) => {
  const ruler = words.previousElementSibling.firstChild;
  let offset = ruler.data.indexOf(words.textContent);
  return [...words.childNodes].map((node) => {
    const range = new Range();
    range.setStart(ruler, offset);
    range.setEnd(ruler, (offset += node.textContent.length));
    if (!node.dataset?.token) return 0;
    const [own, true_] = [node, range].map((each) => each.getBoundingClientRect());
    return Math.abs(own.left - true_.left) + Math.abs(own.top - true_.top);
  });
}"""


def test_the_first_screen_writes_live_and_can_be_paused_slowed_and_skipped(page):
    page.set_viewport_size(LAPTOP)
    page.emulate_media(reduced_motion="no-preference")
    page.clock.install()
    page.goto("/")
    words, cards = page.locator(".word.unwritten"), page.locator(".card.unwritten")
    expect(page.locator(".word.newest")).to_be_visible()
    for part in (".prose", ".guesses", ".cards", "[data-testid=stFileUploaderDropzone]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    settle(page)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    page.get_by_role("button", name="Skip").click(force=True)
    press(page, "Replay")
    page.clock.run_for(500)
    press(page, "Pause")
    left = words.count()
    page.clock.run_for(5_000)
    assert 0 < left == words.count() == cards.count()
    drawn = page.locator(".card.newest .line-index").inner_text()
    expect(page.locator("tr.chosen .line-index")).to_have_text(drawn)

    press(page, "Slow")
    assert (page.locator("tr.chosen").count(), words.count()) == (0, left)
    page.clock.run_for(1_000)
    assert (page.locator("tr.chosen").count(), words.count()) == (1, left - 1)
    page.keyboard.press("Escape")
    assert words.count() == cards.count() == 0
    click_word(page, 0)
    first = page.locator(".card.picked .line-index").inner_text()
    expect(page.locator("tr.chosen .line-index")).to_have_text(first)


def test_with_reduced_motion_the_text_is_there_at_once(page):
    page.goto("/")
    expect(page.get_by_role("button", name="Replay")).to_be_visible()
    assert page.locator(".word").count() > 20
    assert not page.locator(".unwritten").count()


def test_writing_together(page):
    page.set_viewport_size(LAPTOP)
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    press(page, "New text")
    expect(editor(page)).to_have_value("")
    typed = "It was raining at Longbourn.\n\nJane"
    editor(page).fill(typed)
    page.keyboard.press("Control+Enter")
    expect(predicted(page).nth(49)).to_be_attached()
    expect(page.locator(".word.unknown")).to_have_text("raining")
    expect(page.locator(".card.unknown")).to_contain_text("<UNK>")
    first = editor(page).input_value()
    assert first.startswith(typed)
    assert page.locator(".words").text_content() == first

    press(page, "Offer three")
    offer = page.locator(".offer").nth(1).text_content()
    page.locator(".offer").nth(1).click()
    expect(editor(page)).not_to_have_value(first)
    second = editor(page).input_value()
    assert second.removeprefix(first).strip() == offer
    assert not page.locator(".card").evaluate_all(CUT_CARDS)

    editor(page).focus()
    page.keyboard.press("Control+Home")
    page.keyboard.type("Oh! ")
    expect(predicted(page)).to_have_count(0)
    assert "".join(page.locator(".word.typed").all_inner_texts()) == "".join(f"Oh!{typed}".split())
    page.reload()
    expect(editor(page)).to_have_value(f"Oh! {second}")
    assert saved(page, "Save as a file").decode() == f"Oh! {second}"
    editor(page).press("Control+z")
    expect(editor(page)).to_have_value(second)


def test_impatient_typing_loses_nothing(page):
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    editor(page).fill("My precious 🙂 line.")
    page.keyboard.press("Control+a")
    page.keyboard.type("x")
    page.keyboard.press("Control+z")
    expect(editor(page)).to_have_value("My precious 🙂 line.")

    page.keyboard.press("Control+Home")
    page.keyboard.type("WRONG ")
    page.keyboard.press("Control+z")
    expect(editor(page)).to_have_value("My precious 🙂 line.")
    page.keyboard.type("Oh! ")
    page.reload()
    expect(editor(page)).to_have_value("Oh! My precious 🙂 line.")


@pytest.mark.parametrize("gap", [" ", "\n\n  "])
def test_only_the_words_in_view_are_drawn_each_under_its_own_letters(page, gap):
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    paragraphs = enumerate(STORY.split("\n\n") * 2)
    text = gap.join(f"{number} 🙂 {' '.join(each.split())}" for number, each in paragraphs)[:20_000]
    editor(page).fill(text)
    expect(predicted(page)).to_have_count(0)
    for top in (0, 1_234, 10**6):
        page.locator(".sheet").evaluate("(sheet, top) => sheet.scrollTo(0, top)", top)
        settle(page)
        sheet, words = (page.locator(each).bounding_box() for each in (".sheet", ".words"))
        assert words["y"] < sheet["y"] + 20
        assert words["y"] + words["height"] > sheet["y"] + sheet["height"] - 50
        distances = page.locator(".words").evaluate(MISPLACED)
        assert 50 < len(distances) < 1_500
        assert max(distances) < 2
    page.keyboard.type("\nand\nthen\nthe\nend")
    expect(page.locator(".words .word").last).to_have_text("end")
    expect(page.locator(".words .word").last).to_be_in_viewport()
    assert editor(page).evaluate("(box) => box.scrollTop") == 0


def test_a_paste_over_the_limit_is_refused_and_the_text_stays(page):
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    editor(page).fill("Kept")
    page.keyboard.insert_text("a " * 25_000)
    expect(page.get_by_role("alert")).to_contain_text("at most 50,000")
    expect(editor(page)).to_have_value("Kept")


def test_with_no_storage_and_no_room_the_text_is_still_saved_as_a_file(page, space):
    forbid = "Object.defineProperty(window, 'sessionStorage', { get() { throw new Error('No'); } })"
    page.add_init_script(forbid)
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    with (filler := space.folder / "filler").open("wb") as file:
        file.truncate(int(space.caps.max_disk_mb * 1e6))
    editor(page).fill("Words that found no room.")
    expect(page.get_by_text("for each visitor")).to_be_visible()
    go_to(page, "Inside")
    go_to(page, "Generate")
    assert saved(page, "Save as a file") == b"Words that found no room."
    filler.unlink()
    wait_for(lambda: list(Drafts(space).texts().values()) == ["Words that found no room."])


def test_copied_is_said_only_if_a_selection_was_copied(page):
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    page.evaluate("""() => document.execCommand = () => {
      const box = document.activeElement.shadowRoot.activeElement;
      window.selected = box.value.slice(box.selectionStart, box.selectionEnd);
      return false;
    }""")
    page.get_by_role("button", name="Copy", exact=True).click()
    assert page.locator(".editor .copy").text_content() == "Could not copy"
    assert page.evaluate("selected") == editor(page).input_value()


def test_the_chosen_model_shows_on_every_page(page):
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    go_to(page, "Inside")
    expect(page.get_by_role("combobox", name="Vocabulary")).to_have_value("6,119 words")


def test_inspecting_and_picking_among_a_thousand_tokens_by_keyboard(page):
    page.emulate_media(color_scheme="dark")
    page.goto("/generate")
    page.get_by_text("Settings for what comes next").click()
    page.get_by_text("Whole sentences").click()
    fill(page, "Length in tokens", "1000")
    press(page, "Undo")
    press(page, "Write$")
    cards = predicted(page)
    expect(cards).to_have_count(1000)
    settle(page)
    height = page.locator(".sheet").bounding_box()["height"]

    before = cards.locator(".line-index").all_text_contents()
    cards.first.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("tr.chosen .line-index")).to_have_text(before[11])
    expect(cards.nth(11)).to_be_focused()
    assert page.locator(".sheet").bounding_box()["height"] == height
    expect(page.get_by_role("button", name="<UNK>")).to_be_disabled()
    other = page.locator("tr:not(.chosen) button[data-candidate]:enabled").first
    index = other.get_attribute("data-candidate")
    other.press("Enter")
    expect(cards.nth(11).locator(".line-index")).to_have_text(index)
    expect(cards).to_have_count(1000)
    assert cards.locator(".line-index").all_text_contents()[:11] == before[:11]


def test_copied_indexes_paste_into_the_decoder(page):
    page.goto("/generate")
    expect(predicted(page).first).to_be_attached()
    page.get_by_role("button", name="Copy indexes").last.click()
    page.get_by_role("tab", name="Encode and decode").click()
    page.get_by_label("Indexes to decode").click()
    for keys in ("Control+a", "Control+v", "Enter"):
        page.keyboard.press(keys)
    words = map(re.escape, editor(page).input_value().split())
    expect(page.locator(".prose").last).to_have_text(re.compile(r"\s+".join(words)))
