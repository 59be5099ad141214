"""How large a run's web page is, and how fast it writes in Chromium, beside Python.

python -m tests.bench.web_page RUN...
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import genlab
from genlab.export.web_page import web_page
from genlab.runs.run import Run

TOKENS = 500  # past the context's length
WRITE = """(words) => {
  writerOf(0).writing.length = writerOf(0).writing.most_tokens = words;
  const settings = { temperature: 0.8, allowUnk: false, random: Math.random };
  const start = performance.now();
  const ids = [...writerOf(0).write("", settings)];
  return [ids, (1000 * ids.length) / (performance.now() - start)];
}"""
PREDICT = "(ids) => [...writerOf(0).network.predict(ids)]"


def measure(page, folder):
    html, model = web_page([Run(folder)]), genlab.load(folder)
    page.goto("about:blank")
    page.set_content(html)
    page.wait_for_selector("#writing[aria-busy=false]")
    ids, speed = page.evaluate(WRITE, TOKENS)
    own_speed = model.generate(tokens=TOKENS, style="natural").tokens_per_second
    gap = max(
        np.abs(page.evaluate(PREDICT, ids[:n]) - model.next_token_probabilities(ids[:n])).max()
        for n in range(1, 300, 10)
    )
    print(
        f"{folder.name}: {len(html.encode()) / 1e6:.1f} MB; {speed:,.0f} tokens/s, and Python "
        f"{own_speed:,.0f}; probabilities differ by at most {gap:.5f}"
    )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for folder in sys.argv[1:]:
            measure(page, Path(folder))
