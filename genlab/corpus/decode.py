"""Bytes -> text, or a refusal that says what kind of binary file they are."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import regex

from genlab.common.errors import GenlabError
from genlab.common.limits import check_text_size
from genlab.common.wording import count
from genlab.corpus.clean import one_line
from genlab.corpus.extract import Reading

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
UTF16 = (BOM_UTF16_LE, BOM_UTF16_BE)
NON_ASCII = regex.compile(r"[^\x00-\x7f]")
# Signs of a wrong guess: "wzi¹æ", "naÔve", "Ïàðîì", "cafй".
GARBLED = regex.compile(
    r"\ufffd|\p{L}(?![\x00-\x7f´])[\p{S}\p{No}\p{C}¿¡]\p{L}|\p{Ll}(?![A-Z])\p{Lu}|[À-ÿ]{4}"
    r"|[a-z][\p{Cyrillic}\p{Greek}\p{Hebrew}\p{Arabic}]"
)

SIGNATURE_BYTES = 1_024  # every signature lies within this much of a file
RTF = re.compile(r"\s*\{\\rtf")
WAY_OUT = "Use a text, Markdown, EPUB, HTML, .docx, .odt, RTF, PDF, table or subtitle file."
UNSUPPORTED = f"which is not a supported type. {WAY_OUT}"
BINARY = "a binary file, not text or any supported type. Save it as UTF-8 text."
SIGNATURES = {
    "a MIDI file, not text. Use it on the Music page.": rb"MThd\x00\x00|RIFF....RMID",
    "a compressed archive, but not a zip. Unpack it first.": rb"\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ"
    rb"|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar(?:[\x00 ]{2}|\x0000)",
    f"an old or password-locked Office document, {UNSUPPORTED}": rb"\xd0\xcf\x11\xe0",
    f"a Kindle book, {UNSUPPORTED}": rb".{60}BOOKMOBI|\xeaDRMION",
    f"a DjVu scan, {UNSUPPORTED}": rb"AT&TFORM",
    f"a PostScript file, {UNSUPPORTED}": rb"%!PS",
    f"a picture, {UNSUPPORTED}": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP"
    rb"|BM....\x00{4}|\x00...ftyp(?:hei[cx]|mif1|avif)",
    f"a sound or video file, {UNSUPPORTED}": rb"RIFF....(?:WAVE|AVI )|FORM....AIF|ID3[\x02-\x04]"
    rb"|OggS\x00|fLaC[\x00\x80]|\x00...ftyp|\x1a\x45\xdf\xa3",
    f"a database or a data file, {UNSUPPORTED}": rb"SQLite format 3\x00|PAR1\x15|ARROW1\x00"
    rb"|\x93NUMPY|\x89HDF",
    f"a program, {UNSUPPORTED}": rb"\x7fELF|MZ.\x00|\xcf\xfa\xed\xfe",
}
ZIP_SIGNATURES = {
    "a PowerPoint presentation": "ppt/presentation.xml",
    "a Pages or Numbers document": "Index/Document.iwa",
    "a binary Excel workbook": "xl/workbook.bin",
}
# A folder with the first two files is a run, and one with the other two is for transformers.
MODEL_FOLDERS = (("run.json", "vocabulary.json"), ("model.safetensors", "tokenizer.json"))
# What a model keeps in its folder. Any other file there is the person's own.
MODEL_FILE = re.compile(
    r"(?:run|vocabulary|progress|tokenizer|\w*config)\.json|text\.txt|fingerprints\.bin|README\.md"
    r"|(?:earlier/)?\w+\.safetensors|\w+\.py"
)

# Controls other than white space and escape; private-use and unassigned code points.
NEVER_TYPED = regex.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f\p{Co}\p{Cn}]")
BINARY_SHARE = 0.05  # random bytes have twice this share of them, in any encoding
SAMPLE_CHARACTERS = 100_000


class Decoded(NamedTuple):
    text: str  # without its BOM; a broken character is U+FFFD
    encoding: str
    # A guessed encoding is reported: as a note, or as a warning if the text looks garbled.
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def decode(name: str, data: bytes, encoding: str | None = None) -> Decoded:
    """The text of a file, in the given encoding or else in the likeliest. Refuses a binary file."""
    if not data:
        raise GenlabError(f"{name} is empty. Choose a file with text in it.")
    if kind := known_binary(data):
        raise GenlabError(f"{name} is {kind}")
    check_text_size(name, len(data))
    decoded = _guess(name, data) if encoding is None else _decode_as(data, encoding)
    sample = decoded.text[:SAMPLE_CHARACTERS]
    if RTF.match(sample):
        raise GenlabError(f"{name} is an RTF document, not plain text. Save it as plain text.")
    if len(NEVER_TYPED.findall(sample)) > max(1, BINARY_SHARE * len(sample)):
        if encoding is None:
            raise GenlabError(f"{name} is {BINARY}")
        raise GenlabError(
            f"{name} is a binary file, or its encoding is not {encoding}. Choose another encoding."
        )
    return decoded


def among_others(data: bytes, reading: Reading) -> Reading:
    """The reading for one of several files. The encoding that they share is not for Unicode."""
    is_unicode = reading.encoding and (is_utf8(data) or _is_ascii(data) or data.startswith(UTF16))
    return replace(reading, encoding=None) if is_unicode else reading


def _is_ascii(data: bytes) -> bool:
    """UTF-16 and ISO-2022 may use only ASCII's bytes too, but with zeros or escapes among them."""
    return data.isascii() and not re.search(rb"\0|\x1b\$", data)


