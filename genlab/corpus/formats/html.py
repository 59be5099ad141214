"""HTML -> the text that a browser would show."""

import html
import re
from collections import Counter
from collections.abc import Mapping

from inscriptis.css_profiles import STRICT_CSS_PROFILE
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig
from lxml import etree
from lxml.etree import _Element as Element

from genlab.common.errors import GenlabError
from genlab.corpus.extract import Extract, Reading, check_tags

HTML_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
HTML_LAST_TAG = re.compile(r"</(?:html|body|p|div|section|article|pre|h\d)>$", re.IGNORECASE)

# These become plain paragraphs. Left alone, lists gain bullets and cells interleave their lines.
BLOCKS = {"article", "aside", "blockquote", "center", "hr", "ol", "section", "table", "ul"}
LINES = {"caption", "dd", "div", "dt", "li", "td", "th", "tr"}  # a browser puts no gap around these
LAYOUT_TAGS = {"br", *BLOCKS, *LINES, *STRICT_CSS_PROFILE}
HIDDEN = ("template", "noscript", "rp")
# What is not prose, by its name in the report.
NOT_PROSE = {
    "picture": "//*[self::img or self::svg]",
    "ruby reading": "//rt",
    "page number": "//span[@*[contains(., 'pagebreak')] or contains(@class, 'pagenum')]",
    "navigation list": "//nav",
    "publisher's notice": "//section[@*[name()='epub:type']"
    "[.='imprint' or .='colophon' or .='copyright-page']]",
    "hidden part": "body//*[self::script or self::style or self::title or self::noscript"
    " or contains(translate(@style, ' ', ''), 'display:none')][normalize-space()]",
}

# A download from Archive of Our Own, as HTML or EPUB, and what it has besides its chapters.
AO3_SIGN = re.compile(r"""id=["']?preface\b.{0,1500}?archiveofourown\.org""", re.DOTALL)
AO3_PARTS = {
    "Archive of Our Own note": "//div[@id='preface' or @id='afterword'"
    " or starts-with(@id, 'endnotes')]"
    # A chapter's notes share a block with its heading. An EPUB renames that block's class.
    " | //div[starts-with(@class, 'meta') or starts-with(@class, 'calibre')"
    " and h2[@class='heading']]"
    "/*[self::p or self::blockquote or self::div[not(contains(@class, 'userstuff'))]]"
}

# A browser reads on after these; lxml drops the rest of the file.
PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
XHTML = re.compile(r"<\?xml|www\.w3\.org/1999/xhtml")
CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
# Other rules are dropped: a huge margin, for one, would fill memory with blank lines.
USED_RULE = re.compile(r"\s*(?:display|white-space)\s*:", re.IGNORECASE)
NO_MARGIN = re.compile(r"margin(?:-bottom)?\s*:\s*0(?![\d.])", re.IGNORECASE)


def is_html(text: str) -> bool:
    """Whether a text that opens with a bracket is a page or a part of one."""
    text = text.strip()
    return bool(HTML_PAGE.search(text[:4096]) or HTML_LAST_TAG.search(text[-16:]))


def read_html(name: str, markup: str, reading: Reading) -> Extract:
    if XHTML.search(markup[:1024]):
        markup = expand_cdata(markup)
    return render_page(name, markup, chapters_only=is_from_ao3(markup, reading))


def is_from_ao3(first_page: str, reading: Reading) -> bool:
    """Whether a book is from Archive of Our Own, and is to be cleaned."""
    return not reading.no_clean and bool(AO3_SIGN.search(first_page[:50_000]))


def expand_cdata(markup: str) -> str:
    """Turn XHTML's CDATA sections into text. An HTML parser would take them for comments."""
    return CDATA.sub(lambda section: html.escape(section[1], quote=False), markup)


