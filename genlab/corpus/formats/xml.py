"""XML -> its text. FictionBook and OpenDocument are XML in which some parts are not prose."""

import html
import re
from collections import Counter
from html.entities import html5
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element
from lxml.html.defs import tags as HTML_TAGS

from genlab.common.errors import GenlabError
from genlab.common.zips import damaged, list_files
from genlab.corpus.clean import tidy_lines
from genlab.corpus.extract import Extract, check_tags, read_markup, with_paragraphs
from genlab.corpus.formats.html import expand_cdata, is_html, remove_parts, too_deep
from genlab.corpus.records import without_tags

OPENDOCUMENT = "urn:oasis:names:tc:opendocument:xmlns:office"
NAME = r"[^\W\d][\w.:-]*+"
FIRST_TAG = re.compile(
    rf"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+<({NAME})[\s/>]", re.DOTALL
)
DECLARATION = re.compile(r"<\?xml\s[^<>]*+>")
ENTITY = re.compile(r"&#?\w{1,8};")
CLOSING_TAG = re.compile(rf"</({NAME})")
# An ampersand, or a bracket that is not a closing tag, an empty tag, a comment or the like.
EMPTY_TAG = rf"""{NAME}(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+(?<=/)>"""
MAYBE_TEXT = re.compile(rf"&(#?\w++;)?|<(?![/!?]|{EMPTY_TAG})({NAME})?")
# A number, a date, an id or an address; or a picture in base64.
DATA = re.compile(
    r"[\W_]*+\d[\W\d_TZ]*+|[\da-f-]{16,}|https?://\S+|(?:[A-Za-z\d+/]{60,}+\s*+)++\S*"
    r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d.{15,30}|true|false|(?:tag|urn):\S+"
)

PARAGRAPHS = {"p", "para", "h", "subtitle", "text-author"}
LINES = {"l", "v", "line", "speaker", "note"}
# What these elements stand for when they are empty.
SPACES = {"br": "\n", "lb": "\n", "line-break": "\n", "tab": " ", "s": " "}
PARAGRAPH_EDGE, LINE_EDGE = "\u2029", "\u2028"
JOIN = "\u2060"  # where a word was broken; a tidy text never has it
JOINED = re.compile(rf"(?<!\s)\s*+{JOIN}[\s{JOIN}]*+")
LINE_EDGES = re.compile(rf"{LINE_EDGE}\s*+")

REFUSED = {  # by the root's tag
    "svg": "a picture, in SVG. Choose a file with text in it.",
    "mediawiki": "a wiki's dump, in the wiki's own markup. Run WikiExtractor on it first.",
}

# For each format, the parts that are not prose, by their names in the report.
XML_PARTS = {"catalogue record": ".//*[self::teiHeader or self::metadata]"}
TEI_PARTS = {
    "deletion": ".//del",
    "running head": ".//fw",
    "note": ".//note",
    "other reading": ".//*[self::rdg or (self::sic or self::abbr or self::orig)"
    " and parent::choice[corr or expan or reg]]",
}
FICTIONBOOK_PARTS = {
    "catalogue record": "description",
    "style sheet": "stylesheet",
    "picture": "binary",
    "note": ".//a[@type='note']",
    "note section": "body[@name='notes' or @name='comments']",
}
OPENDOCUMENT_PARTS = {
    "tracked deletion": ".//deletion",
    "note": ".//note",
    "drawing": ".//*[self::frame or self::custom-shape]",  # pictures and text boxes
    "comment": ".//annotation",
    "ruby reading": ".//ruby-text",
    "page header": ".//header",
    "page footer": ".//footer",
}


def is_xml(text: str, *, named_xml: bool) -> bool:
    """Whether the text says that it is XML, or opens with a tag that it closes, and is no page."""
    first = FIRST_TAG.match(text)
    if not first or first[1].lower() == "html":
        return False
    if named_xml or DECLARATION.match(text):
        return True
    closing = f"</{first[1]}>"
    if first[1].lower() in HTML_TAGS:
        return text.rstrip().endswith(closing) and not is_html(text)
    return closing in text


def read_xml(name: str, text: str) -> Extract:
    """Read a text that `is_xml`, and whose characters are tidy."""
    check_tags(name, [text.encode(errors="ignore")])
    try:
        root = _parse(_well_formed(text).encode())
    except etree.XMLSyntaxError as error:
        raise GenlabError(
            f"{name} is XML that is cut short or broken, at line {error.lineno}. "
            "Try a fresh copy, or save it as plain text."
        ) from error
    first = root[0]
    if first.tag in REFUSED:
        raise GenlabError(f"{name} is {REFUSED[first.tag]}")
    if first.tag == "FictionBook":
        return _read_fictionbook(name, first)
    if first.tag == "document" and OPENDOCUMENT in text[:10_000]:  # as one flat file
        return _read_opendocument(name, first)

    removed = remove_parts(root, XML_PARTS)
    if first.tag.lower().startswith("tei"):
        removed += _edit_tei(first)
    blocks = [_without_html(block) for block in _blocks(name, root)]
    prose = [block for block in blocks if block and not DATA.fullmatch(block)]
    if not prose:
        raise GenlabError(f"{name} is XML with no words between its tags. Convert it to CSV.")
    removed["data field"] = sum(map(bool, blocks)) - len(prose)
    return Extract(name=name, format="XML", text="\n\n".join(prose), removed=removed)


