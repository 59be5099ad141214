"""Public-domain novels to download from Project Gutenberg."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from genlab.corpus.clean import is_whole_ebook
from genlab.errors import GenlabError
from genlab.fetching import FetchError, fetch
from genlab.files import read_json, write_file

DEFAULT_URL = "https://www.gutenberg.org"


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
        data = fetch(f"{base}/cache/epub/{listing.number}/{path.name}")
    except FetchError as error:
        raise _failure(listing, str(error)) from error
    if not is_whole_ebook(data.decode(errors="replace")):
        raise _failure(listing, "what came was not the whole book (a Wi-Fi sign-in page, perhaps)")
    with suppress(OSError):  # a full disk only costs a second download
        cache.mkdir(parents=True, exist_ok=True)
        write_file(path, data)
    return name, data


def _failure(listing: Listing, cause: str) -> GenlabError:
    return GenlabError(
        f"Could not download {listing.title}: {cause}. Try again later, or use the bundled story."
    )
