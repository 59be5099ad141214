"""EPUB 2 and 3 -> the chapters' text, in reading order."""

import posixpath
import unicodedata
from collections import Counter
from dataclasses import replace
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo

from lxml import etree

from genlab.common.errors import GenlabError
from genlab.common.wording import count, left_out
from genlab.common.zips import damaged, members_by_path
from genlab.corpus.decode import Decoded, decode
from genlab.corpus.extract import Extract, Reading, read_markup
from genlab.corpus.formats.html import expand_cdata, is_from_ao3, render_page

CONTAINER = "META-INF/container.xml"
ENCRYPTION = "META-INF/encryption.xml"
TITLE = "{http://purl.org/dc/elements/1.1/}title"


class _EpubFiles:
    """An EPUB's files, by their paths from its top folder."""

    def __init__(self, name: str, archive: ZipFile, folder: str) -> None:
        self.name, self.archive = name, archive
        self.exact = {
            path.removeprefix(folder): member
            for path, member in members_by_path(archive).items()
            if path.startswith(folder)
        }
        # A book made on Windows or macOS may link to "Café.xhtml" and hold "café.xhtml".
        self.loose = {_loosely(path): member for path, member in self.exact.items()}

    def find(self, path: str) -> ZipInfo:
        return self.exact.get(path) or self.loose[_loosely(path)]

    def parse(self, path: str) -> etree._Element:
        [markup] = read_markup(self.name, self.archive, [self.find(path)])
        return etree.fromstring(markup.lstrip(), etree.XMLParser(resolve_entities=False))


def read_epub(name: str, archive: ZipFile, reading: Reading, folder: str = "") -> Extract:
    """Read the EPUB that is this archive, or that lies unpacked in `folder` inside it."""
    files = _EpubFiles(name, archive, folder)
    try:
        # The container names the package, whose spine lists the chapters by their manifest ids.
        package_path = files.parse(CONTAINER).findall(".//{*}rootfile")[0].attrib["full-path"]
        package = files.parse(package_path)
        paths = _reading_order(package, posixpath.dirname(package_path))
        # Unlocked books also encrypt their fonts, so only an encrypted chapter means DRM.
        if _encrypted(files).intersection(paths):
            raise GenlabError(f"{name} is locked with DRM. Use a DRM-free copy of the book.")
        markups = read_markup(name, archive, [files.find(path) for path in paths])
    except (KeyError, IndexError, etree.XMLSyntaxError) as error:
        raise damaged(name) from error

    chapters = [_decode_chapter(name, markup, reading) for markup in markups if markup]
    # A cover may come before the preface.
    from_ao3 = any(is_from_ao3(chapter.text, reading) for chapter in chapters[:3])
    pages = [render_page(name, chapter.text, chapters_only=from_ao3) for chapter in chapters]
    removed: Counter[str] = Counter()
    for page in pages:
        removed += page.removed
    return Extract(
        name=name,
        format=f"an EPUB of {count(len(paths), 'section')}",
        text="\n\n".join(page.text for page in pages),
        lines="\n\n".join(page.lines.strip() for page in pages if page.lines.strip()),
        title=package.findtext(f".//{TITLE}") or "",
        notes=left_out(removed),
        encoding_guess=next((chapter.guess for chapter in chapters if chapter.guess), None),
    )


def _reading_order(package: etree._Element, folder: str) -> list[str]:
    manifest = {item.get("id"): item for item in package.iter("{*}item")}
    spine = [manifest[reference.get("idref")] for reference in package.iter("{*}itemref")]
    return [
        posixpath.normpath(posixpath.join(folder, unquote(item.attrib["href"])))
        for item in spine
        if not item.get("media-type", "").startswith("image/")
    ]


def _encrypted(files: _EpubFiles) -> set[str]:
    if ENCRYPTION not in files.exact:
        return set()
    references = files.parse(ENCRYPTION).iter("{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}


def _decode_chapter(name: str, markup: bytes, reading: Reading) -> Decoded:
    """Decode a chapter. EPUB requires Unicode, so a chosen encoding applies only if it is not."""
    chapter = decode(f"A chapter of {name}", markup)
    if chapter.guess and reading.encoding:
        chapter = decode(name, markup, reading.encoding)
    return replace(
        chapter,
        text=expand_cdata(chapter.text),
        guess=chapter.guess and replace(chapter.guess, file=name),
    )


def _loosely(path: str) -> str:
    return unicodedata.normalize("NFC", unquote(path)).casefold()