def _without_html(block: str) -> str:
    """A feed's fields hold HTML."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), without_tags(block)).strip()


def _edit_tei(root: Element) -> Counter[str]:
    """Keep the text as its editor would have it read, and count what goes."""
    for choice in root.iter("choice", "subst", "app"):
        choice.text = None  # only the file's layout puts space between alternatives
        for child in choice:
            child.tail = None
    for within_word in root.xpath(".//*[@break='no']"):
        within_word.tag, within_word.text = "joined", JOIN
    return remove_parts(root, TEI_PARTS)


def _read_fictionbook(name: str, root: Element) -> Extract:
    title = root.findtext("description/title-info/book-title") or ""
    removed = remove_parts(root, FICTIONBOOK_PARTS)
    text = "\n\n".join(_blocks(name, root))
    return Extract(name=name, format="a FictionBook", text=text, title=title, removed=removed)


def read_odt(name: str, archive: ZipFile) -> Extract:
    """Read an OpenDocument zip, whose parts together are what the flat kind has in one file."""
    members = list_files(archive)
    paths = ("content.xml", "styles.xml", "meta.xml", "META-INF/manifest.xml")
    markups = read_markup(name, archive, [members[path] for path in paths if path in members])
    if b":encryption-data" in markups[-1]:
        raise GenlabError(f"{name} is locked with a password. Use an unlocked copy.")
    try:
        root, *others = [_parse(markup.lstrip()) for markup in markups]
    except etree.XMLSyntaxError as error:
        raise damaged(name) from error
    for other in others:
        root.extend(other)
    return _read_opendocument(name, root)


def _read_opendocument(name: str, root: Element) -> Extract:
    body = root.find("body/text")
    if body is None:
        raise GenlabError(
            f"{name} is an OpenDocument spreadsheet, presentation or drawing. "
            "Save it as CSV, .xlsx or PDF."
        )
    removed = remove_parts(root, OPENDOCUMENT_PARTS)
    title = root.findtext("meta/title") or ""
    extract = Extract(name=name, format="an OpenDocument text", title=title, removed=removed)
    paragraphs = ["\n".join(_blocks(name, each)) for each in body.iter("p", "h")]
    return with_paragraphs(extract, paragraphs)


def _well_formed(text: str) -> str:
    """Mend XML as scripts write it: with several roots, HTML's entities, and bare & and <."""
    first = FIRST_TAG.match(text)
    assert first
    prolog, body = text[: first.start(1) - 1], expand_cdata(text[first.start(1) - 1 :])
    tags = {first[1], *CLOSING_TAG.findall(body)}
    has_entities = "<!ENTITY" in prolog

    def escape(found: re.Match[str]) -> str:
        entity, tag = found.groups()
        if entity in html5:
            return html.escape(html5[entity])
        if tag in tags or (entity and (entity[0] == "#" or has_entities)):
            return found[0]
        return html.escape(found[0])

    return f"{DECLARATION.sub('', prolog)}<file>{MAYBE_TEXT.sub(escape, body)}</file>"


def _parse(markup: bytes) -> Element:
    """The tree, with no namespaces in its names."""
    parser = etree.XMLParser(huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup, parser)
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    return root


def _blocks(name: str, element: Element) -> list[str]:
    """The paragraphs in an element, each with its line breaks and without indents."""
    try:
        text = JOINED.sub("", _flatten(element, is_inline=False, wraps=False))
    except RecursionError as error:
        raise too_deep(name) from error
    blocks = (tidy_lines(LINE_EDGES.sub("\n", block)) for block in text.split(PARAGRAPH_EDGE))
    return [block for block in blocks if block]


def _flatten(element: Element, *, is_inline: bool, wraps: bool) -> str:
    """An element's text, with marks at the edges of its paragraphs and lines.

    An element is inline if it has text beside it, as <i> has in "a <i>long</i> day". Any other is
    a paragraph. Inside <p> and the like, text `wraps`: a line end is only a space.
    """
    texts = [element.text or "", *(child.tail or "" for child in element)]
    if element.tag in SPACES and texts == [""]:
        return SPACES[element.tag]
    wraps = wraps or element.tag in PARAGRAPHS or element.tag in LINES
    if wraps:
        texts = [text.replace("\n", " ") for text in texts]
    holds_text = is_inline or wraps or any(map(str.strip, texts))
    if not holds_text:
        texts = [""] * len(texts)
    pieces = [texts[0]]
    for child, tail in zip(element, texts[1:], strict=True):
        pieces += [_flatten(child, is_inline=holds_text, wraps=wraps), tail]
    edge = "" if is_inline and element.tag not in PARAGRAPHS else PARAGRAPH_EDGE
    if element.tag in LINES:
        edge = LINE_EDGE
    return edge + "".join(pieces) + edge