def render_page(name: str, markup: str, *, chapters_only: bool = False) -> Extract:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_pis=True)
    data = PAGE_END.sub("", markup).encode(errors="ignore")
    check_tags(name, [data])
    root = etree.fromstring(data, parser)
    if root is None:
        return Extract(name=name, format="HTML")
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise too_deep(name)  # lxml has dropped the rest
    title = root.findtext("head/title") or ""
    removed = remove_parts(root, NOT_PROSE | AO3_PARTS if chapters_only else NOT_PROSE)
    line_elements = _simplify_layout(root)
    for parent in reversed([element for element in root.iter() if len(element)]):
        _absorb_inline_children(parent)
    text = lines = _render(name, root)
    if line_elements:
        for element in line_elements:
            element.tag = "div"
            if (stanza := element.getparent()) is not None and stanza.tag == "p":
                # inscriptis repeats a block's bottom margin between the lines inside it.
                stanza.tag = "div"
                stanza.set("style", f"{stanza.get('style', '')};margin-top: 1em")
        lines = _render(name, root)
    return Extract(name=name, format="HTML", text=text, lines=lines, title=title, removed=removed)


def remove_parts(root: Element, parts: Mapping[str, str]) -> Counter[str]:
    """Empty the elements that each XPath finds, and count them under its name."""
    removed: Counter[str] = Counter()
    for kind, path in parts.items():
        for element in root.xpath(path):
            removed[kind] += 1
            element.clear(keep_tail=True)
            element.tag = "template"  # which breaks no line
    return removed


def _simplify_layout(root: Element) -> list[Element]:
    """Make every block a paragraph. Returns those that a browser shows as single lines."""
    line_elements = []
    for element in root.iter(etree.Element):
        style = element.attrib.pop("style", "")
        if rules := [rule for rule in style.split(";") if USED_RULE.match(rule)]:
            element.set("style", ";".join(rules))
        if _is_line(element, style):
            line_elements.append(element)
        if element.tag == "pre":
            element.set("style", "margin-top: 1em; margin-bottom: 1em")
        elif element.tag in BLOCKS or element.tag in LINES:
            element.tag = "p"
    return line_elements


def _is_line(element: Element, style: str) -> bool:
    if element.tag == "p":  # word processors export each line as a paragraph with no margin
        return bool(NO_MARGIN.search(style))
    if element.tag == "div":  # one that holds several lines is a stanza
        children = [child for child in element if child.tag in ("div", "br")]
        return not any(child.tag == "div" or (child.tail or "").strip() for child in children)
    return element.tag in LINES


def _absorb_inline_children(parent: Element) -> None:
    """Replace inline children by their text, and drop hidden ones, with one join for each run.

    lxml and inscriptis both append piece by piece, which is quadratic in a paragraph's pieces.
    """
    kept: list[Element] = []
    runs = [[parent.text or ""]]  # the text before the first kept child, and after each
    for child in list(parent):
        is_shown = child.tag not in HIDDEN and child.tag is not etree.Comment
        has_layout = child.tag in LAYOUT_TAGS or len(child) or "style" in child.attrib
        if is_shown and (has_layout or parent.tag == "q"):
            kept.append(child)
            runs.append([child.tail or ""])
        else:
            runs[-1] += [(is_shown and child.text) or "", child.tail or ""]
            parent.remove(child)
    parent.text = _join(runs[0])
    for child, run in zip(kept, runs[1:], strict=True):
        child.tail = _join(run)


def _join(pieces: list[str]) -> str:
    """Join pieces of text, without the control characters that lxml refuses to be given."""
    text = re.sub("[\v\f\x1c-\x1f]", "\n", "".join(pieces))
    return re.sub("[\x00-\x08\x0e-\x1b\ufffe\uffff]", "", text)


def _render(name: str, root: Element) -> str:
    try:
        # The default profile puts spaces around each span, which would cut off a drop capital.
        return Inscriptis(root, ParserConfig(css=STRICT_CSS_PROFILE)).get_text()
    except RecursionError as error:
        raise too_deep(name) from error


def too_deep(name: str) -> GenlabError:
    return GenlabError(f"{name} nests its tags too deeply. Save it as plain text.")
