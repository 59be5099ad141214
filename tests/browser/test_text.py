"""The Text page on a small screen."""

from playwright.sync_api import expect

from tests.browser.driving import settle, upload


def test_a_refusal_comes_into_view_each_time(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("/")
    for name in ("empty.txt", "blank.txt"):
        settle(page)
        page.get_by_role("heading", name="genlab").scroll_into_view_if_needed()
        upload(page, name, b"")
        expect(page.get_by_text(f"{name} is empty")).to_be_in_viewport(ratio=1)
