"""How a comparison can be repeated: every setting of its models, and the command."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from genlab.arguments import options_of
from genlab.corpus import Reading
from genlab.novel.compare import ComparedModel, traits_of
from genlab.novel.generate import load_vocabulary
from genlab.novel.head_start import has_earlier_base
from genlab.novel.sweep import values_of
from genlab.novel.variables import type_values
from genlab.runs.run import Run, terms_of
from genlab.runs.schema import SCRATCH, SweepTerms
from genlab.vocab import VocabOptions

TEXT_FILE = "book.txt"  # what a command calls a text that came from no file
VARIED_FLAGS = {"case": "keep_case"}  # the others have the name of their own flag


class Commands(NamedTuple):
    lines: list[str]
    note: str  # what they need, and how near their result will be


def command_line(words: Sequence[object], flags: dict[str, Any]) -> str:
    """A genlab command, quoted for a POSIX shell. A flag that is None or False is left out."""
    parts = ["genlab", *map(str, words)]
    for name, given in flags.items():
        flag = f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, tuple) else [given]:
            if value is True:
                parts.append(flag)
            elif str(value).startswith("-"):  # or it would be taken for another flag
                parts.append(f"{flag}={value}")
            elif value is not None and value is not False:
                parts += [flag, str(value)]
    return shlex.join(parts)


def repeat_runs(models: Sequence[ComparedModel]) -> Commands:
    """The commands for runs that were not trained as one sweep."""
    names = [run.folder.name for model in models for run in model.runs]
    lines = [command_line(["repeat", _path(name)], {"out": f"{name}-again"}) for name in names]
    note = "Run each beside that run's folder. A run without its text also needs the book's file."
    return Commands(lines, note)


def repeat_sweep(runs: Sequence[Run], paths: Sequence[str] = ()) -> Commands:
    """The command that trains a sweep again. `paths` are its files, if they are known in full."""
    terms, info = terms_of(runs), runs[0].info()
    values, files = list(dict.fromkeys(values_of(runs))), paths or terms.files
    options, budget = replace(terms.options, start=info.start), terms.budget
    flags = {
        "vary": f"{terms.varied}={type_values(values, ',')}",
        **_reading_flags(info.source.reading, is_own_file=bool(files)),
        **_vocabulary_flags(load_vocabulary(runs[0]).options),
        "epochs": budget.epochs,
        "steps": budget.steps,
        "seconds": budget.seconds if budget.is_timed else None,
        "keep_going": budget.is_timed and not budget.end_early,
        "start": None if options.start == SCRATCH else options.start,
        "share": options.share if options.share < 1 else None,
        "preset": None if options.preset == "auto" else options.preset,
        **options.changes,
        "learning_rate": options.learning_rate,
        "seed": options.seed,
        "repeats": terms.seeds,
        "device": budget.device,
    }
    flags.pop(VARIED_FLAGS.get(terms.varied, terms.varied), None)
    if set(values) != set(terms.values):  # planned anew, these values could get other terms
        flags |= {"batch": terms.batch_tokens, "regularisation": terms.parameters_per_token}
    words = ["sweep", *[_path(file) for file in files or [TEXT_FILE]]]
    line = command_line(words, flags | {"out": "repeated"})

    needs = "" if paths else "Run it in the folder that holds the book."
    if not files:
        needs = f"First save the plain text of {info.source.name} as {TEXT_FILE}."
    promise = "On the same machine's CPU, with as many threads, it gives the same scores."
    if obstacle := _obstacle(runs, terms, bool(files)):
        promise = f"Its scores will be similar, and not the same: {obstacle}."
    return Commands([line], f"{needs} {promise}".strip())


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _reading_flags(reading: Reading, is_own_file: bool) -> dict[str, Any]:
    if not is_own_file:  # the text is saved as it was read, in UTF-8
        return {"no_clean": reading.no_clean}
    encoding = next(filter(None, reading.file_encodings), reading.encoding)
    return {"no_clean": reading.no_clean, "encoding": encoding, "column": reading.column}


def _vocabulary_flags(options: VocabOptions) -> dict[str, Any]:
    flags = {}
    for keyword, field in options_of(VocabOptions).items():
        if (value := getattr(options, field.name)) != field.default:
            flags[keyword] = value
    flags.pop("vocab_from", None)  # a sweep always counts the training part
    if options.is_list:  # a list keeps its lines, and its default kind is another
        flags |= {"keep_lines": None, "kind": options.kind}
    return flags


def _obstacle(runs: Sequence[Run], terms: SweepTerms, has_files: bool) -> str | None:
    """Why the command will not give exactly these scores, if it will not."""
    source = runs[0].info().source
    checkpoints = filter(None, (run.checkpoint() for run in runs))
    if terms.budget.is_timed:
        return "these models were trained by the clock"
    if any(has_earlier_base(run.info()) for run in runs):
        return "these models started from an earlier base"
    if any(len(checkpoint.sessions) > 1 for checkpoint in checkpoints):
        return "a model was trained further after the sweep"
    if len(runs) != terms.seeds * len(set(values_of(runs))):
        return "some seeds of the sweep are missing"
    if (
        not terms.parameters_per_token
        or load_vocabulary(runs[0]).options.steps != VocabOptions.steps
    ):
        return "an earlier version of genlab trained these models"
    if len(source.starts) > 1 and not has_files:
        return "these models read several files, and held out the end of each"
    if len(set(filter(None, source.reading.file_encodings))) > 1:
        return "the files were read in different encodings, and a command takes only one"
    return None


def settings_of(model: ComparedModel) -> dict[str, str]:
    """Every setting of a model, by its name in a report."""
    info, options, traits = model.info, model.vocabulary.options, traits_of(model)
    config, design = info.config, info.config.model
    sessions = [
        session for each in model.records if each.checkpoint for session in each.checkpoint.sessions
    ]
    dropout = f"dropout {design.dropout:g}"
    if config.growing_dropout:
        dropout = "dropout that grows with each epoch"
        if config.parameters_per_token:
            dropout += f", as for {config.parameters_per_token:.2f} parameters a token"
    return {
        "Book": f"{info.source.name} (the text's SHA-256 begins {info.source.sha256[:12]})",
        "Held out": "a tenth of the items" if options.is_list else "the last tenth of each file",
        "Trained on": f"{100 * config.share:g}% of the rest, from its start",
        "Vocabulary": traits["size"],
        "Entries": (
            f"counted on {'the whole text' if options.vocab_from == 'all' else 'the training part'}"
            f", minimum count {options.min_count}, in {options.order} order"
        ),
        "Capitals": traits["case"],
        "Splitting": " ".join([traits["splitting"], *options.markers]),
        "Start": traits["start"],
        "Design": traits["design"] + (", with a pointer" if design.pointer else ""),
        "Layers": str(design.layers),
        "Heads": str(design.heads),
        "Width": str(design.width),
        "Context": f"{design.context:,} tokens",
        "Steps": f"{model.mean('steps'):,.0f}",
        "Batch": f"{config.batch_tokens:,} tokens",
        "Optimiser": "Muon and AdamW" if config.optimiser == "muon" else "AdamW",
        "Learning rate": f"{config.learning_rate:g}",
        "Regularisation": dropout + (", and token swaps" if config.token_swaps else ""),
        "Weight decay": f"{config.weight_decay:g}" if config.weight_decay else "grows with epochs",
        "Random seeds": ", ".join(str(record.info.config.seed) for record in model.records),
        "Device": ", ".join(sorted({session.device.upper() for session in sessions})),
        "Threads": ", ".join(sorted({str(session.threads) for session in sessions})),
    }
