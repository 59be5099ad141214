"""Commands for music."""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from genlab.cli import shared
from genlab.cli.shared import Commands, Result, add_command, open_kind, tell, train_plan
from genlab.common.errors import GenlabError
from genlab.common.files import write_new_file
from genlab.music.events import EVENTS
from genlab.music.midi import read_midi_paths, read_piece, read_pieces, report_on, write_midi
from genlab.runs.run import check_free


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("music", help="Encode MIDI, train on it, or compose.")
    commands = group.add_subparsers(required=True, metavar="COMMAND")

    add_command(commands, "encode", encode).add_argument("midi", type=Path, metavar="MIDI")

    add = add_command(commands, "decode", decode).add_argument
    add("ids", type=Path, metavar="IDS.json", help="a JSON list of indexes")
    add("--out", type=Path, required=True, metavar="MIDI")

    parser = add_command(commands, "train", train)
    parser.add_argument("paths", nargs="+", type=Path, metavar="MIDI_OR_FOLDER")
    shared.add_training(parser)

    add = add_command(commands, "generate", generate).add_argument
    add("run", type=Path, metavar="DIR")
    add("--out", type=Path, required=True, metavar="MIDI")
    add("--prompt", type=Path, metavar="MIDI", help="continue this file's opening")
    add("--tokens", type=int, default=600, metavar="N", help="how many events to predict (600)")
    add("--temperature", type=float, default=0.9, metavar="T", help="0 is greedy (0.9)")
    add("--seed", type=int, metavar="N")


def encode(args: Namespace) -> Result:
    """Turn a MIDI file into events and their indexes."""
    piece = read_piece(args.midi.name, shared.read_bytes(args.midi))
    tell(piece.report)
    events = [EVENTS[index] for index in piece.ids]
    text = "\n".join(f"{index:>3}  {EVENTS[index]}" for index in piece.ids)
    return {"vocab_size": len(EVENTS), "ids": piece.ids, "events": events}, text


def decode(args: Namespace) -> Result:
    """Turn indexes into a MIDI file."""
    data = shared.read_bytes(args.ids)
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError):
        saved = None
    ids = saved.get("ids") if isinstance(saved, dict) else saved  # as `encode --json` prints it
    if not isinstance(ids, list):
        raise GenlabError(f"{args.ids} is not a JSON list of indexes, such as [376, 60, 280, 188].")
    return {"file": str(args.out)}, _save(args.out, write_midi(ids))


def train(args: Namespace) -> Result:
    """Train a model on MIDI files, zips of them or folders of them."""
    from genlab.music.composer import plan_run

    check_free(args.out)
    train_options, budget = shared.train_options_from(args), shared.budget_from(args)
    pieces, skipped = read_pieces(read_midi_paths(args.paths))
    plan = plan_run(args.paths[0].resolve().name, pieces, train_options, budget)
    tell([*report_on(pieces), *skipped])
    return train_plan(plan, args.out)


def generate(args: Namespace) -> Result:
    """Compose, from nothing or from the opening of a MIDI file."""
    from genlab.music.composer import OPENING_EVENTS

    composer = open_kind(args.run, "music")
    prompt: tuple[int, ...] = ()
    if args.prompt:
        prompt = read_piece(args.prompt.name, shared.read_bytes(args.prompt)).ids[:OPENING_EVENTS]
    piece = composer.generate(prompt, args.tokens, temperature=args.temperature, seed=args.seed)
    return asdict(piece), _save(args.out, piece.to_midi())


def _save(path: Path, midi: bytes) -> str:
    if not path.is_file() or path.read_bytes() != midi:  # the same tune again loses nothing
        write_new_file(path, midi)
    return f"Saved as {path}"
