"""Leave out the notation that Aozora Bunko adds to Japanese books.

［＃５字下げ］一人｜麦藁帽《むぎわらぼう》を   ->   一人麦藁帽を
"""

import re

from genlab.corpus.extract import left_out

# Chinese sets titles in the brackets that Aozora uses for ruby, so look for a surer sign first.
SIGN = re.compile("［＃|青空文庫作成ファイル|《》：ルビ|[一-鿿々]《[ぁ-ゖ]{1,30}》")
LEGEND = re.compile(
    r"^-{20,}+\s{1,9}[【［]テキスト中に現れる記号について.{0,3000}?^-{20,}+", re.M | re.S
)
COLOPHON = re.compile(r"^底本：(?:(?s:.{0,3000}?)ボランティアの皆さんです。|(?:.+\n?){1,30})", re.M)
RUBY = re.compile("《[^《》\n]{1,100}+》")
NOTE = re.compile("［＃[^［］\n]{1,300}+］")
# A character that Shift-JIS lacks is described, with its plane, row and cell in JIS X 0213.
RARE_CHARACTER = re.compile(r"※［＃[^［］\n]{0,100}?([12])-(\d\d?)-(\d\d?)］")


def strip_aozora(text: str) -> tuple[str, list[str]]:
    """The text without the notation, and a sentence on what went."""
    if not SIGN.search(text):
        return text, []
    text, legends = LEGEND.subn("", text)
    text, colophons = COLOPHON.subn("", text)
    text, readings = RUBY.subn("", text.replace("｜", ""))
    text, notes = NOTE.subn("", RARE_CHARACTER.sub(_look_up, text))
    return text, left_out(
        {
            "Aozora Bunko ruby reading": readings,
            "typesetting note": notes,
            "notation key": legends,
            "colophon": colophons,
        }
    )


def aozora_title(text: str) -> str:
    """The first line of a file that has Aozora Bunko's notation key or colophon; else empty."""
    if not (SIGN.search(text) and (LEGEND.search(text) or COLOPHON.search(text))):
        return ""
    first_line = text.lstrip().partition("\n")[0]
    return NOTE.sub("", RUBY.sub("", first_line.replace("｜", "")))


def _look_up(note: re.Match[str]) -> str:
    plane, row, cell = map(int, note.groups())
    if max(row, cell) > 94:
        return note[0]
    code = bytes([0xA0 + row, 0xA0 + cell])
    if plane == 2:
        code = b"\x8f" + code
    return code.decode("euc_jis_2004", errors="ignore")
