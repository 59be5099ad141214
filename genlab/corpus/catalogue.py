"""Public-domain novels to download from Project Gutenberg."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from genlab.common.errors import GenlabError
from genlab.common.fetching import FetchError, fetch
from genlab.common.files import read_json, write_file
from genlab.corpus.clean import is_whole_ebook

DEFAULT_URL = "https://www.gutenberg.org"
MIRROR_URL = "https://gutenberg.pglaf.org"  # asked first, since the main site is for people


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
    data = _fetch_from_any_site(listing)
    with suppress(OSError):  # a full disk only costs a second download
        cache.mkdir(parents=True, exist_ok=True)
        write_file(path, data)
    return name, data


def _fetch_from_any_site(listing: Listing) -> bytes:
    chosen = os.environ.get("GENLAB_GUTENBERG_URL")
    if chosen and not chosen.startswith(("http://", "https://")):
        raise GenlabError("GENLAB_GUTENBERG_URL must start with http:// or https://.")
    for site in [chosen.rstrip("/")] if chosen else [MIRROR_URL, DEFAULT_URL]:
        try:
            data = fetch(f"{site}/cache/epub/{listing.number}/pg{listing.number}.txt")
        except FetchError as error:
            cause = str(error)
            continue
        if is_whole_ebook(data.decode(errors="replace")):
            return data
        cause = "what came was not the whole book (a Wi-Fi sign-in page, perhaps)"
    raise GenlabError(
        f"Could not download {listing.title}: {cause}. Try again later, or use the bundled story."
    )
