"""Bytes -> text."""

from genlab.corpus.extract import check_size
from genlab.errors import GenlabError


def decode(name: str, data: bytes) -> tuple[str, str]:
    """The text of a file and the name of its encoding. A broken character becomes U+FFFD."""
    import chardet

    if not data:
        raise GenlabError(f"{name} is empty. Choose a file with text in it.")
    check_size(name, len(data))
    seen = data.replace(b"\r", b"\n")  # CR line ends would sway chardet toward Mac Roman
    # Without the superset, Windows-1252 whose first curly quote comes late is read as Latin-1.
    encoding = chardet.detect(seen, max_bytes=len(seen), prefer_superset=True)["encoding"]
    if encoding is None:
        raise GenlabError(
            f"{name} is a binary file, not text or any supported type. Save it as UTF-8 text."
        )
    return data.decode(encoding, errors="replace"), encoding


def decode_text(name: str, data: bytes) -> str:
    """The text of a file in any encoding, without its BOM and otherwise as written."""
    return decode(name, data)[0]
