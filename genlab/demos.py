"""Makes the demo models that ship in models/demo.

python -m genlab.demos PRIDE_AND_PREJUDICE.txt TATOEBA_PAIRS.txt MIDI_FOLDER
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from genlab.cli import build_parser
from genlab.common.files import write_file
from genlab.common.folders import DEMOS
from genlab.runs.run import FINGERPRINTS, INFO, PROGRESS, VOCABULARY, WEIGHTS, Run, find_runs
from genlab.runs.weights import load_weights, weights_file

SAMPLE_PROMPT = "Elizabeth was"
GUTENBERG = "from Project Gutenberg; public domain in the USA."
SOURCES = {  # each kind's name and credit
    "novel": ("Pride and Prejudice", f"Trained on Jane Austen's Pride and Prejudice, {GUTENBERG}"),
    "translation": (
        "English to French",
        "Trained on sentences by Tatoeba's contributors (tatoeba.org), through "
        "manythings.org/anki; CC BY 2.0.",
    ),
    "music": (
        "Airs and songs",
        f"Trained on the tunes of The Beggar's Opera and The Liberty Minstrel, {GUTENBERG}",
    ),
}


def commands_for(book: str, pairs: str, midi: str) -> list[list[str]]:
    return [
        ["sweep", book, "--sizes", "30,100,500,2000,all", "--epochs", "6"],
        ["sweep", book, "--sizes", "30,100,500,2000,all", "--epochs", "2", "--start", "base"],
        ["translate", "train", pairs, "--steps", "4500"],
        ["music", "train", midi, "--seconds", "600"],  # it ends early, after ten epochs
    ]


def make_demos(command: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        args = build_parser().parse_args([*command, "--out", str(Path(scratch, "runs"))])
        args.prompt = SAMPLE_PROMPT
        _, printed = args.command(args)
        print(printed)
        for run in find_runs(Path(scratch)):
            _ship(run)


def _ship(run: Run) -> None:
    """Copy a run into models/demo with a name and a credit, in 8 bits and without its text."""
    info = run.info()
    name, credit = SOURCES[info.kind]
    named = replace(
        info,
        name=info.name.replace(info.source.name, name) if info.sweep else name,
        source=replace(info.source, name=name, credit=credit),
        sweep=info.sweep and name,
    )
    run.write(INFO, named)
    write_file(run.folder / WEIGHTS, weights_file(*load_weights(run), eight_bits=True))
    folder = run.folder.name.removesuffix("-seed-0") if info.sweep else info.kind
    demo = DEMOS / (f"{folder}-head-start" if info.head_start else folder)
    demo.mkdir(parents=True, exist_ok=True)
    for file in (INFO, VOCABULARY, WEIGHTS, PROGRESS):
        shutil.copy(run.folder / file, demo)
    # Fingerprints matter only to a run that starts from the demo, and models/ has little room.
    if folder == "word-all":
        shutil.copy(run.folder / FINGERPRINTS, demo)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    for each in commands_for(*sys.argv[1:]):
        make_demos(each)
