"""A Word document -> the text of its body, with tracked changes accepted."""

from zipfile import ZipFile

from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from genlab.corpus.extract import Extract, damaged, left_out, read_markup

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
    [markup] = read_markup(name, archive, path)
    try:
        body = parse_xml(markup).find(qn("w:body"))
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
    paragraphs = ("".join(run.text for run in p.iter(qn("w:r"))) for p in body.iter(qn("w:p")))
    return Extract("\n\n".join(paragraphs), "a Word document", left_out(removed))
