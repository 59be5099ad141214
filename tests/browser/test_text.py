"""The Text page on small screens."""

from playwright.sync_api import expect

from tests.browser.driving import go_to, press, settle, upload
from tests.helpers import STORY


def test_a_refusal_comes_into_view_each_time(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("/")
    for name in ("empty.txt", "blank.txt"):
        settle(page)
        page.get_by_role("heading", name="genlab").scroll_into_view_if_needed()
        upload(page, name, b"")
        expect(page.get_by_text(f"{name} is empty")).to_be_in_viewport(ratio=1)


def test_the_books_writing_and_its_next_steps_fit_a_laptop(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("/")
    upload(page, "tale.txt", STORY.encode())
    expect(page.get_by_text("A preview")).to_be_visible()
    expect(page.locator(".word.unk")).to_have_count(0)
    page.get_by_role("slider").press("Home")
    expect(page.get_by_role("button", name="with 30 words")).to_be_in_viewport(ratio=1)
    expect(page.locator(".card.unk").first).to_contain_text("29")
    expect(page.get_by_text("What was read")).to_be_in_viewport(ratio=1)

    press(page, "Use another book")
    upload(page, "empty.txt", b"")
    expect(page.get_by_text("empty.txt is empty")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("heading", name="tale")).to_be_visible()


def test_on_a_phone_choosing_a_page_closes_the_sidebar_and_a_models_name_is_whole(page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto("/")
    expect(page.get_by_role("button", name="Replay")).to_be_visible()
    page.get_by_test_id("stExpandSidebarButton").click()
    go_to(page, "Generate")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    picker = page.get_by_role("combobox", name="Model")
    assert picker.input_value().endswith("head start")
    assert picker.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_a_tick_and_a_typed_phrase_leave_words_out_until_another_book_comes(page):
    lines = [f"Nell: ferry {n} is in Sent by Quillon\nTom: Missed voice call\n" for n in range(9)]
    page.goto("/")
    upload(page, "chat.txt", "".join(lines).encode())
    phrases = page.get_by_role("textbox", name="Phrases to leave out")
    page.get_by_text("Missed voice call (9)", exact=True).click()
    expect(page.get_by_text("Dropped “Missed voice call” 9 times")).to_be_visible()
    expect(phrases).to_have_value("Missed voice call")

    phrases.fill("Sent by Quillon")
    phrases.blur()
    expect(page.get_by_text("Dropped “Sent by Quillon” 9 times")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Missed voice call")).not_to_be_checked()
    page.reload()
    expect(phrases).to_have_value("Sent by Quillon")

    press(page, "Use another book")
    upload(page, "other.txt", "".join(lines[:5]).encode())
    expect(page.get_by_text("Missed voice call (5)", exact=True)).to_be_visible()
    expect(phrases).to_have_value("")
