"""Training and generation beside one busy process, and on idle cores, against one thread.

python -m tests.bench.busy BOOK [--repeats 3]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from unittest.mock import patch

from tests.bench.measuring import genlab

SETTINGS = {"genlab": {}, "one thread": {"OMP_NUM_THREADS": "1"}}


def speeds(book, environment):
    with tempfile.TemporaryDirectory() as run, patch.dict(os.environ, environment):
        trained = genlab("train", book, "--seconds", 5, "--device", "cpu", "--out", run)
        written = genlab("generate", run, "--tokens", 1_000)
    return trained["tokens_per_second"], written["tokens_per_second"]


def report(title, book, repeats):
    results = defaultdict(list)
    for _ in range(repeats):
        for name, environment in SETTINGS.items():
            results[name].append(speeds(book, environment))
    for name, rows in results.items():
        trains, writes = map(median, zip(*rows, strict=True))
        print(f"{title}, {name}: trains {trains:,.0f} tokens/s, writes {writes:,.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    report("Idle", args.book, args.repeats)
    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        report("Busy", args.book, args.repeats)
    finally:
        busy.kill()


if __name__ == "__main__":
    main()
