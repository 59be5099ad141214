"""EPUB 2 and 3 -> the chapters' text, in reading order."""

import posixpath
import unicodedata
from collections import Counter
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from genlab.common.errors import GenlabError
from genlab.common.wording import count
from genlab.common.zips import damaged, members_by_path
from genlab.corpus.decode import among_others, decode
from genlab.corpus.extract import Extract, Reading, read_markup
from genlab.corpus.formats.html import expand_cdata, is_from_ao3, render_page

CONTAINER = "META-INF/container.xml"
ENCRYPTION = "META-INF/encryption.xml"
TITLE = "{http://purl.org/dc/elements/1.1/}title"


def read_epub(name: str, archive: ZipFile, reading: Reading, folder: str = "") -> Extract:
    """Read the EPUB that is this archive, or that lies unpacked in `folder` inside it."""
    # A book made on Windows or macOS may link to "Café.xhtml" and hold "café.xhtml".
    exact = members_by_path(archive)
    members = {_loosely(path): member for path, member in exact.items()} | exact

    def read(paths: list[str]) -> list[bytes]:
        found = [members.get(folder + path) or members[_loosely(folder + path)] for path in paths]
        return read_markup(name, archive, found)

    def parse(path: str) -> etree._Element:
        return etree.fromstring(read([path])[0].lstrip(), etree.XMLParser(resolve_entities=False))

    try:
        # The container names the package, whose spine lists the chapters by their manifest ids.
        package_path = parse(CONTAINER).findall(".//{*}rootfile")[0].attrib["full-path"]
        package = parse(package_path)
        paths = _reading_order(package, posixpath.dirname(package_path))
        # Unlocked books also encrypt their fonts, so only an encrypted chapter means DRM.
        locked = (
            parse(ENCRYPTION).iter("{*}CipherReference") if folder + ENCRYPTION in exact else ()
        )
        if {unquote(reference.get("URI", "")) for reference in locked}.intersection(paths):
            raise GenlabError(f"{name} is locked with DRM. Use a DRM-free copy of the book.")
        markups = list(filter(None, read(paths)))
    except (KeyError, IndexError, etree.XMLSyntaxError) as error:
        raise damaged(name) from error

    chapters = [decode(name, each, among_others(each, reading).encoding) for each in markups]
    # A cover may come before the preface.
    from_ao3 = any(is_from_ao3(chapter.text, reading) for chapter in chapters[:3])
    pages = [
        render_page(name, expand_cdata(each.text), chapters_only=from_ao3) for each in chapters
    ]
    return Extract(
        name=name,
        format=f"an EPUB of {count(len(paths), 'section')}",
        text="\n\n".join(page.text for page in pages),
        lines="\n\n".join(filter(None, ((page.lines or "").strip() for page in pages))),
        title=package.findtext(f".//{TITLE}") or "",
        notes=[guess for chapter in chapters for guess in chapter.notes][:1],
        removed=sum((page.removed for page in pages), Counter()),
        warnings=[guess for chapter in chapters for guess in chapter.warnings][:1],
    )


def _reading_order(package: etree._Element, folder: str) -> list[str]:
    manifest = {item.get("id"): item for item in package.iter("{*}item")}
    spine = [manifest[reference.get("idref")] for reference in package.iter("{*}itemref")]
    return [
        posixpath.normpath(posixpath.join(folder, unquote(item.attrib["href"])))
        for item in spine
        if not item.get("media-type", "").startswith("image/")
    ]


def _loosely(path: str) -> str:
    return unicodedata.normalize("NFC", unquote(path)).casefold()
