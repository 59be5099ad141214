"""Splitting a book into word tokens: runs of letters and digits, and single marks.

    'It’s late, Anna.'  ->  it ’ s late , anna .

The patterns are written so that Python, JavaScript and the tokenizers library can all read them.
Each export takes them from here, and so gives a prompt the same indexes.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal

import numpy as np
import regex

from genlab.common import limits
from genlab.vocab.detokenize import Prose, learn_prose
from genlab.vocab.held_out import (
    ENDINGS,
    hold_out_ends,
    hold_out_items,
    lines_of,
    repeated_items,
    repeated_passages,
)
from genlab.vocab.options import VocabOptions
from genlab.vocab.scripts import (
    BREAK,
    EMOJI,
    GAP,
    HYPHEN,
    SPACED_PHRASES,
    UNK,
    UNSPACED,
    Casing,
    casing_of,
    is_mark,
    lower,
)

Repeats = Literal["none", "left out", "kept"]
FEWEST_LEFT = 100  # repeats stay in training if fewer tokens than this would be left without them

LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]&&[^{UNSPACED}]]"
JOINER = "[\u200c\u200d]"  # Hindi and Persian shape letters with these, inside a word

LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
NOTHING = "(?!)"  # a pattern that never matches
BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
PHRASE_SCRIPT = regex.compile(f"[{SPACED_PHRASES}]")
CHUNK = regex.compile(r"(?s).{1,200000}[^ \n]{0,1000}")  # ends between words, if there are any

BROKEN = regex.compile(rf"\m(\p{{L}}++)({HYPHEN})[^\S\n]*+\n[^\S\n]*+(?=(\p{{L}}++))")
AT_LINE_END = regex.compile(rf"{HYPHEN}[^\S\n]*\n(?<=\p{{L}}{HYPHEN}\s+)")  # a quicker first look
WORD = regex.compile(rf"\p{{L}}++(?:{HYPHEN}\p{{L}}++)?")


def token_pattern(options: VocabOptions) -> str:
    """A word, an emoji, or any other single character with its accents.

    `options.steps` names the refinements that apply. A new run has them all, and a saved run
    keeps its own, so that its indexes never change.
    """
    longest = limits.TOKEN_CHARACTERS
    inside = f"[{JOINER}{HYPHEN}]" if options.hyphens == "keep" else JOINER
    choices = [rf"[A-Za-z]{{1,{longest}}}(?=[ ,.\n])"]  # most words, matched more quickly
    if "emoji" in options.steps:
        choices.append(EMOJI)
    choices.append(rf"{LETTER}(?:{LETTER}|{inside}(?={LETTER})){{0,{longest - 1}}}")
    if options.hyphens == "keep":
        choices.append("--")
    return "|".join([*choices, r"[^ \n]\p{M}{0,8}"])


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
    starts: tuple[int, ...]  # where in the text each file began

    def __len__(self) -> int:
        return len(self.stream)

    def tokens(self, start: int = 0, stop: int | None = None) -> list[str]:
        return [self.words[i] for i in self.stream[start:stop].tolist()]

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


def split_text(
    text: str, options: VocabOptions, starts: Sequence[int] = (0,), casing: Casing | None = None
) -> SplitText:
    """Split a book into tokens, and hold out a tenth.

    `starts` are where the book's files begin. The `casing` is the text's own unless given.
    """
    if casing is None:
        casing = casing_of(text) if "dotted_i" in options.steps else "unicode"
    form_numbers: dict[str, int] = {}
    files = [
        _numbered(written_tokens(file, options, options.markers), form_numbers)
        for file in _mended([text[a:b] for a, b in pairwise([*starts, len(text)])], options)
    ]
    _add_breaks(files, options, form_numbers)
    forms = list(form_numbers)

    if options.is_list:
        is_break = np.array([form == BREAK for form in forms])
        form_stream, cut = hold_out_items(lines_of(np.concatenate(files), is_break))
    else:
        is_ending = np.array([form in ENDINGS for form in forms], bool)
        form_stream, cut = hold_out_ends(files, is_ending)

    word_numbers: dict[str, int] = {}
    word_of_form = _numbered((as_word(form, options, casing) for form in forms), word_numbers)
    return SplitText(
        words=list(word_numbers),
        stream=word_of_form[form_stream],
        cut=cut,
        forms=forms,
        form_stream=form_stream,
        options=options.splitting,
        casing=casing,
        starts=tuple(starts),
    )


def split_typed(text: str, options: VocabOptions) -> list[str]:
    """Split a prompt. A typed <UNK> stays one token, if the vocabulary has an UNK entry."""
    has_unk = options.kind != "subword" and not options.no_unk
    whole = (*options.markers, UNK) if has_unk else options.markers
    [text] = _mended([text.encode(errors="replace").decode()], options)
    return list(written_tokens(text, options, whole))


def as_word(form: str, options: VocabOptions, casing: Casing) -> str:
    """' The' -> 'the'"""
    word = form.lstrip(" ")
    if options.keep_case or word in options.markers or word == UNK:
        return word
    return lower(word, casing)


def _mended(files: list[str], options: VocabOptions) -> list[str]:
    """The files in their plain spelling, with the words that a line's end broke rejoined."""
    files = [plain_spelling(file, options) for file in files]
    if not joins_broken_words(options):
        return files
    broken_words = BrokenWords("".join(files))
    return [broken_words.mend(file) for file in files]


