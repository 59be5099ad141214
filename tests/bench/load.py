"""A class on one shared server, on loopback: each uploads a text, tries its preview at two sizes,
trains for 5 s and generates.

python -m tests.bench.load BOOK [VISITORS]
"""

import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from tests.helpers import book_text
from tests.server import Visitor, serving

ARRIVALS = 1.0  # seconds between one visitor and the next
THINKING = 1.0  # seconds between a visitor's clicks
MOST_SECONDS = 1_800


def visit(url, text, number, visitors):
    """Returns how long this visitor's page updates took, by their kind."""
    name, turn = f"visitor{number:03}", number * len(text) // visitors
    own = f"{name}. {text[turn:]} {text[:turn]}"
    waits = defaultdict(list)
    time.sleep(number * ARRIVALS)
    with Visitor(url) as visitor:

        def slide(size):
            visitor.fill("slider", "Words that it knows", string_array_value={"data": [size]})
            assert visitor.sees(f"ith {size} words")
            waits["previews"].append(visitor.sees("A preview"))

        for kind, click in (
            ("other clicks", lambda: visitor.open("")),
            ("uploads", lambda: visitor.upload(f"{name}.txt", own.encode())),
            ("slider moves", lambda: slide("100")),
            ("slider moves", lambda: slide("1,000")),
            ("other clicks", lambda: visitor.open("vocabulary")),
            ("other clicks", lambda: visitor.open("train")),
            ("other clicks", lambda: visitor.fill("number_input", "Seconds", double_value=5)),
            ("other clicks", lambda: visitor.press("Train")),
            ("refreshes while training", visitor.follow),
            ("other clicks", lambda: visitor.press("Generate text")),
        ):
            click()
            waits[kind] += visitor.waits
            visitor.waits.clear()
            time.sleep(THINKING)
        assert visitor.sees("Coming out")
        assert visitor.sees(name)
        visitor.open("models")
        waits["other clicks"] += visitor.waits
        assert [n for n in range(visitors) if visitor.sees(f"visitor{n:03}")] == [number]
    return waits


def main(book, visitors=30):
    text, visitors, peak = book_text(Path(book)), int(visitors), 0
    with (
        tempfile.TemporaryDirectory() as home,
        ThreadPoolExecutor(visitors) as pool,
        serving(home, "--shared") as (url, server),
    ):
        with Visitor(url) as host:  # as a host would, to see that it is up
            host.open("")
        began = time.perf_counter()
        visits = [pool.submit(visit, url, text, n, visitors) for n in range(visitors)]
        while not all(each.done() for each in visits):
            assert time.perf_counter() - began < MOST_SECONDS
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in (server, *server.children())))
            time.sleep(0.5)
        waits = [each.result() for each in visits]
    print(f"{visitors} finished in {time.perf_counter() - began:.0f} s, in {peak / 1e9:.2f} GB")
    kinds = {kind: np.concatenate([own[kind] for own in waits]) for kind in waits[0]}
    print(f"{kinds.pop('previews').mean():.0%} of the slider's moves were given a preview")
    clicks = [kinds[kind] for kind in ("uploads", "slider moves", "other clicks")]
    for name, seconds in {"clicks in all": np.concatenate(clicks), **kinds}.items():
        half, most, worst = np.percentile(seconds, [50, 95, 100])
        print(f"{len(seconds)} {name}: median {half:.2f} s, 95% {most:.2f} s, worst {worst:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
