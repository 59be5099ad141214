"""Markdown -> its text, by way of the HTML that it stands for."""

import re
from collections import Counter
from dataclasses import replace

from lxml.html.defs import tags as HTML_TAGS
from markdown_it import MarkdownIt

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.corpus.clean import tidy_characters
from genlab.corpus.extract import Extract
from genlab.corpus.formats.html import render_page

MARKDOWN_CHARACTERS = 10 * limits.MB  # parsing takes many times the text's size in memory

# The "key: value" lines that open a note. Notes joined into one file have them further down too.
FRONT_MATTER = re.compile(
    r"(?:\A\s*+---\n(?=[\w-]+:)|(?<=\n\n)---\n(?=[a-z_-]+:))"
    r"((?:(?:[\w-]++:|[ \t#-](?!--)).*+\n|\n){1,200}+)(?:---|\.\.\.)$",
    re.MULTILINE,
)
TITLE = re.compile(r"""^title: *["']?(.*?)["']?$""", re.MULTILINE | re.IGNORECASE)
# Common extensions that CommonMark would show as typed: footnote marks and task boxes.
EXTENSION_MARKS = re.compile(
    r"^\[\^[\w-]{1,30}\]: |\[\^[\w-]{1,30}\]|(?<=[-*+] )\[[ xX]\] ", re.MULTILINE
)
TAG = re.compile(r"<(?:!--|(/?)([A-Za-z][A-Za-z0-9-]*+)(?=[\s/>]))")
# These elements hide their contents, or take all that follows them for their contents.
SWALLOWING = re.compile(
    "script|style|title|head|textarea|xmp|plaintext|iframe|noembed|noframes|noscript|template"
    "|svg|nav|select|frameset|rp|rt"
)
LITERAL_BRACKET = "\ufffe"  # stands in for "<" during parsing; a tidied text never has it


def read_markdown(name: str, source: str) -> Extract:
    if len(source) > MARKDOWN_CHARACTERS:
        raise GenlabError(
            f"{name} is over the limit of {MARKDOWN_CHARACTERS // limits.MB} MB for Markdown. "
            "Use a part of it, or name it .txt to read it as typed."
        )
    source = re.sub(r"(?<! ) *+\n", "\n", tidy_characters(source.expandtabs(4)))
    front_matter = FRONT_MATTER.match(source)
    title = TITLE.search(front_matter[1]) if front_matter else None
    source, blocks = FRONT_MATTER.subn("", source)
    parser = MarkdownIt("js-default", {"html": True, "breaks": True})  # with tables
    markup = parser.render(_keep_tags_in_prose(EXTENSION_MARKS.sub("", source)))
    page = render_page(name, markup.replace(LITERAL_BRACKET, "&lt;"))
    removed = Counter({"front matter block": blocks}) + page.removed
    return replace(page, format="Markdown", title=title[1] if title else "", removed=removed)


def _keep_tags_in_prose(source: str) -> str:
    """Make text of each tag that is written about, as in "She typed <script> and <Enter>".

    A tag that would hide what follows it counts as markup only if it is closed later, and either
    begins a line or belongs to ruby.
    """
    last_closed = {tag[2].lower(): tag.start() for tag in TAG.finditer(source) if tag[1]}
    last_comment_end = source.rfind("-->")
    is_open: dict[str, bool] = {}

    def kept(tag: re.Match[str]) -> str:
        name, start = (tag[2] or "").lower(), tag.start()
        if not name:
            is_markup = start < last_comment_end
        elif not SWALLOWING.fullmatch(name):
            is_markup = name in HTML_TAGS or name in last_closed
        elif tag[1]:
            is_markup = is_open.pop(name, False)
        else:
            before = source[max(start - 20, 0) : start].rstrip(" ")
            in_markup = before[-1:] in ("", "\n", ">") or name in ("rp", "rt")
            is_markup = is_open[name] = in_markup and start < last_closed.get(name, 0)
        return tag[0] if is_markup else LITERAL_BRACKET + tag[0][1:]

    return TAG.sub(kept, source)
