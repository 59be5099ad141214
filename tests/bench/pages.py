"""How long a person waits, in Chromium: for the first word, a score, Inside's steps and a sweep.

python -m tests.bench.pages BOOK
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.bench.measuring import timed
from tests.browser.driving import go_to, press, settle, upload
from tests.server import serving

STEPS = {  # each one's button, and words that it shows
    "2 Embeddings": "Each index picks",
    "Position": "wherever it stands",
    "Map of words": "Only nearness",
    "3 Attention": "attends most to",
    "4 Layers": "really follows",
    "5 Output": "The pointer moves",
    "6 Loss": "minus the log of that",
    "7 Learning": "Mean loss",
    "Take a step": "The copy, after",
    "1 Examples": "was trained with a context",
}
READING_SECONDS = 3  # between the report on the book and the click
UNTIL_FIRST_WORD = """async (button) => {
  const began = performance.now();
  const roots = [...document.querySelectorAll("div")].map((each) => each.shadowRoot);
  button.click();
  while (!roots.some((root) => root?.querySelector(".newest"))) {
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - began;
}"""
HAS_TEXT = """(text) => {
  const components = [...document.querySelectorAll("div")].map((each) => each.shadowRoot);
  return [document.body, ...components].some((root) => root?.textContent.includes(text));
}"""


def wait_for_text(page, text):
    """Playwright's own waits look only every half second."""
    page.wait_for_function(HAS_TEXT, arg=text, polling=50)


def seconds_until(page, click, text):
    return timed(lambda: (click(), wait_for_text(page, text)))[1]


def first_word(page):
    waits = []
    for _ in range(7):
        page.get_by_role("button", name="Skip").click(force=True)
        settle(page)
        waits.append(page.get_by_role("button", name="Write").evaluate(UNTIL_FIRST_WORD) / 1_000)
    print(f"first screen: first word after {median(waits):.2f} s, and {max(waits):.2f} s at worst")


def head_start(page):
    time.sleep(READING_SECONDS)
    first = seconds_until(page, lambda: press(page, "Train on"), "efore any training")
    rest = seconds_until(page, lambda: None, "Trained for")
    print(f"head start: first text after {first:.1f} s, trained after {first + rest:.1f} s")


def inside(page):
    go_to(page, "Inside")
    waits = {}
    for button, words in STEPS.items():
        waits[button] = seconds_until(page, page.get_by_text(button, exact=True).click, words)
        settle(page)
    slowest = max(waits, key=waits.get)
    print(f"Inside: median {median(waits.values()):.2f} s; {slowest}, {waits[slowest]:.2f} s")


def sweep(page):
    go_to(page, "Compare")
    press(page, "New experiment")
    first = seconds_until(page, lambda: press(page, "Train them all"), "So far it writes")
    stop = page.get_by_text("Stop the sweep")
    _, rest = timed(lambda: stop.wait_for(state="detached", timeout=600_000))
    print(f"sweep: first text after {first:.1f} s, done after {first + rest:.0f} s")


def main(book):
    with (
        tempfile.TemporaryDirectory() as home,
        serving(home) as (url, _),
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(60_000)
        page.goto(url)
        wait_for_text(page, "Now train one")
        first_word(page)
        upload(page, book.name, book.read_bytes())
        wait_for_text(page, "That makes")
        for measure in (head_start, inside, sweep):
            settle(page)
            measure(page)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
