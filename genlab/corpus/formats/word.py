"""A Word document -> the text of its body, with tracked changes accepted."""

from zipfile import ZipFile

from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from genlab.common.errors import GenlabError
from genlab.common.zips import damaged, list_files
from genlab.corpus.extract import Extract, read_markup, with_paragraphs
from genlab.corpus.formats.html import remove_parts

# Strict Open XML is the same format under another namespace.
STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
USUAL_NAMESPACE = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
PROPERTIES = "docProps/core.xml"
NOT_PROSE = {  # by their names in the report
    "drawing": ".//*[self::w:drawing or self::w:pict]",  # pictures and text boxes
    "tracked deletion": ".//*[self::w:del or self::w:moveFrom]",
    "note": ".//*[self::w:footnoteReference or self::w:endnoteReference]",
    "comment": ".//w:commentReference",
    "page header": ".//w:headerReference",
    "page footer": ".//w:footerReference",
}


def read_docx(name: str, archive: ZipFile, path: str) -> Extract:
    """Read the member at `path` alone: `docx.Document` would unpack every picture too."""
    [markup] = read_markup(name, archive, [list_files(archive)[path]])
    try:
        body = parse_xml(markup.replace(STRICT_NAMESPACE, USUAL_NAMESPACE)).find(qn("w:body"))
    except etree.XMLSyntaxError as error:
        raise damaged(name) from error
    if body is None:
        raise damaged(name)
    etree.strip_elements(body, "{*}Fallback", qn("w:rt"))  # second copies of drawings; ruby
    removed = remove_parts(body, NOT_PROSE)
    # python-docx's own `paragraphs` skips tables, content controls and tracked insertions.
    paragraphs = [
        "".join(run.text for run in paragraph.iter(qn("w:r"))) for paragraph in body.iter(qn("w:p"))
    ]
    title = _title(name, archive)
    extract = Extract(name=name, format="a Word document", title=title, removed=removed)
    return with_paragraphs(extract, paragraphs)


def _title(name: str, archive: ZipFile) -> str:
    """The document's title, or "" if its properties are missing or damaged."""
    try:
        [markup] = read_markup(name, archive, [archive.getinfo(PROPERTIES)])
        return parse_xml(markup).findtext(qn("dc:title")) or ""
    except (KeyError, GenlabError, etree.XMLSyntaxError):
        return ""
