"""A vocabulary as a tokenizer.json: genlab's splitting, said in the tokenizers library's steps."""

from collections.abc import Iterator
from itertools import starmap

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from genlab.export.splitting import stand_ins, tidying
from genlab.vocab import UNK, Vocabulary
from genlab.vocab.marks import STRAIGHT
from genlab.vocab.scripts import GAP, UNSPACED, is_mark
from genlab.vocab.split import marker_pattern, token_pattern
from genlab.vocab.subwords import SubwordTokenizer

START = "\U000f0000"  # a private-use character, which stands for the text's start
ENDINGS = r"(?:s|t|d|m|ll|re|ve)\b"
# The spaces that decoding removes, whatever the book: in "it ' s", "l ' eau" and Chinese.
STRAY_SPACES = (
    rf" (?=['’] {ENDINGS})|(?<=['’]) (?={ENDINGS})"
    r"|(?<=\b[odljnc]|\bqu) (?=['’] )|(?<=\b[odljnc] ['’]|\bqu ['’]) "
    rf"|(?<=[{UNSPACED}{GAP}\n]) | (?=[{UNSPACED}{GAP}\n])"
)


def export_tokenizer(vocabulary: Vocabulary) -> Tokenizer:
    if isinstance(vocabulary.tokenizer, SubwordTokenizer):
        tokenizer = Tokenizer(_byte_pairs(vocabulary, vocabulary.tokenizer))
    else:
        tokenizer = Tokenizer(models.WordLevel(vocabulary.token_to_index, unk_token=UNK))
    tokenizer.normalizer = normalizers.Sequence(list(_normalising(vocabulary)))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(list(_splitting(vocabulary)))
    tokenizer.decoder = decoders.Sequence(list(_decoding(vocabulary)))
    return tokenizer


def _normalising(vocabulary: Vocabulary) -> Iterator[normalizers.Normalizer]:
    options = vocabulary.options
    yield normalizers.NFC()
    yield from starmap(_replace, tidying(vocabulary))
    if not options.keep_case:
        if vocabulary.prose.casing == "turkish":
            yield _replace("I", "ı")
        yield _replace("İ", "i")
        yield _replace(r"(?<=\p{L})Σ(?!\p{L})", "ς")
        yield normalizers.Lowercase()
    yield from starmap(_replace, stand_ins(vocabulary))
    if options.kind == "char" and options.keep_lines and not vocabulary.is_exact:
        yield normalizers.Prepend(START)


def _splitting(vocabulary: Vocabulary) -> Iterator[pre_tokenizers.PreTokenizer]:
    options = vocabulary.options
    markers = marker_pattern([*options.markers, UNK])
    if vocabulary.is_exact:
        yield _keep_matches(rf"{markers}|[\s\S]")
    elif options.kind == "char":
        # Each word gets a space in front, but one that opens a line stays behind its break.
        lead_in = rf"[{START}\n]*" if options.keep_lines else ""
        yield _keep_matches(rf"{lead_in}(?!{START})(?:{token_pattern(options)})| \z")
        yield pre_tokenizers.Metaspace(" ", split=False)
        unspaced = marker_pattern([*options.markers, START, *["\n"] * options.keep_lines])
        yield _keep_matches(f"{markers}|[^ {START}]| (?!{unspaced})")
    else:
        yield _keep_matches(token_pattern(options))
    if options.kind == "subword":
        yield pre_tokenizers.ByteLevel(add_prefix_space=True, use_regex=False)


def _decoding(vocabulary: Vocabulary) -> Iterator[decoders.Decoder]:
    """Each mark gets the spaces that the book gives it between two words. No capital comes back.

    A first word keeps the space before it, because the pipeline decodes the new tokens alone.
    """
    if vocabulary.options.kind == "word":
        yield decoders.Replace(_regex(r"\A"), " ")
    elif vocabulary.options.kind == "subword":
        yield decoders.ByteLevel()
    yield decoders.Fuse()
    if not vocabulary.is_exact:
        stray = [STRAY_SPACES]
        for mark in sorted({*"".join(vocabulary.entries)} - {*STRAIGHT, *" <>"}):
            if is_mark(mark):
                _, own, following = vocabulary.prose.write(["so", mark, "on"], vocabulary.options)
                stray += [rf" (?=\x{{{ord(mark):x}}})"] * (own[0] != " ")
                stray += [rf"(?<=\x{{{ord(mark):x}}}) "] * (following[0] != " ")
        yield decoders.Replace(_regex("|".join(stray)), "")
    yield decoders.Replace(GAP, " ")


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
