"""Follows the tables of docs/lesson.md, sentence by sentence."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from genlab.common.folders import ROOT
from tests.browser.driving import click_word, editor, fill, go_to, predicted, settle, upload
from tests.helpers import STORY
from tests.server import serving

SCRIPTS = (ROOT / "docs" / "lesson.md").read_text("utf-8").split("\n## ")[1:4]


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    with serving(home, "--shared", GENLAB_MAX_SECONDS="15") as (url, _):
        yield url


def drag(page, label, goal):
    slider = page.get_by_role("slider", name=label)
    slider.focus()
    page.keyboard.press("Home")
    for _ in range(50):
        if slider.get_attribute("aria-valuetext") == goal:
            return
        page.keyboard.press("ArrowRight")
    pytest.fail(f"{label} has no stop at {goal}")


def type_in(page, text, label):
    if label == "The text":  # where Enter would begin a paragraph
        editor(page).press_sequentially(text)
        expect(editor(page)).to_have_value(text)
    else:
        fill(page, label, text)


def main(page):
    return page.get_by_test_id("stMain")


def wait_for_the_sweep(page):
    expect(page.get_by_role("button", name="Stop the sweep")).to_be_visible()
    expect(page.get_by_role("button", name="Stop the sweep")).to_have_count(0)


ACTIONS = {
    r"Open \*\*(.+?)\*\*\.": go_to,
    r"Type `(.+?)` in \*\*(.+?)\*\*\.": type_in,
    r"Drag \*\*(.+?)\*\* to `(.+?)`\.": drag,
    r"Press \*\*(.+?)\*\*\.": lambda page, name: page.get_by_role(
        "button", name=re.compile(f"(^| ){name}$")
    ).click(),
    r"Choose \*\*(.+?)\*\*\.": lambda page, name: (
        main(page).get_by_text(name, exact=True).first.click()
    ),
    r"Wait for \*\*(.+?)\*\*\.": lambda page, text: expect(page.get_by_text(text)).to_be_visible(),
    r"Wait until the sweep ends\.": wait_for_the_sweep,
    r"Upload the book on the first screen\.": lambda page: upload(page, "tale.txt", STORY.encode()),
    r"Scroll down\.": lambda page: page.mouse.wheel(0, 500),
    r"Click a word of the writing\.": lambda page: click_word(page, 3),
}


def follow(page, sentences):
    while sentences := sentences.strip():
        matches = [(re.match(pattern, sentences), act) for pattern, act in ACTIONS.items()]
        [(found, act)] = [(found, act) for found, act in matches if found]
        act(page, *found.groups())
        settle(page)
        assert not page.get_by_test_id("stAlertContentError").count(), found.group()
        sentences = sentences[found.end() :]


@pytest.mark.parametrize(
    ("script", "times"),
    list(zip(SCRIPTS, (1, 2, 1), strict=True)),
    ids=["lesson", "talk", "own book"],
)
def test_it_can_be_followed_word_for_word(page, script, times):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("/")
    rows = [line.split(" | ") for line in script.splitlines() if re.match(r"\| \d", line)]
    assert sum(int(row[0].strip("| ")) for row in rows) in (20, 5)
    for _, do, see, _ in times * rows:
        follow(page, do)
        expect(main(page).get_by_text(see.strip("*")).first).to_be_in_viewport(ratio=0.99)
        if urlsplit(page.url).path == "/compare":  # and no click has scrolled the page to it
            heading = page.get_by_role("heading", name="Compare", exact=True)
            expect(heading).to_be_in_viewport(ratio=0.99)


def test_on_a_phone_compare_begins_with_the_writing(page):
    page.set_viewport_size({"width": 390, "height": 664})
    page.goto("/compare")
    expect(page.locator(".prose").nth(1)).to_be_in_viewport(ratio=0.99)


def test_each_pages_point_is_on_its_first_screen(page):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("/")
    points = {
        "Vocabulary": [page.locator(".sorted-list .unk"), page.locator(".card").nth(20)],
        "Train": [page.get_by_test_id("stVegaLiteChart"), page.locator(".prose")],
        "Generate": [page.locator(".sheet"), predicted(page).last],
        "Compare": [page.locator(".prose").nth(4)],
        "Inside": [page.locator(".examples")],
    }
    for name, parts in points.items():
        go_to(page, name)
        for part in parts:
            expect(part.first).to_be_in_viewport(ratio=0.99)
