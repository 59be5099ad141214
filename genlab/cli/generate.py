"""The command that writes with a book's model."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from genlab.cli.shared import Commands, Result, add_command, add_flags, open_kind, tell
from genlab.common.arguments import from_keywords
from genlab.common.options import as_keywords
from genlab.common.wording import count, listed
from genlab.vocab import UNK, Vocabulary
from genlab.writing.options import WritingOptions

MOST_NAMED = 20  # of a prompt's unknown words


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "generate", generate)
    parser.add_argument("run", type=Path, metavar="DIR")
    parser.add_argument("--prompt", default="", metavar="TEXT")
    add_flags(parser, WritingOptions)
    meaning = "write N texts, or N items of a list"
    parser.add_argument("--samples", type=int, metavar="N", help=meaning)


def generate(args: Namespace) -> Result:
    """Continue a prompt with a trained model."""
    from genlab.writing.writer import novelty

    writer = open_kind(args.run, "novel")
    options = as_keywords(from_keywords(WritingOptions, vars(args)))
    generation = writer.generate(args.prompt, samples=args.samples, **options)
    tell([unknown_notice(writer.vocabulary, args.prompt)])
    figures = asdict(generation, dict_factory=_without_none)
    if generation.items is None:
        return figures, "\n\n".join(each.full_text for each in generation.samples or [generation])
    tell([novelty(generation.items)])
    lines = [
        f"{item.text}  (in the list)" if item.new is False else item.text
        for item in generation.items
    ]
    return figures, "\n".join(lines)


def unknown_notice(vocabulary: Vocabulary, prompt: str) -> str | None:
    """A sentence that names the prompt's tokens that have no entry, as they were typed."""
    from genlab.writing.draft import encode_typed

    typed = zip(*encode_typed(vocabulary, prompt), strict=True)
    unknown = dict.fromkeys(span.strip() for index, span in typed if index == vocabulary.unk)
    names = [repr(word) for word in unknown if word not in ("", UNK)]
    if not names:
        return None
    if len(names) > MOST_NAMED:
        names[MOST_NAMED:] = [count(len(names) - MOST_NAMED, "other")]
    return f"The vocabulary has no entry for {listed(names)}, which went in as UNK."


def _without_none(fields: list[tuple[str, object]]) -> dict[str, object]:
    return {key: value for key, value in fields if value is not None}
