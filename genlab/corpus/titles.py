"""A short name for a book, from its title or its file."""

import re
from pathlib import PurePath

from genlab.corpus.tidy import one_line

LONGEST = 60  # characters
LONGEST_WITH_SUBTITLE = 40
# "Frankenstein; or, The Modern Prometheus", "Emma, by Jane Austen", "The Ferry | My blog"
AFTER_TITLE = re.compile(r" ?; |[,:.] or\b|, by | \| ", re.IGNORECASE)
BEFORE_SUBTITLE = re.compile(r": | [-–—/] |—| \(")
# What programs write where nobody gave a title.
PLACEHOLDER = re.compile(
    r"""(?:untitled|unknown|(?:no|your|page|book)\ title|title|index|home|none|default
    |(?:new\ |word\ )?(?:document|page)|unbenannt|sans\ titre|sin\ título)
    (?:\ document|\ page|\ here)?[-\s\d]*
    | microsoft\ \w+\ -\ .*
    | .*\.(?:docx?|rtf|odt|pdf|txt|x?html?|epub|tex|dvi|ps|indd|qxd|pages|md)
    | (?:https?://|[a-z]:\\|/).*
    | [-\da-f]{16,} | \d{5,} | \W*""",
    re.IGNORECASE | re.VERBOSE,
)


def short_title(title: str) -> str:
    """The title without its subtitle, author or site. Empty if it is not a real title."""
    title = one_line(title[:1_000])
    if PLACEHOLDER.fullmatch(title):
        return ""
    title = AFTER_TITLE.split(title)[0]
    if len(title) > LONGEST_WITH_SUBTITLE:
        title = BEFORE_SUBTITLE.split(title)[0]
    if len(title) > LONGEST:
        title = title[:LONGEST].rsplit(" ", 1)[0].rstrip(",") + "…"
    return title.strip(" ,:")


def file_stem(name: str) -> str:
    """The name without its folders and suffix. A folder's name ends in "/", and has no suffix."""
    if name.endswith("/"):
        return PurePath(name).name or "Untitled"
    # Not `stem`, which would cut "Dr. Jekyll" to "Dr".
    return re.sub(r"(?<=.)(?:\.epub\.zip|\.\w{1,8})$", "", PurePath(name).name)
