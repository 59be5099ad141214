"""How long a person waits, in Chromium: for an upload, a score, Inside's steps and five sizes.

python -m tests.bench.pages BOOK [--beside SOURCE_FOLDER]

Another genlab may have no preview and no button for five sizes. Its sweep then comes from the form.
"""

import argparse
import re
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import expect, sync_playwright

from tests.bench.measuring import add_beside, timed, trees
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
HAS_TEXT = """(pattern) => {
  const components = [...document.querySelectorAll("div")].map((each) => each.shadowRoot);
  return [document.body, ...components].some((root) => RegExp(pattern).test(root?.textContent));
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


def drop(page, book):
    dropped = partial(upload, page, book.name, book.read_bytes())
    print(f"upload: answered after {seconds_until(page, dropped, 'A preview|That makes'):.1f} s")


def head_start(page):
    time.sleep(READING_SECONDS)
    click = partial(press, page, "Train (on|a model on it)")
    first = seconds_until(page, click, "efore any training")
    score = first + seconds_until(page, lambda: None, "other scores follow|Trained for")
    end = score + seconds_until(page, lambda: None, "Trained for")
    print(f"head start: first text after {first:.1f} s, score {score:.1f} s, all {end:.1f} s")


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
    time.sleep(READING_SECONDS)
    button = "Compare five sizes"
    if not page.get_by_role("button", name=re.compile(button)).count():
        press(page, "New experiment")
        button = "Train them all"
    first = seconds_until(page, partial(press, page, button), "untrained preview|So far it writes")
    is_over = "() => !document.body.textContent.includes('Stop the sweep')"
    _, rest = timed(lambda: page.wait_for_function(is_over, polling=200, timeout=600_000))
    print(f"five sizes: first text after {first:.1f} s, done after {first + rest:.0f} s")


def measure(book, tree):
    with (
        tempfile.TemporaryDirectory() as home,
        serving(home, cwd=tree) as (url, _),
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.goto(url)
        wait_for_text(page, "Now train one")
        first_word(page)
        drop(page, book)
        for part in (head_start, inside, sweep):
            settle(page)
            part(page)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    add_beside(parser)
    args = parser.parse_args()
    for name, tree in trees(args).items():
        print(f"{name}:", flush=True)
        measure(args.book, tree)
