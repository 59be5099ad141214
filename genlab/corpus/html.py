"""HTML -> the text that a browser would show."""

import re
from collections import Counter

from inscriptis.css_profiles import STRICT_CSS_PROFILE
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig
from lxml import etree

from genlab.corpus.extract import Extract, check_tags, left_out
from genlab.errors import GenlabError

# These become plain paragraphs. Left alone, lists gain bullets and cells interleave their lines.
BLOCKS = (
    *("article", "aside", "blockquote", "caption", "center", "dd", "div", "dt", "hr", "li"),
    *("ol", "pre", "section", "table", "td", "th", "tr", "ul"),
)
NOT_PROSE = {
    "picture": "//img | //svg",
    "ruby reading": "//rt",
    "page number": "//span[contains(@class, 'pagenum')] | //span[@*[contains(., 'pagebreak')]]",
    "navigation list": "//nav",
    "publisher's notice": "//section[@*[name() = 'epub:type']"
    "[. = 'imprint' or . = 'colophon' or . = 'copyright-page']]",
}
# A browser reads on after these; lxml drops the rest of the file.
PAGE_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# A margin of zero would join paragraphs, and a huge one would fill memory with blank lines.
SPACING = re.compile(r"margin|padding", re.IGNORECASE)


def read_html(name: str, markup: str, encoding: str) -> Extract:
    check_tags(name, markup.encode(errors="ignore"))
    text, removed = html_to_text(name, markup)
    return Extract(text, f"HTML ({encoding})", left_out(removed))


def html_to_text(name: str, markup: str) -> tuple[str, Counter[str]]:
    """The text of a page, and how many of each other thing were on it."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_pis=True)
    page = etree.fromstring(PAGE_END.sub("", markup).encode(errors="ignore"), parser)
    removed: Counter[str] = Counter()
    if page is None:
        return "", removed
    for kind, path in NOT_PROSE.items():
        for element in page.xpath(path):
            element.tag = "template"
            removed[kind] += 1
    etree.strip_elements(page, "template", "noscript", "rp", with_tail=False)
    for element in page.xpath("//*[@style]"):
        rules = element.get("style").split(";")
        element.set("style", ";".join(rule for rule in rules if not SPACING.search(rule)))
    for element in page.iter(*BLOCKS):
        if element.tag == "pre":
            element.set("style", "margin-top: 1em; margin-bottom: 1em")
        else:
            element.tag = "p"
    try:
        # The default profile puts spaces around each span, which would cut off a drop capital.
        return Inscriptis(page, ParserConfig(css=STRICT_CSS_PROFILE)).get_text(), removed
    except RecursionError as error:
        raise GenlabError(f"{name} nests its tags too deeply. Save it as plain text.") from error
