"""Public-domain novels to download from Project Gutenberg."""

import os
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from genlab.corpus.gutenberg import is_whole_ebook
from genlab.corpus.sizes import check_text_size
from genlab.errors import GenlabError
from genlab.files import read_json, write_file

DEFAULT_URL = "https://www.gutenberg.org"
SILENCE_SECONDS = 15.0  # the longest wait for the server's next bytes
DOWNLOAD_SECONDS = 120.0


@dataclass(frozen=True)
class Listing:
    number: int  # Project Gutenberg's
    title: str
    author: str
    language: str


def read_catalogue(path: Path) -> list[Listing]:
    return [Listing(**fields) for fields in read_json(path)]


def download(listing: Listing, cache: Path) -> tuple[str, bytes]:
    """A file name and contents for `read_book`: from the `cache` folder, once it has them."""
    name = f"{listing.title}.txt"
    path = cache / f"pg{listing.number}.txt"
    with suppress(OSError):
        return name, path.read_bytes()
    base = (os.environ.get("GENLAB_GUTENBERG_URL") or DEFAULT_URL).rstrip("/")
    if not base.startswith(("http://", "https://")):
        raise GenlabError("GENLAB_GUTENBERG_URL must start with http:// or https://.")
    try:
        data = _fetch(listing, f"{base}/cache/epub/{listing.number}/{path.name}")
    except HTTPError as error:
        cause = f"the server answered with error {error.code}"
        if error.code == HTTPStatus.FORBIDDEN:
            cause = "the server refused (error 403), as it does for some countries and networks"
        raise _failure(listing, cause) from error
    except (OSError, HTTPException) as error:
        cause = "you seem to be offline, or the server is not answering"
        if isinstance(getattr(error, "reason", None), ssl.SSLError):
            cause = "the connection is not one that this computer trusts"
        raise _failure(listing, cause) from error
    if not is_whole_ebook(data.decode(errors="replace")):
        raise _failure(listing, "what came was not the whole book (a Wi-Fi sign-in page, perhaps)")
    with suppress(OSError):  # a full disk only costs a second download
        cache.mkdir(parents=True, exist_ok=True)
        write_file(path, data)
    return name, data


def _fetch(listing: Listing, url: str) -> bytes:
    import truststore  # python.org's Python for macOS has no certificates of its own

    request = Request(url, headers={"User-Agent": "genlab"})
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    data = bytearray()
    with urlopen(request, timeout=SILENCE_SECONDS, context=context) as reply:
        while chunk := reply.read1(1 << 16):
            data += chunk
            check_text_size(listing.title, len(data))
            if time.monotonic() > deadline:
                raise _failure(listing, "the connection is too slow")
        if reply.length:  # bytes that were promised and never came
            raise _failure(listing, "the download was cut short")
    return bytes(data)


def _failure(listing: Listing, cause: str) -> GenlabError:
    return GenlabError(
        f"Could not download {listing.title}: {cause}. Try again later, or use the bundled story."
    )
