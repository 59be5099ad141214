"""EPUB 2 and 3 -> the chapters' text, in reading order."""

import posixpath
from collections import Counter
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from genlab.corpus.decoding import decode_text
from genlab.corpus.extract import Extract, damaged, left_out, read_markup
from genlab.corpus.html import html_to_text
from genlab.errors import GenlabError
from genlab.wording import count

ENCRYPTION = "META-INF/encryption.xml"


def read_epub(name: str, archive: ZipFile) -> Extract:
    try:
        chapters = _reading_order(name, archive)
        # Unlocked books also encrypt their fonts, so only an encrypted chapter means DRM.
        if _encrypted(name, archive).intersection(chapters):
            raise GenlabError(f"{name} is locked with DRM. Use a DRM-free copy of the book.")
        markups = read_markup(name, archive, *chapters)
    except (KeyError, IndexError, etree.XMLSyntaxError) as error:
        raise damaged(name) from error
    texts = []
    removed: Counter[str] = Counter()
    for markup in filter(None, markups):
        text, others = html_to_text(name, decode_text(f"A chapter of {name}", markup))
        texts.append(text)
        removed += others
    form = f"an EPUB of {count(len(chapters), 'section')}"
    return Extract("\n\n".join(texts), form, left_out(removed))


def _reading_order(name: str, archive: ZipFile) -> list[str]:
    """The container names the package, whose spine lists the chapters by their manifest ids."""
    container = _parse(name, archive, "META-INF/container.xml")
    path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = _parse(name, archive, path)
    manifest = {item.get("id"): item for item in package.iter("{*}item")}
    spine = [manifest[reference.get("idref")] for reference in package.iter("{*}itemref")]
    return [
        posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.attrib["href"])))
        for item in spine
        if not item.get("media-type", "").startswith("image/")
    ]


def _encrypted(name: str, archive: ZipFile) -> set[str]:
    if ENCRYPTION not in archive.namelist():
        return set()
    references = _parse(name, archive, ENCRYPTION).iter("{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}


def _parse(name: str, archive: ZipFile, path: str) -> etree._Element:
    [markup] = read_markup(name, archive, path)
    return etree.fromstring(markup, etree.XMLParser(resolve_entities=False))
