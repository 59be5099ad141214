import pytest

from tests.corpus.builders import read

SUBRIP = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>The ferry</i>
is late.

2
00:00:03,000 --> 00:00:04,000
[horn sounds]

3
00:00:05,000 --> 00:00:06,000
<font color="red">Nell &amp; I can wait.</font>
"""
WEBVTT = """WEBVTT
Kind: captions

opening
00:01.000 --> 00:02.000 align:start
<v Tom>The ferry
is late.

NOTE check this

reply
00:05.000 --> 00:06.000
Nell &amp; I can wait.
"""
AUTOMATIC_CAPTIONS = """WEBVTT

00:00:01.000 --> 00:00:02.000
The<00:00:01.500><c> ferry</c>
is late.

00:00:02.000 --> 00:00:03.000
is late.
Nell &amp; I<00:00:02.300><c> can</c><00:00:02.600><c> wait.</c>
"""
SUBSTATION = r"""[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\i1}The ferry\Nis late.
Comment: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,check this
Dialogue: 0,0:00:05.00,0:00:06.00,Default,,0,0,0,,Nell & I can wait.
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "source", [SUBRIP, WEBVTT, AUTOMATIC_CAPTIONS, SUBSTATION], ids=["srt", "vtt", "auto", "ass"]
)
def test_subtitles_give_their_spoken_lines(source, line_end):
    data = source.replace("\n", line_end).encode("utf-8-sig")
    assert read(data).text == "The ferry\nis late.\n\nNell & I can wait."
    assert read(data, keep_lines=True).text == "The ferry\nis late.\nNell & I can wait."


def test_a_text_with_times_in_it_is_not_subtitles():
    text = "The log said:\n00:00:01,000 --> 00:00:02,000\nand no more."
    assert read(text, "a.txt").text == text
