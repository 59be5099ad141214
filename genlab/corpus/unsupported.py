"""Recognising files that are not text, so that a refusal can say what they are."""

import re
from collections.abc import Collection

import regex

from genlab.corpus.decoding import Decoded, binary_file, decode
from genlab.corpus.extract import WAY_OUT
from genlab.errors import GenlabError

SIGNATURE_BYTES = 1_024  # every signature lies within this much of a file
MIDI = re.compile(rb"MThd\x00\x00|RIFF....RMID", re.DOTALL)
COMPRESSED = re.compile(
    rb"\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\x00 ]{2}"
    rb"|.{257}ustar\x0000",
    re.DOTALL,
)
SIGNATURES = {
    "an RTF document": rb"\{\\rtf",
    "an old or password-locked Office document": rb"\xd0\xcf\x11\xe0",
    "a Kindle book": rb".{60}BOOKMOBI|\xeaDRMION",
    "a FictionBook": rb".{0,200}<FictionBook",
    "a DjVu scan": rb"AT&TFORM",
    "a PostScript file": rb"%!PS",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|BM....\x00{4}"
    rb"|\x00...ftyp(?:hei[cx]|mif1|avif)",
    "a sound or video file": rb"RIFF....(?:WAVE|AVI )|FORM....AIF|ID3[\x02-\x04]|OggS\x00"
    rb"|fLaC[\x00\x80]|\x00...ftyp|\x1a\x45\xdf\xa3",
    "a database or a data file": rb"SQLite format 3\x00|PAR1\x15|ARROW1\x00|\x93NUMPY|\x89HDF",
    "a program": rb"\x7fELF|MZ.\x00|\xcf\xfa\xed\xfe",
}
ZIP_SIGNATURES = {
    "an OpenDocument file": "content.xml",
    "a PowerPoint presentation": "ppt/presentation.xml",
    "a Pages or Numbers document": "Index/Document.iwa",
    "a binary Excel workbook": "xl/workbook.bin",
}
# The files of a run, and of an export for transformers. The first two tell each kind of folder.
MODEL_FOLDERS = (
    "run.json vocabulary.json model.safetensors previous.safetensors swapping.safetensors "
    "progress.json text.txt fingerprints.bin",
    "model.safetensors tokenizer.json tokenizer_config.json config.json generation_config.json "
    "README.md modeling_genlab.py gpt.py pointer.py cache.py config.py errors.py limits.py "
    "wording.py",
)

# Controls other than white space and escape; private-use and unassigned code points.
NEVER_TYPED = regex.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f\p{Co}\p{Cn}]")
BINARY_SHARE = 0.05  # random bytes have twice this share of them, in any encoding
SAMPLE_CHARACTERS = 100_000


def refuse_known_binary(name: str, data: bytes) -> None:
    if MIDI.match(data):
        raise GenlabError(f"{name} is a MIDI file, not text. Use it on the Music page.")
    if COMPRESSED.match(data):
        raise GenlabError(f"{name} is a compressed archive, but not a zip. Unpack it first.")
    for kind, signature in SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            raise _unsupported(name, kind)


def refuse_known_zip(name: str, paths: Collection[str]) -> None:
    """Many formats are zips. Their insides are not a person's texts."""
    if paths and len(model_files(paths)) == len(paths):
        raise GenlabError(f"{name} is a trained model, not text. Import it on the Models page.")
    for kind, member in ZIP_SIGNATURES.items():
        if member in paths:
            raise _unsupported(name, kind)


def model_files(paths: Collection[str]) -> set[str]:
    """The paths that belong to models. People save their runs in their book's folder."""
    found: set[str] = set()
    for folder in {path[: path.rfind("/") + 1] for path in paths}:
        for names in MODEL_FOLDERS:
            own = [folder + name for name in names.split()]
            if own[0] in paths and own[1] in paths:
                found.update(path for path in own if path in paths)
    return found


def decode_text_file(name: str, data: bytes, encoding: str | None) -> Decoded:
    """`decode`, unless the file is binary. Any bytes decode as something, most often UTF-16."""
    refuse_known_binary(name, data)
    decoded = decode(name, data, encoding)
    sample = decoded.text[:SAMPLE_CHARACTERS]
    if len(NEVER_TYPED.findall(sample)) > max(1, BINARY_SHARE * len(sample)):
        if encoding is None:
            raise binary_file(name)
        raise GenlabError(
            f"{name} is a binary file, or its encoding is not {encoding}. Choose another encoding."
        )
    return decoded


def _unsupported(name: str, kind: str) -> GenlabError:
    return GenlabError(f"{name} is {kind}, which is not a supported type. {WAY_OUT}")
