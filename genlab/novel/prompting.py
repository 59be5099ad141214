"""What a prompt asks of the first token, and what the model is shown before the prompt."""

from collections.abc import Sequence

from genlab.vocab import Vocabulary
from genlab.vocab.scripts import BREAK, is_mark

# An empty prompt stands for the first of these that is known. After a bare full stop, a model may
# well begin by closing a quotation, so one that is closed already comes first.
SENTENCE_ENDS = (BREAK, ".”", ".»", "。”", "。」", ".", "。", "।", "!")


def opening(vocabulary: Vocabulary) -> list[int]:
    """What the model is shown in place of an empty prompt, so that it begins a sentence."""
    for marks in SENTENCE_ENDS:
        ids = [vocabulary.token_to_index.get(token, -1) for token in vocabulary.spell(list(marks))]
        if all(index >= 0 and vocabulary.counts[index] for index in ids):
            return ids
    return [0]


def lead_in(vocabulary: Vocabulary, prompt_ids: Sequence[int]) -> list[int]:
    """What comes before the prompt, unseen. To a list's model, a prompt begins an item."""
    return opening(vocabulary) if vocabulary.options.is_list or not prompt_ids else []


def banned(vocabulary: Vocabulary, allow_unk: bool) -> tuple[int, ...]:
    return () if allow_unk or vocabulary.unk is None else (vocabulary.unk,)


def banned_first(vocabulary: Vocabulary, prompt: str) -> tuple[int, ...]:
    """The entries that cannot come straight after this prompt."""
    if vocabulary.options.is_list and not prompt.strip():  # an item is never empty
        return (vocabulary.index(BREAK),)
    ends_in_space = prompt.endswith(" ") and prompt.rpartition("\n")[2].strip()
    if vocabulary.options.kind == "word" or not ends_in_space:
        return ()
    return tuple(
        index
        for index, entry in enumerate(vocabulary.entries)
        if not _begins_word(entry, vocabulary.options.kind)
    )


def _begins_word(entry: str, kind: str) -> bool:
    """After a prompt's final space. Among characters that space is a token of the prompt."""
    if kind == "char":
        return entry != " " and not is_mark(entry)
    # A bare space begins words whose first letter has no subword, and "\xd0" begins a letter.
    return entry == " " or entry.startswith(" \\x") or (entry[0] == " " and not is_mark(entry[1:]))
