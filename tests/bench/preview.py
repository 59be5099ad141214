"""How long the first screen takes to write, in Chromium: after a book is dropped, and after the
slider is let go. The aims are 3 s and 0.7 s.

python -m tests.bench.preview BOOK...

Each book gets a new server, so nothing of it is cached.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.browser.driving import settle
from tests.server import serving

PLACES = (0.02, 0.9, 0.2, 0.75, 0.35, 0.6, 0.5, 0.97, 0.1)  # along the slider
LOOKING_SECONDS = 2  # between one action and the next
# The page's own clock runs from an event until a new text's first predicted word shows.
START_WATCH = """(event) => {
  const find = (selector) => [...document.querySelectorAll("div")]
    .map((each) => each.shadowRoot?.querySelector(selector)).find(Boolean);
  const title = () => find(".beside h4")?.textContent;
  const before = title();
  window.waited = new Promise((resolve) => addEventListener(event, async () => {
    const began = performance.now();
    while (title() === before || !find(".newest")) await new Promise(requestAnimationFrame);
    resolve((performance.now() - began) / 1000);
  }, { once: true, capture: true }));
}"""


def seconds_after(page, event, action):
    settle(page)
    time.sleep(LOOKING_SECONDS)
    page.evaluate(START_WATCH, event)
    action()
    return page.wait_for_function("waited").json_value()


def slide(page, place):
    box = page.get_by_test_id("stSliderTickBar").bounding_box()
    page.get_by_test_id("stSliderThumbValue").locator("..").hover()
    page.mouse.down()
    page.mouse.move(box["x"] + place * box["width"], box["y"], steps=3)
    return seconds_after(page, "pointerup", page.mouse.up)


def measure(browser, book):
    with tempfile.TemporaryDirectory() as home, serving(home) as (url, _):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.goto(url)
        page.locator(".word").first.wait_for()
        box = page.locator("input[type=file]")
        dropped = seconds_after(page, "change", lambda: box.set_input_files(book))
        slides = [slide(page, place) for place in PLACES]
        page.close()
    print(
        f"{book.name}: writes {dropped:.2f} s after the drop; after the slider, "
        f"median {median(slides):.2f} s, worst {max(slides):.2f} s",
        flush=True,
    )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in sys.argv[1:]:
            measure(chromium, Path(path))
