"""What a key costs on the Generate page, in a short text and in one near the limit.

python -m tests.bench.typing_speed [CHECKOUT]

It counts the processor time of the page's main thread, so the machine's load disturbs it little.
That includes drawing the server's answer after the keys. CHECKOUT is another version to measure.
The baseline is a page with nothing but a text box.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import editor, predicted, settle
from tests.helpers import STORY
from tests.server import serving

KEYS = " and so it went on until dark"
ROUNDS = 3
SHAPES = {"paragraphs": STORY, "one paragraph": " ".join(STORY.split())}
BARE_PAGE = """<body data-test-script-state="notRunning">
<textarea aria-label="The text" spellcheck="false" style="width: 700px; height: 300px"></textarea>
"""


def milliseconds_for_a_key(page, text):
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def seconds_used():
        page.wait_for_timeout(1_000)
        settle(page)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    editor(page).fill(text)
    page.keyboard.press("Control+End")
    costs = []
    for _ in range(ROUNDS):
        before = seconds_used()
        page.keyboard.type(KEYS, delay=100)
        costs.append(1_000 * (seconds_used() - before) / len(KEYS))
    return median(costs)


def measure(name, page):
    for shape, text in SHAPES.items():
        short, long = (milliseconds_for_a_key(page, (text * 20)[:n]) for n in (4_900, 49_000))
        print(f"{name}, {shape}: {short:.1f} ms at 4,900 characters, {long:.1f} at 49,000")


if __name__ == "__main__":
    checkout = Path(sys.argv[1] if sys.argv[1:] else ".").resolve()
    with (
        tempfile.TemporaryDirectory() as home,
        serving(home, cwd=checkout, PYTHONPATH=str(checkout)) as (url, _),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
        page.set_default_timeout(300_000)
        page.goto(f"{url}/generate")
        expect(predicted(page).first).to_be_attached(timeout=90_000)
        measure("Generate", page)
        page.goto("about:blank")
        page.set_content(BARE_PAGE)
        measure("a bare text box", page)