def _decode_as(data: bytes, encoding: str) -> Decoded:
    check_encoding(encoding)
    return Decoded(data.decode(encoding, errors="replace").removeprefix("\ufeff"), encoding)


def _guess(name: str, data: bytes) -> Decoded:
    if _is_ascii(data):
        return _decode_as(data, "ASCII")
    if is_utf8(data):  # chardet would give up on UTF-8 at one stray byte
        return _decode_as(data, "utf-8")

    import chardet

    seen = data.replace(b"\r", b"\n")  # CR line ends would sway chardet toward Mac Roman
    seen = regex.sub(rb"\A[A-Za-z]{2}", b"  ", seen)  # or it takes "BMW" for a bitmap's signature
    # Without the superset, Windows-1252 whose first curly quote comes late is read as Latin-1.
    encoding = chardet.detect(seen, max_bytes=len(seen), prefer_superset=True)["encoding"]
    if encoding is None:
        raise GenlabError(f"{name} is {BINARY}")
    decoded = _decode_as(data, encoding)
    first = NON_ASCII.search(decoded.text)
    if not first or encoding.lower().startswith("utf-"):
        return decoded
    passage = one_line(decoded.text[max(first.start() - 20, 0) : first.start() + 60])
    guess = (
        f"The encoding of {name} is a guess: {encoding}. If “{passage}” looks "
        "garbled, choose another, with Read as on the page or --encoding in a command."
    )
    if len(GARBLED.findall(decoded.text)) > len(NON_ASCII.findall(decoded.text)) / 100:
        return decoded._replace(warnings=(guess,))
    return decoded._replace(notes=(guess,))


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


def unreadable_characters(name: str, text: str) -> list[str]:
    """A warning, if decoding left any."""
    broken = text.count("\ufffd")
    warning = f"{name} has {count(broken, 'unreadable character')}, shown as \ufffd."
    return [warning] if broken else []


def known_binary(data: bytes) -> str:
    """What kind of binary file this is, with the way out. Empty if it has no known signature."""
    return next((kind for kind, sign in SIGNATURES.items() if re.match(sign, data, re.DOTALL)), "")


def refuse_known_zip(name: str, paths: Collection[str]) -> None:
    """Many formats are zips. Their insides are not a person's texts."""
    if paths and len(model_files(paths)) == len(paths):
        raise GenlabError(f"{name} is a trained model, not text. Import it on the Models page.")
    for kind, member in ZIP_SIGNATURES.items():
        if member in paths:
            raise GenlabError(f"{name} is {kind}, {UNSUPPORTED}")


def model_files(paths: Collection[str]) -> set[str]:
    """The paths that belong to models. People save their runs in their book's folder."""
    folders = {
        path.removesuffix(first)
        for path in paths
        for first, second in MODEL_FOLDERS
        if path.rpartition("/")[2] == first and path.removesuffix(first) + second in paths
    }
    return {
        path
        for path in paths
        for folder in folders
        if path.startswith(folder) and MODEL_FILE.fullmatch(path, len(folder))
    }
