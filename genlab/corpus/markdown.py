"""Markdown -> its text, by way of the HTML that it stands for."""

import re

from markdown_it import MarkdownIt

from genlab import limits
from genlab.corpus.extract import Extract, left_out
from genlab.corpus.html import render_page
from genlab.corpus.sizes import check_tags
from genlab.corpus.tidy import tidy_characters
from genlab.errors import GenlabError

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
    markup = parser.render(EXTENSION_MARKS.sub("", source))
    check_tags(name, [markup.encode(errors="ignore")])
    page = render_page(name, markup)
    return Extract(
        name=name,
        format="Markdown",
        text=page.text,
        lines=page.lines,
        title=title[1] if title else "",
        notes=left_out({"front matter block": blocks, **page.removed}),
    )
