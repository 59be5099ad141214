"""A whole book as a stream of word tokens, with a tenth of it held out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, groupby, pairwise
from typing import Literal

import numpy as np

from genlab.vocab.detokenize import Prose, learn_prose
from genlab.vocab.held_out import (
    ENDINGS,
    hold_out_ends,
    hold_out_items,
    lines_of,
    repeated_items,
    repeated_passages,
)
from genlab.vocab.hyphens import mend_broken_words
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import BREAK, Casing, casing_of, is_mark
from genlab.vocab.split import as_word, plain_spelling, written_tokens

Repeats = Literal["none", "left out", "kept"]
FEWEST_LEFT = 100  # repeats stay in training if fewer tokens than this would be left without them


@dataclass(frozen=True, eq=False, kw_only=True)
class SplitText:
    """A book as a stream of tokens, divided into a training part and a held-out part.

    Each distinct token is stored once.

    'The cat saw the dog' has words ['the', 'cat', 'saw', 'dog'] and stream [0, 1, 2, 0, 3].
    """

    words: list[str]  # in order of first appearance
    stream: np.ndarray  # the training part, and then the held-out part
    cut: int  # where the held-out part begins
    forms: list[str]  # the words with capitals and any space before: 'The', ' cat', ..., ' the'
    form_stream: np.ndarray  # like `stream`, but of indexes into `forms`
    options: VocabOptions
    casing: Casing

    def __len__(self) -> int:
        return len(self.stream)

    def tokens(self, start: int = 0, stop: int | None = None) -> list[str]:
        return self._words[self.stream[start:stop]].tolist()

    @cached_property
    def _words(self) -> np.ndarray:
        return np.array(self.words, object)

    def written(self, start: int = 0, stop: int | None = None) -> list[str]:
        """Like `tokens`, but joined they give the passage as the author wrote it."""
        return [self.forms[i] for i in self.form_stream[start:stop].tolist()]

    @cached_property
    def opens_line(self) -> np.ndarray:
        """Whether each token is the first of a line. None is, unless lines are kept."""
        opens = np.zeros(len(self), bool)
        if self.options.keep_lines and len(self):
            is_break = np.array([word == BREAK for word in self.words])
            opens[0], opens[1:] = True, is_break[self.stream[:-1]]
        return opens

    @cached_property
    def prose(self) -> Prose:
        return learn_prose(self.forms, self.form_stream, self.options, self.casing)

    def items(self, start: int = 0, stop: int | None = None) -> list[tuple[str, ...]]:
        """The words of each line in a part of a list."""
        lines = groupby(self.tokens(start, stop), key=lambda word: word == BREAK)
        return [tuple(words) for is_break, words in lines if not is_break]

    @cached_property
    def is_repeat(self) -> np.ndarray:
        """For each training token, whether it belongs to a repeat of the held-out part."""
        if self.options.is_list:
            is_break = np.array([word == BREAK for word in self.words], bool)
            return repeated_items(self.stream, self.cut, is_break)
        is_word = np.array([not is_mark(word) for word in self.words], bool)
        return repeated_passages(self.stream, self.cut, is_word)

    @property
    def repeats(self) -> Repeats:
        """Whether training leaves out the repeats. It keeps them if too little else is left."""
        repeated = int(self.is_repeat.sum())
        if not repeated:
            return "none"
        return "kept" if self.cut - repeated < max(self.cut / 20, FEWEST_LEFT) else "left out"

    def for_training(self) -> "SplitText":
        """The text without the repeats that training leaves out. Usually there are none."""
        if self.repeats != "left out":
            return self
        kept = np.append(~self.is_repeat, np.ones(len(self) - self.cut, bool))
        cut = self.cut - int(self.is_repeat.sum())
        return replace(self, stream=self.stream[kept], form_stream=self.form_stream[kept], cut=cut)

    def part_to_count(self, options: VocabOptions) -> tuple["SplitText", int]:
        """The text that a vocabulary counts, and the position at which counting stops."""
        if options.vocab_from == "all":
            return self, len(self)
        training = self.for_training()
        return training, training.cut


def split_text(
    text: str, options: VocabOptions, starts: Sequence[int] = (0,), casing: Casing | None = None
) -> SplitText:
    """Split a book into tokens, and hold out a tenth.

    `starts` are where the book's files begin. The `casing` is the text's own unless given.
    """
    casing = casing or casing_of(text)
    texts = [plain_spelling(text[start:stop]) for start, stop in pairwise([*starts, len(text)])]
    if not options.keep_lines:
        texts = mend_broken_words(texts)
    form_numbers: dict[str, int] = defaultdict(count().__next__)
    files = [_numbered(written_tokens(file, options), form_numbers) for file in texts]
    _add_breaks(files, options, form_numbers)
    forms = list(form_numbers)

    if options.is_list:
        is_break = np.array([form.endswith(BREAK) for form in forms])
        form_stream, cut = hold_out_items(lines_of(np.concatenate(files), is_break))
    else:
        is_ending = np.array([form in ENDINGS or form.endswith(BREAK) for form in forms], bool)
        form_stream, cut = hold_out_ends(files, is_ending)

    word_numbers: dict[str, int] = defaultdict(count().__next__)
    word_of_form = _numbered((as_word(form, options, casing) for form in forms), word_numbers)
    return SplitText(
        words=list(word_numbers),
        stream=word_of_form[form_stream],
        cut=cut,
        forms=forms,
        form_stream=form_stream,
        options=options.splitting,
        casing=casing,
    )


def _add_breaks(files: list[np.ndarray], options: VocabOptions, numbers: dict[str, int]) -> None:
    """Add the break or space between each two files, and the break after a list's last item."""
    if options.is_list:
        files[-1] = np.append(files[-1], _numbered([BREAK], numbers))
    elif options.keep_paragraphs and not options.keep_lines:
        files[:-1] = [np.append(file, _numbered([BREAK], numbers)) for file in files[:-1]]
    elif not options.keep_lines and len(files) > 1:
        forms = list(numbers)
        for file in filter(len, files[1:]):
            file[0] = numbers[" " + forms[file[0]]]


def _numbered(tokens: Iterable[str], numbers: dict[str, int]) -> np.ndarray:
    """Each token's number. `numbers` gives the next number to a token that has none yet."""
    return np.fromiter(map(numbers.__getitem__, tokens), np.int32)
