"""Bytes -> text."""

from codecs import BOM_UTF8
from dataclasses import dataclass

import regex

from genlab.corpus.sizes import check_text_size
from genlab.corpus.tidy import one_line
from genlab.errors import GenlabError

# For a menu: Python's name -> a name to show. Any other encoding that Python knows works too.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "mac_roman": "Western European (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift-JIS)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (EUC-KR)",
}
UNICODE_ENCODINGS = ("utf-8", "utf-16", "utf-32")
NON_ASCII_LETTER = regex.compile(r"[^\P{L}\x00-\x7f]")
NON_ASCII = regex.compile(r"[^\x00-\x7f]")
PASSAGE_CHARACTERS = 80


@dataclass(frozen=True)
class EncodingGuess:
    """A legacy encoding leaves no mark in a file, so only a person can confirm it."""

    file: str
    encoding: str
    passage: str  # with non-ASCII letters, which look garbled if the guess is wrong

    @property
    def warning(self) -> str:
        return (
            f"The encoding of {self.file} is a guess: {self.encoding}. If “{self.passage}” looks "
            "garbled, choose another encoding, such as UTF-8."
        )


@dataclass(frozen=True)
class Decoded:
    text: str  # without its BOM; a broken character is U+FFFD
    encoding: str
    guess: EncodingGuess | None = None


def decode(name: str, data: bytes, encoding: str | None = None) -> Decoded:
    """The text of a file, in the given encoding or else in the likeliest."""
    if not data:
        raise GenlabError(f"{name} is empty. Choose a file with text in it.")
    check_text_size(name, len(data))
    if encoding is not None:
        check_encoding(encoding)
        return Decoded(data.decode(encoding, errors="replace").removeprefix("\ufeff"), encoding)

    if is_utf8(data):  # chardet would give up on UTF-8 at one stray byte
        return Decoded(data.decode("utf-8-sig", errors="replace"), "utf-8")

    import chardet

    seen = data.replace(b"\r", b"\n")  # CR line ends would sway chardet toward Mac Roman
    seen = regex.sub(rb"\A[A-Za-z]{2}", b"  ", seen)  # or it takes "BMW" for a bitmap's signature
    # Without the superset, Windows-1252 whose first curly quote comes late is read as Latin-1.
    encoding = chardet.detect(seen, max_bytes=len(seen), prefer_superset=True)["encoding"]
    if encoding is None:
        raise binary_file(name)
    text = data.decode(encoding, errors="replace")
    if text.isascii() or encoding.lower().startswith(UNICODE_ENCODINGS):
        return Decoded(text, encoding)
    return Decoded(text, encoding, EncodingGuess(name, encoding, _passage(text)))


def is_utf8(data: bytes) -> bool:
    """Whether it has a BOM, or at least as many valid non-ASCII characters as invalid bytes."""
    valid = data.decode(errors="ignore")
    non_ascii = len(valid) - len(valid.encode("ascii", errors="ignore"))
    return data.startswith(BOM_UTF8) or non_ascii >= max(len(data) - len(valid.encode()), 1)


def check_encoding(encoding: str) -> None:
    try:
        b"text\xff".decode(encoding, errors="replace")
    except (LookupError, ValueError) as error:
        raise GenlabError(
            f"“{one_line(encoding)}” is not a known text encoding. "
            "Use a name such as utf-8, windows-1252 or shift-jis."
        ) from error


def binary_file(name: str) -> GenlabError:
    return GenlabError(
        f"{name} is a binary file, not text or any supported type. Save it as UTF-8 text."
    )


def _passage(text: str) -> str:
    """A few words around the first character that depends on the encoding."""
    found = NON_ASCII_LETTER.search(text) or NON_ASCII.search(text)
    assert found
    start = max(0, found.start() - PASSAGE_CHARACTERS // 4)
    start = text.rfind("\n", start, found.start()) + 1 or start
    return one_line(text[start : start + PASSAGE_CHARACTERS].partition("\n")[0])
