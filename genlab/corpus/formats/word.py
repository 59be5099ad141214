"""A Word document -> the text of its body, with tracked changes accepted."""

from zipfile import ZipFile

from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from genlab.common.errors import GenlabError
from genlab.common.wording import left_out
from genlab.common.zips import damaged, list_files
from genlab.corpus.extract import Extract, read_markup, with_paragraphs

# Strict Open XML is the same format under another namespace.
STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
USUAL_NAMESPACE = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
PROPERTIES = "docProps/core.xml"
NOT_PROSE = {
    "drawing": ("drawing", "pict"),  # pictures and text boxes
    "tracked deletion": ("del", "moveFrom"),
    "note": ("footnoteReference", "endnoteReference"),
    "comment": ("commentReference",),
    "page header": ("headerReference",),
    "page footer": ("footerReference",),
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
    removed = {}
    for kind, names in NOT_PROSE.items():
        tags = [qn(f"w:{tag}") for tag in names]
        removed[kind] = sum(1 for _ in body.iter(*tags))
        etree.strip_elements(body, *tags)
    # python-docx's own `paragraphs` skips tables, content controls and tracked insertions.
    paragraphs = [
        "".join(run.text for run in paragraph.iter(qn("w:r"))) for paragraph in body.iter(qn("w:p"))
    ]
    title, notes = _title(name, archive), left_out(removed)
    extract = Extract(name=name, format="a Word document", text="", title=title, notes=notes)
    return with_paragraphs(extract, paragraphs)


def _title(name: str, archive: ZipFile) -> str:
    """The document's title, or "" if its properties are missing or damaged."""
    try:
        [markup] = read_markup(name, archive, [archive.getinfo(PROPERTIES)])
        return parse_xml(markup).findtext(qn("dc:title")) or ""
    except (KeyError, GenlabError, etree.XMLSyntaxError):
        return ""