def _add_breaks(files: list[np.ndarray], options: VocabOptions, numbers: dict[str, int]) -> None:
    """Add the break or space between each two files, and the break after a list's last item."""
    if options.is_list:
        files[-1] = np.append(files[-1], _numbered([BREAK], numbers))
    elif options.keep_paragraphs and not options.keep_lines:
        files[:-1] = [np.append(file, _numbered([BREAK], numbers)) for file in files[:-1]]
    elif not options.keep_lines and len(files) > 1:
        forms = list(numbers)
        for file in filter(len, files[1:]):
            file[0] = numbers.setdefault(" " + forms[file[0]], len(numbers))


def _numbered(tokens: Iterable[str], numbers: dict[str, int]) -> np.ndarray:
    """Each token's number. One that has none yet is given the next."""
    return np.fromiter((numbers.setdefault(token, len(numbers)) for token in tokens), np.int32)


def marker_pattern(markers: Sequence[str]) -> str:
    """Any of the markers, longest first. END does not match inside FRIEND."""
    patterns = []
    for marker in sorted(markers, key=len, reverse=True):
        before = r"(?<![\p{L}\p{N}])" if marker[0].isalnum() else ""
        after = r"(?![\p{L}\p{N}])" if marker[-1].isalnum() else ""
        patterns.append(before + regex.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", marker) + after)
    return f"(?:{'|'.join(patterns) or NOTHING})"


def phrase_space_pattern(options: VocabOptions) -> str:
    """A space that works as punctuation, as in Thai, and so is a token."""
    pattern = f"(?<=[{SPACED_PHRASES}]) | (?=[{SPACED_PHRASES}])"
    return pattern if "phrase_spaces" in options.steps else NOTHING


def ligatures(options: VocabOptions) -> dict[str, str]:
    return LIGATURES if "ligatures" in options.steps else {}


def joins_broken_words(options: VocabOptions) -> bool:
    return "broken_words" in options.steps and not options.keep_lines


def plain_spelling(text: str, options: VocabOptions) -> str:
    """One spelling for letters that look the same: é as one character, and ﬁ as two."""
    text = unicodedata.normalize("NFC", text)
    for ligature, letters in ligatures(options).items():
        text = text.replace(ligature, letters)
    return text


def tidy_markers(markers: Iterable[str]) -> tuple[str, ...]:
    """The typed markers, each once, and spelled as the text will be."""
    typed = (marker.encode(errors="replace").decode() for marker in markers)
    plain = (" ".join(plain_spelling(marker, VocabOptions()).split()) for marker in typed)
    return tuple(dict.fromkeys(plain))


def written_tokens(text: str, options: VocabOptions, whole: Sequence[str]) -> Iterator[str]:
    """The tokens with their capitals and any space before: 'It is.' -> 'It', ' is', '.'

    Each string in `whole` is one token, wherever it stands.
    """
    markers = marker_pattern(whole)
    if options.hyphens == "drop":
        text = regex.sub(f"{markers}(*SKIP)(*FAIL)|{HYPHEN}" if whole else HYPHEN, " ", text)
    text = _single_spaced(text, options)
    pattern = regex.compile(rf" ?(?:{token_pattern(options)})|\n", regex.V1)
    pieces = regex.split(f"( ?{markers})", text, flags=regex.V1) if whole else [text]
    for number, piece in enumerate(pieces):
        if number % 2:  # `split` puts the markers at the odd places
            yield piece
            continue
        if PHRASE_SCRIPT.search(piece):
            piece = regex.sub(phrase_space_pattern(options), GAP, piece)
        for chunk in CHUNK.finditer(piece):  # so that a long book is never one list of strings
            yield from pattern.findall(chunk[0])


def _single_spaced(text: str, options: VocabOptions) -> str:
    """One space between words, and a BREAK only where it is to be a token."""
    if options.keep_lines:
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return BREAK.join(" ".join(line.split()) for line in lines)
    paragraphs = (" ".join(paragraph.split()) for paragraph in BLANK_LINE.split(text))
    return (BREAK if options.keep_paragraphs else " ").join(filter(None, paragraphs))


class BrokenWords:
    """Mends words that a printer broke with a hyphen at the end of a line.

    The rest of the text tells whether "won-/derful" is "wonderful" or "won-derful".
    """

    def __init__(self, text: str) -> None:
        self.spellings: Counter[str] = Counter()  # of the words that are not broken
        self.mostly_compounds = False
        self.found = bool(AT_LINE_END.search(text))
        if not self.found:
            return
        text = text.lower()
        self.spellings.update(word[0] for word in WORD.finditer(text))
        breaks = BROKEN.findall(text)
        self.spellings.subtract(half for head, _, tail in breaks for half in (head, tail))
        whole = sum(self.spellings[head + tail] > 0 for head, _, tail in breaks)
        hyphenated = sum(self.spellings["".join(parts)] > 0 for parts in breaks)
        self.mostly_compounds = hyphenated > whole

    def mend(self, text: str) -> str:
        return BROKEN.sub(self._replacement, text) if self.found else text

    def _replacement(self, broken: regex.Match[str]) -> str:
        """What takes the place of the first half, its hyphen and the line break."""
        head, hyphen, tail = broken.groups()
        whole, hyphenated = self._count(head + tail), self._count(head + hyphen + tail)
        if whole > hyphenated:
            return head
        if hyphenated or (head[-1].islower() and tail[0].isupper()):
            return head + hyphen
        if self._count(head) > 0 and self._count(tail) > 0:
            return broken[0]  # it may be "hind- and fore-legs"
        return head + hyphen if self.mostly_compounds else head

    def _count(self, word: str) -> int:
        return self.spellings[word.lower()]
