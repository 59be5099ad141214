"""A vocabulary as a tokenizer.json: genlab's splitting, said in the tokenizers library's steps.

Its patterns are in Oniguruma's syntax. One rule cannot be said so: a word that is hyphenated at a
line's end is joined here, where genlab first looks at how the rest of the text spells it.
"""

from collections.abc import Iterator
from itertools import count

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from genlab.vocab import UNK, VocabOptions, Vocabulary
from genlab.vocab.detokenize import Prose
from genlab.vocab.quotes import CLOSING, OPENING, QUOTE_FAMILIES
from genlab.vocab.scripts import GAP, HYPHEN, UNSPACED, Casing
from genlab.vocab.split import (
    joins_broken_words,
    ligatures,
    marker_pattern,
    phrase_space_pattern,
    token_pattern,
)
from genlab.vocab.subwords import SubwordTokenizer

SPACE, LINE_SPACE = r"[\s\x1c-\x1f]", r"[[\s\x1c-\x1f]&&[^\n]]"
# Private-use characters, which stand in for a moment: for the text's start, for a paragraph
# break, and for each marker.
START, PARAGRAPH, FIRST_MARKER = "\U000f0000", "\U000f0001", 0xF0002
CLOSES = (  # a quotation mark closes if it follows text, or else ends a word
    rf"(?:(?<=[^ \n(\[—{GAP}-])|(?<=[^ \n])(?=.(?:[ \n]|\z)))"
)
# Decoding only mends the commonest spaces, and restores no capitals. A first word keeps the space
# before it, as GPT-2's does, because the pipeline decodes the new tokens alone.
STRAY_SPACES = (
    r" (?=[.,;:!?…)\]”’»\n])|(?<=[(\[“‘«\n]) "
    rf"|(?:(?<=\p{{L}})|\A) (?=' (?:s|t|d|m|ll|re|ve)\b)|(?<=['’]) (?=(?:s|t|d|m|ll|re|ve)\b)"
    rf"|(?<=[{UNSPACED}]) | (?=[{UNSPACED}])"
)


def export_tokenizer(vocabulary: Vocabulary) -> Tokenizer:
    options = vocabulary.options
    if isinstance(vocabulary.tokenizer, SubwordTokenizer):
        tokenizer = Tokenizer(_byte_pairs(vocabulary, vocabulary.tokenizer))
    else:
        tokenizer = Tokenizer(models.WordLevel(vocabulary.token_to_index, unk_token=UNK))
    tokenizer.normalizer = normalizers.Sequence(list(_normalising(options, vocabulary.prose)))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(list(_splitting(options)))
    joining = {
        "word": decoders.Replace(_regex(r"\A"), " "),
        "subword": decoders.ByteLevel(),
        "char": decoders.Fuse(),
    }
    mending = decoders.Replace(_regex(STRAY_SPACES), "")
    tokenizer.decoder = decoders.Sequence([joining[options.kind], decoders.Fuse(), mending])
    return tokenizer


def _normalising(options: VocabOptions, prose: Prose) -> Iterator[normalizers.Normalizer]:
    yield normalizers.NFC()
    for ligature, letters in ligatures(options).items():
        yield _replace(ligature, letters)
    if joins_broken_words(options):
        line_end = rf"{LINE_SPACE}*\n{LINE_SPACE}*"
        yield _replace(rf"(?<=\p{{Ll}}{HYPHEN}){line_end}(?=\p{{Lu}})", "")
        yield _replace(rf"(?<=\p{{L}}){HYPHEN}{line_end}(?=\p{{L}})", "")

    stand_ins = dict(zip(_whole(options), map(chr, count(FIRST_MARKER)), strict=False))
    for marker, stand_in in stand_ins.items():
        yield _replace(marker_pattern([marker]).replace(" ", f"{SPACE}+"), stand_in)
    if options.hyphens == "drop":
        yield _replace(HYPHEN, " ")
    yield from _single_spacing(options)
    yield _replace(phrase_space_pattern(options), GAP)
    yield from _own_quotes(prose)
    if not options.keep_case:
        yield from _lowering(prose.casing)
    for marker, stand_in in stand_ins.items():
        yield _replace(stand_in, marker)
    if options.kind == "char" and options.keep_lines:
        yield normalizers.Prepend(START)


