"""An RTF document -> the text of its body."""

import io
import re
from collections import Counter

from striprtf.striprtf import rtf_to_text, specialchars

from genlab.common.errors import GenlabError
from genlab.common.limits import check_text_size
from genlab.common.zips import damaged
from genlab.corpus.decode import is_utf8
from genlab.corpus.extract import Extract, with_paragraphs

# A control word with its number, an escaped character, or a brace.
CONTROL = re.compile(rb"\\([a-z]+)(-?\d{1,10})? ?|\\\r\n|\\.|[{}]", re.DOTALL)
NOT_ASCII = re.compile(rb"[\x80-\xff]")
PARAGRAPH_END = rb"{\uc0\u8233}"  # U+2029
DEFAULT_CHARSET = b"1"  # stands for the document's code page
SKIP_GROUP = rb"\*"
# striprtf would add link addresses, bullets and a bar after each cell to the text.
# It would also write the end of a paragraph as it writes the end of a line.
REWRITTEN = {
    rb"\field": b"{}",
    rb"\row": b"{}",
    **dict.fromkeys([rb"\listtext", rb"\pict", rb"\fonttbl"], SKIP_GROUP),
    **dict.fromkeys([rb"\par", rb"\cell", rb"\nestcell"], PARAGRAPH_END),
    **dict.fromkeys([b"\\\n", b"\\\r", b"\\\r\n"], PARAGRAPH_END),  # as TextEdit writes it
}
UNSEEN = (b"deleted", b"v")  # styles, which last until \v0, \plain or the end of their group
CHARACTER_WORDS = {b"u", *(word.encode() for word in specialchars if word.isalpha())}
NOT_PROSE = {
    b"pict": "picture",
    b"shptxt": "text box",
    b"deleted": "tracked deletion",
    b"v": "hidden part",
    b"footnote": "note",
    b"annotation": "comment",
    **dict.fromkeys([b"header", b"headerl", b"headerr", b"headerf"], "page header"),
    **dict.fromkeys([b"footer", b"footerl", b"footerr", b"footerf"], "page footer"),
}


def read_rtf(name: str, data: bytes) -> Extract:
    check_text_size(name, len(data))
    source, removed = _rewrite(name, data)
    # RTF should be ASCII. Any other bytes are UTF-8, or else are in the document's code page.
    if not is_utf8(source):
        source = NOT_ASCII.sub(lambda byte: rb"\'" + byte[0].hex().encode(), source)
    try:
        text = rtf_to_text(source.decode(errors="replace"), errors="replace")
    except LookupError as error:
        raise GenlabError(f"{name} is RTF in a rare encoding. Save it as plain text.") from error
    except (ValueError, TypeError, OverflowError) as error:
        raise damaged(name) from error
    # RTF writes an emoji as its two halves in UTF-16.
    text = text.encode("utf-16", errors="surrogatepass").decode("utf-16", errors="replace")
    extract = Extract(name=name, format="an RTF document", removed=removed)
    return with_paragraphs(extract, text.split("\u2029"))


def _rewrite(name: str, data: bytes) -> tuple[bytes, Counter[str]]:
    """The document as striprtf should see it, and a count of the parts that are not prose."""
    source = io.BytesIO()
    removed: Counter[str] = Counter()
    position = data.index(b"{") + 1
    unseen: list[set[bytes]] = [set()]  # for each open group, the styles that hide its text
    font = default_font = b"0"
    charsets: dict[bytes, bytes] = {}
    while control := CONTROL.search(data, position):
        source.write(b"" if unseen[-1] else data[position : control.start()])
        position = control.end()
        word, number = control.groups()
        if word == b"bin":  # so many raw bytes of a picture follow
            position += abs(int(number or 0))
            continue
        is_text = word in CHARACTER_WORDS if word else control[0] not in (b"{", b"}", SKIP_GROUP)
        if word in UNSEEN:
            unseen[-1] = unseen[-1] - {word} if number == b"0" else unseen[-1] | {word}
        elif word == b"plain":
            unseen[-1] = set()
            source.write(_use_font(default_font, charsets))
        elif not (is_text and unseen[-1]):
            # Hidden text may have stood between a control word and what follows it.
            ending = b" " if word and not control[0].endswith(b" ") else b""
            source.write(REWRITTEN.get(control[0].rstrip(b" "), control[0] + ending))

        if word in NOT_PROSE and number is None:
            removed[NOT_PROSE[word]] += 1
        elif word == b"nonshppict":  # Word's second copy of a picture follows
            removed["picture"] -= 1
        elif word == b"f" and number and number.isdigit():
            font = number
        elif word == b"fcharset" and number and number.isdigit() and number != DEFAULT_CHARSET:
            charsets[font] = number
        elif word == b"deff" and number:
            default_font = number
        elif control[0] == b"{":
            unseen.append(unseen[-1])
        elif control[0] == b"}":
            unseen.pop()
        if not unseen:
            start = _font_table(charsets) + _use_font(default_font, charsets)
            return b"{" + start + source.getvalue(), +removed
    raise damaged(name)


def _font_table(charsets: dict[bytes, bytes]) -> bytes:
    """Each font's character set alone. In a full table, striprtf may take the next font's."""
    fonts = b"".join(rb"\f%s\fcharset%s x;" % font for font in charsets.items())
    return rb"{\fonttbl%s}" % fonts


def _use_font(font: bytes, charsets: dict[bytes, bytes]) -> bytes:
    """Select the default font, as striprtf does not. If it is Western, the code page decides."""
    return rb"\f%s " % (b"-1" if charsets.get(font) == b"0" else font)
