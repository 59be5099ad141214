"""The cost of everything but training, on a book, on ten times the book, and on awkward files.

python -m tests.bench.preparing BOOK
"""

import sys
import tempfile
from pathlib import Path

from genlab.scoring.copying import CopyFinder
from genlab.vocab import VocabOptions, build_vocabulary, split_text
from tests.bench.measuring import genlab, timed
from tests.helpers import book_text


def main(book):
    text = book_text(book)
    split, seconds = timed(lambda: split_text(text, VocabOptions()))
    print(f"splitting: {seconds:.2f} s")
    for options in (VocabOptions(size=500), VocabOptions(kind="subword")):
        print(f"{options.kind}s: {timed(lambda o=options: build_vocabulary(split, o))[1]:.2f} s")
    finder, seconds = timed(lambda: CopyFinder(split))
    check = timed(lambda: finder.find(split.tokens(1_000, 1_500)))[1]
    print(f"copy check: {seconds:.2f} s to index, {check:.3f} s for 500 copied tokens")

    files = {
        "one word": "word",
        "the book": text,
        "ten times the book": "\n\n".join([text] * 10),
        "10 MB with no spaces": "abcdefghij" * 1_000_000,
        "a million distinct words": " ".join(f"w{n:x}" for n in range(1_000_000)),
    }
    for name, contents in files.items():
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "book.txt")
            file.write_text(contents, "utf-8")
            for command in (["vocab"], ["train", "--steps", 1, "--out", Path(scratch, "run")]):
                cost = genlab(*command, file)
                line = f"{cost['wall']:.1f} s, {cost['megabytes']:.0f} MB {cost.get('refused', '')}"
                print(f"{command[0]}, {name}: {line}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
