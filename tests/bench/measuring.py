import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from genlab.common.folders import ROOT


def add_beside(parser):
    parser.add_argument("--beside", type=Path, metavar="DIR", help="another genlab's source")


def trees(args):
    """The source folders to measure, by their names."""
    return {"this": ROOT} | ({args.beside.name: args.beside.resolve()} if args.beside else {})


def genlab(*arguments, tree=None):
    """A command's JSON, with its wall time and its peak memory. `tree` is its source folder."""
    command = [sys.executable, "-m", "genlab", *map(str, arguments), "--json"]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=errors, cwd=tree)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        costs = {"wall": time.perf_counter() - began, "megabytes": peak / 1e6}
        output.seek(0), errors.seek(0)
        if process.returncode:
            return costs | {"refused": errors.read().decode().strip()}
        return costs | json.load(output)


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began
