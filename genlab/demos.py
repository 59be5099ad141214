"""Makes the demo models that ship in models/demo.

python -m genlab.demos PRIDE_AND_PREJUDICE.txt TATOEBA_PAIRS.txt MIDI_FOLDER
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from genlab.cli import main
from genlab.folders import DEMOS
from genlab.runs.archive import NEEDED
from genlab.runs.run import FINGERPRINTS, INFO, find_runs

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


def make_demos(book: str, pairs: str, midi: str) -> None:
    commands = {
        "sweep": ["sweep", book, "--sizes", "30,100,500,2000,all", "--seconds", "40"],
        "translation": ["translate", "train", pairs],
        "music": ["music", "train", midi],
    }
    with tempfile.TemporaryDirectory() as scratch:
        for folder, command in commands.items():
            if main([*command, "--out", str(Path(scratch, folder))]):
                sys.exit(1)
        for run in find_runs(Path(scratch)):
            info = run.info()
            name, credit = SOURCES[info.kind]
            named = replace(
                info,
                name=info.name.replace(info.source.name, name),
                source=replace(info.source, name=name, credit=credit),
                sweep=info.sweep and name,
            )
            run.write(INFO, named)
            demo = DEMOS / run.folder.name.removesuffix("-seed-0")
            demo.mkdir(parents=True, exist_ok=True)
            for file in (*NEEDED, FINGERPRINTS):  # all but the text
                if (run.folder / file).exists():
                    shutil.copy(run.folder / file, demo)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    make_demos(*sys.argv[1:])
