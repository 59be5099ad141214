"""Where a piece of writing ends."""

from collections.abc import Sequence

from genlab.novel.request import Stopping
from genlab.vocab import Vocabulary
from genlab.vocab.scripts import BREAK

TOKENS_PER_WORD = {"word": 1.0, "subword": 1.5, "char": 5.0}  # roughly
MOST_EXTRA_WORDS = 200  # in search of an ending
LOOK_BACK = 1_500  # tokens in which an open quotation is looked for


def most_tokens(stopping: Stopping, vocabulary: Vocabulary) -> int:
    extra = int(MOST_EXTRA_WORDS * TOKENS_PER_WORD[vocabulary.options.kind])
    return stopping.tokens + extra if stopping.finish else stopping.tokens


def should_stop(stopping: Stopping, vocabulary: Vocabulary, ids: Sequence[int], new: int) -> bool:
    """After `ids`, of which the model has written the last `new`."""
    last = vocabulary.entries[ids[-1]]
    is_marker = last in vocabulary.options.markers
    if is_marker and stopping.at_marker:
        return True
    if new < stopping.tokens:
        return False
    if is_marker or BREAK in last or not stopping.finish:
        return True
    if vocabulary.options.keep_lines:
        return False
    words = last_words(vocabulary, ids)
    return vocabulary.sentences.has_ended(words) and not vocabulary.sentences.open_marks(words)


def last_words(vocabulary: Vocabulary, ids: Sequence[int]) -> list[str]:
    return list(filter(None, vocabulary.words(ids[-LOOK_BACK:])))