def _single_spacing(options: VocabOptions) -> Iterator[normalizers.Normalizer]:
    if options.keep_lines:
        yield _replace(r"\r\n?", "\n")
        yield _replace(f"{LINE_SPACE}+", " ")
        yield _replace(r" \n ?|\n ", "\n")
    else:
        yield _replace(rf"\A{SPACE}+|{SPACE}+(?<! )\z", "")
        if options.keep_paragraphs:
            yield _replace(rf"{SPACE}*\n{LINE_SPACE}*\n{SPACE}*(?!{SPACE}|\z)", PARAGRAPH)
        yield _replace(f"{SPACE}+", " ")
        yield _replace(PARAGRAPH, "\n")
    # Among characters, the space that begins the next word is a token already.
    yield _replace(r"\A " if options.kind == "char" else r"\A | \z", "")


def _own_quotes(prose: Prose) -> Iterator[normalizers.Normalizer]:
    for family in QUOTE_FAMILIES:
        for role, place in ((CLOSING, CLOSES), (OPENING, f"(?!{CLOSES})")):
            swaps = {mark: prose.own_quote(mark, role) for mark in family}
            for mark, own in swaps.items():
                if own != mark:
                    yield _replace(place + mark, own)


def _lowering(casing: Casing) -> Iterator[normalizers.Normalizer]:
    if casing == "turkish":
        yield _replace("I", "ı")
    if casing != "unicode":
        yield _replace("İ", "i")
    yield _replace(r"(?<=\p{L})Σ(?!\p{L})", "ς")
    yield normalizers.Lowercase()


def _splitting(options: VocabOptions) -> Iterator[pre_tokenizers.PreTokenizer]:
    markers = marker_pattern(_whole(options))
    token = f"(?!{START})(?:{markers}|{token_pattern(options)})"
    if options.kind != "char":
        yield _keep_matches(rf"{token}|\n")
        if options.kind == "subword":
            yield pre_tokenizers.ByteLevel(add_prefix_space=True, use_regex=False)
        return
    # Each word gets a space in front. One that opens a line stays behind its break, and gets none.
    lead_in = rf"[{START}\n]*" if options.keep_lines else ""
    yield _keep_matches(rf"{lead_in}{token}|\n| \z")
    yield pre_tokenizers.Metaspace(" ", split=False)
    unspaced = [marker_pattern(options.markers), START, *[r"\n"] * options.keep_lines]
    yield _keep_matches(f"{markers}|[^ {START}]| (?!{'|'.join(unspaced)})")


def _whole(options: VocabOptions) -> list[str]:
    """The strings that are one token wherever they stand, longest first."""
    whole = options.markers if options.kind == "subword" else (*options.markers, UNK)
    return sorted(whole, key=len, reverse=True)


def _byte_pairs(vocabulary: Vocabulary, tokenizer: SubwordTokenizer) -> models.BPE:
    """The subwords as a BPE model. A marker is one entry, with the space that words get."""
    indexes = {
        _shown(
            f" {entry}".encode() if entry in tokenizer.whole else tokenizer.bytes_of[entry]
        ): index
        for index, entry in enumerate(vocabulary.entries)
    }
    merges = [
        (_shown(left.encode("latin-1")), _shown(right.encode("latin-1")))
        for left, right in tokenizer.merges
    ]
    return models.BPE(indexes, merges, ignore_merges=True)


_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]


def _shown(piece: bytes) -> str:
    """Spell bytes in GPT-2's alphabet, where the unprintable ones become letters from Ā on."""
    return "".join(chr(byte if byte in _PRINTABLE else 256 + _OTHERS.index(byte)) for byte in piece)


def _regex(pattern: str) -> Regex:
    return Regex(pattern.replace("{sc=", "{"))  # Oniguruma names a script without the "sc="


def _replace(pattern: str, replacement: str) -> normalizers.Normalizer:
    return normalizers.Replace(_regex(pattern), replacement)


def _keep_matches(pattern: str) -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(_regex(pattern), "removed", invert=True)
