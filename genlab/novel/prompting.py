"""What the model is shown before the prompt, or in place of one."""

from collections.abc import Sequence

from genlab.vocab import Vocabulary
from genlab.vocab.scripts import BREAK

# An empty prompt stands for the first of these that is known. After a bare full stop, a model may
# well begin by closing a quotation, so one that is closed already comes first.
SENTENCE_ENDS = (".”", ".»", "。”", "。」", ".", "。", "।", "!")


def opening(vocabulary: Vocabulary) -> list[int]:
    """What the model is shown in place of an empty prompt, so that it begins a sentence."""
    opener, closer = vocabulary.sentences.speech
    # A straight quote is known to close only if the model sees it opened.
    closed_speech = [opener, "yes", ".", closer] if opener == closer else [".", closer]
    endings: list[Sequence[str]] = [BREAK, closed_speech, *SENTENCE_ENDS]
    for marks in endings:
        ids = [vocabulary.token_to_index.get(token, -1) for token in vocabulary.spell(list(marks))]
        if all(index >= 0 and vocabulary.counts[index] for index in ids):
            return ids
    return [0]


def lead_in(vocabulary: Vocabulary, prompt_ids: Sequence[int]) -> list[int]:
    """What comes before the prompt, unseen. To a list's model, a prompt begins an item."""
    return opening(vocabulary) if vocabulary.options.is_list or not prompt_ids else []
