"""HTML, EPUB, Word, PDF, Markdown and subtitles, and the types that are refused."""

import gzip
import struct

import pytest

from genlab.common.errors import GenlabError
from genlab.music.midi import write_midi
from genlab.vocab import VocabOptions, split_text
from tests.corpus.builders import (
    docx_of,
    epub_members,
    epub_of,
    page_of,
    pdf_of,
    read,
    word_xml,
    zip_of,
)

ONE, TWO = "The café by the river opened at six every day.", "Nell’s ferry was late."
LINES = [
    "The ferry left the north bank at six in the morning and",
    "came back across the river when the church clock struck",
    "nine, with a load of sheep and two baskets of red apples",
    "that the miller had ordered from the orchard on the hill",
]


@pytest.mark.parametrize(
    ("data", "form"),
    [
        pytest.param(page_of(f"<p>{ONE}</p><p>{TWO}</p>"), "HTML", id="HTML"),
        pytest.param(f"<p>{ONE}</p><p>{TWO}</p>".encode("cp1252"), "HTML", id="part of a page"),
        pytest.param(epub_of(ONE, TWO, version=2), "an EPUB of 2 sections", id="EPUB 2"),
        pytest.param(epub_of(ONE, TWO, version=3), "an EPUB of 2 sections", id="EPUB 3"),
        pytest.param(docx_of(ONE, "", TWO), "a Word document", id="Word"),
    ],
)
def test_contents_decide_the_format(data, form):
    book = read(data, "a.txt")
    assert book.text == f"{ONE}\n\n{TWO}"
    assert book.report[0].startswith(f"Read a.txt as {form}")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p><span class='drop'>O</span>nce\n  <i>up</i>on</p>", "Once upon"),
        ("<p>fish&nbsp;&amp; won&shy;der &#233;<br/>next</p>", "fish & wonder é\nnext"),
        ("<script>a</script><style>b</style><!-- c --><p style='display:none'>d</p>e", "e"),
        ("<ol><li>a</li><li>b</li></ol>", "a\n\nb"),
        ("<table><tr><td>a<br/>b</td><td>c</td></tr></table>", "a\nb\n\nc"),
        ("<pre>a\nb</pre>c", "a\nb\n\nc"),
        ("<p style='margin-top:0pt;margin-bottom:0pt'>a</p>" * 2, "a\n\na"),
        ("<p>a</p></body></HTML><html><body><p>b</p>", "a\n\nb"),
    ],
)
def test_html_gives_what_a_browser_shows(body, text):
    assert read(page_of(body)).text == text


def test_what_is_not_prose_is_left_out_and_counted():
    body = (
        "<nav>Next</nav><section epub:type='colophon'>Set in Caslon</section>"
        "<p><img alt='A boat'/>The <ruby>fer<rp>(</rp><rt>x</rt><rp>)</rp></ruby>ry "
        "<span class='pagenum'>[12]</span>left.</p>"
    )
    for data in (page_of(body), epub_of(body)):
        book = read(data)
        assert book.text == "The ferry left."
        assert book.report[1] == (
            "Left out 1 picture, 1 ruby reading, 1 page number, 1 navigation list, "
            "1 publisher's notice."
        )


def encrypting(path):
    notice = (
        '<encryption><CipherReference xmlns="http://www.w3.org/2001/04/xmlenc#" '
        f'URI="{path}"/></encryption>'
    )
    return zip_of(epub_members(ONE) | {"META-INF/encryption.xml": notice})


def test_an_encrypted_font_is_not_drm():
    assert read(encrypting("fonts/serif.otf")).text == ONE


def test_word_tables_are_read_and_page_headers_are_not():
    def edit(document):
        document.add_table(1, 1).cell(0, 0).text = TWO
        document.sections[0].header.paragraphs[0].text = "Draft"

    book = read(docx_of(ONE, edit=edit))
    assert (book.text, book.report[1]) == (f"{ONE}\n\n{TWO}", "Left out 1 page header.")


@pytest.mark.parametrize("path", ["word/document.xml", "word/document2.xml"])
def test_word_changes_are_accepted(path):
    body = (
        "<w:p><w:r><w:t>The</w:t><w:tab/></w:r><w:del><w:r><w:delText>raft</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>fer</w:t></w:r></w:ins><w:hyperlink><w:r><w:t>ry</w:t>"
        "<w:footnoteReference/></w:r></w:hyperlink></w:p>"
    )
    book = read(zip_of({path: word_xml(body)}))
    assert (book.text, book.report[1]) == ("The ferry", "Left out 1 tracked deletion, 1 note.")


@pytest.mark.parametrize(
    "margins",
    [
        lambda n: (["THE FERRY"], [str(n)]),
        lambda n: ([f"{n} THE FERRY" if n % 2 else f"LOW WATER {n}"], []),
        lambda n: ([], ["THE FERRY", f"Page {n} of 20"]),
        lambda n: ([f"- {n} -"], []),
    ],
    ids=["head and number", "facing pages", "two-line foot", "dashed number"],
)
def test_pdf_page_numbers_and_running_heads_are_left_out(margins):
    pages = [[*margins(n)[0], line, *margins(n)[1]] for n, line in enumerate(LINES, 11)]
    book = read(pdf_of(*pages))
    assert book.text == "\n".join(LINES)
    dropped = sum(map(len, pages)) - len(LINES)
    assert book.report[1] == f"Left out {dropped} lines of page numbers and running heads."


def test_pdf_words_broken_at_line_ends_are_rejoined():
    first = [
        "The tea-party on the ferry was, she said, a most won-",
        "derful thing, and there would be yet another tea-",
        "party as soon as they had been across to the Anglo-",
        "Saxon church, and then safely back to the old har-",
        "1",
    ]
    book = read(pdf_of(first, ["bour café.", "Nobody believed her.", "2"]))
    assert book.text.split("\n") == [
        "The tea-party on the ferry was, she said, a most wonderful thing, and there would be yet "
        "another tea-party as soon as they had been across to the Anglo-Saxon church, and then "
        "safely back to the old harbour café.",
        "",
        "Nobody believed her.",
    ]
    assert book.report[-1] == "Rejoined 4 words broken at line ends."


def test_a_pdfs_number_broken_at_a_line_end_is_rejoined_with_its_hyphen():
    lines = [
        "It was after the long war of 1914-",
        "18 that a very tall and shy 19-",
        "year-old boy first drove a mid-",
        "1920s motor car past the house.",
    ]
    book = read(pdf_of(lines))
    assert book.text == "".join(lines)
    assert book.report[-1] == "Rejoined 3 words broken at line ends."


def test_a_pdf_and_a_plain_text_mend_the_same_words():
    lines = [
        "The hind leg of the old ferry horse was lame, and so its hind-",
        "and fore legs were rubbed each night with a quite won-",
        "derful oil, which the ferryman had bought at the fair.",
    ]
    from_pdf, from_text = read(pdf_of(lines)).text, "\n".join(lines)
    tokens = [split_text(text, VocabOptions()).tokens() for text in (from_pdf, from_text)]
    assert tokens[0] == tokens[1]
    assert "hind - and fore legs were rubbed each night with a quite wonderful" in " ".join(
        tokens[0]
    )


def test_a_pdf_with_some_scanned_pages_says_so():
    book = read(pdf_of(LINES[:2], [], LINES[2:]))
    assert book.text == "\n".join(LINES)
    assert book.report[0].startswith("Read book as a PDF of 3 pages")
    assert book.report[1] == "Left out 1 blank or scanned page."


def test_a_pdf_may_have_something_before_its_header():
    for before in (b"\xef\xbb\xbf", b"Content-Type: application/pdf\r\n\r\n"):
        assert read(before + pdf_of(LINES)).text == "\n".join(LINES)


@pytest.mark.parametrize(
    "text", ["It began %PDF-1.4 and went on.", "ID3 tags", "RIFF RAFF", "BMW", "OTTO: Hm."]
)
def test_text_that_resembles_a_signature_is_text(text):
    assert read(text).text == text


def test_cdata_in_xhtml_is_text():
    body = "<style>/*<![CDATA[*/ p {} /*]]>*/</style><p>Oars <![CDATA[& <rope>]]> too</p>"
    assert read(epub_of(body)).text == read(page_of(body)).text == "Oars & <rope> too"


@pytest.mark.parametrize(
    "rename",
    [
        pytest.param(lambda path: f"Ferry.epub/{path}", id="zipped with its folder"),
        pytest.param(lambda path: path.replace("/", "\\"), id="backslashes"),
        pytest.param(lambda path: path.replace("part", "Part"), id="other capitals"),
    ],
)
def test_an_epub_as_people_zip_it(rename):
    members = {rename(path): data for path, data in epub_members(ONE, TWO).items()}
    book = read(zip_of(members | {"__MACOSX/._Ferry.epub": b"\0"}), "Ferry.epub.zip")
    assert (book.name, book.text, book.warnings) == ("Ferry", f"{ONE}\n\n{TWO}", ())


def test_a_chapter_in_a_legacy_encoding_is_warned_of_and_can_be_overruled():
    members = epub_members(ONE)
    members["text/part 9.xhtml"] = f"<p>{ONE * 9}</p>".encode("cp1252")
    assert "The encoding of book is a guess" in read(zip_of(members)).report[1]
    assert read(zip_of(members), encoding="cp1251").text == ONE.replace("é", "й") * 9
    assert read(epub_of(ONE), encoding="cp1251").text == ONE


def test_a_strict_word_document():
    markup = word_xml(f"<w:p><w:r><w:t>{ONE}</w:t></w:r></w:p>").replace(
        "schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml"
    )
    assert read(zip_of({"word/document.xml": markup})).text == ONE


def test_a_paragraph_of_many_pieces_keeps_them_in_order():
    pieces = "".join(f"<i>{n}</i><img/> <!-- x --><b>and<br/></b>" for n in range(300))
    assert read(page_of(f"{pieces}\x01")).text == "\n".join(f"{n} and" for n in range(300))


def test_markdown_gives_its_text():
    source = (
        "---\ntitle: 'The Ferry'\ntags:\n  - boats\n---\n\n# Chapter one\n\n"
        "It cost *$5* and [ran late](../times.html).[^1] ![A boat](a.png)\n\n---\n\n"
        "> All <b>aboard</b> &amp; `away`!\n\n- [x] rope\n- oars\n\n"
        "| Day | Tide |\n|---|---|\n| Monday | low |\n\n```text\n<|end|>\n```\n\n[^1]: Again."
    )
    for saved in (source, source.replace("\n", " \r\n"), source.replace("- o", "-\xa0o\0")):
        book = read(saved, "a.MD")
        assert book.text.split("\n\n") == [
            *("Chapter one", "It cost $5 and ran late.", "All aboard & away!", "rope", "oars"),
            *("Day", "Tide", "Monday", "low", "<|end|>", "Again."),
        ]
        assert book.name == "The Ferry"
        assert book.report[1] == "Left out 1 front matter block, 1 picture."


def with_a_gap(data):
    """The zip as a download that lost some bytes from its middle."""
    middle = data.index(b"PK\x01\x02") - 100
    return data[:middle] + data[middle + 90 :]


PASSWORD = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
NO_CHAPTER = {path: data for path, data in epub_members(ONE).items() if "part" not in path}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf_of([], [], []), "is a scanned PDF"),
        (pdf_of(["1"], ["2"], ["3"]), "is a scanned PDF"),
        (pdf_of(["Digitised by the town library"], *[[]] * 12), "is a scanned PDF"),
        (pdf_of(LINES, trailer=PASSWORD), "is locked with a password"),
        (encrypting("text/part%209.xhtml"), "is locked with DRM"),
        (pdf_of(LINES)[:60], "is truncated or damaged"),
        (epub_of(ONE)[:-40], "is truncated or damaged"),
        (zip_of(NO_CHAPTER), "is truncated or damaged"),
        (zip_of(epub_members(ONE) | {"OPS/book.opf": "<package"}), "is truncated or damaged"),
        (zip_of({"word/document.xml": word_xml("<w:p>")}), "is truncated or damaged"),
        (zip_of({"word/document.xml": "<other/>"}), "is truncated or damaged"),
        (epub_of("<img src='page.png'/>"), "is blank"),
        ("<html>" + "<font>word " * 3000, "nests its tags too deeply"),
        ("<html>" + "<div>word " * 1500, "nests its tags too deeply"),
        (with_a_gap(epub_of(ONE, TWO)), "is truncated or damaged"),
        (with_a_gap(docx_of(ONE)), "is truncated or damaged"),
        (zip_of({"xl/workbook.xml": ""}), "is truncated or damaged"),
        (bytes(range(256)), "is a binary file, not text"),
        (struct.pack("<2000h", *range(-1000, 1000)), "is a binary file, not text"),
        (write_midi([60, 300, 188]), "is a MIDI file, not text. Use it on the Music page"),
        (gzip.compress(gzip.compress(ONE.encode())), "is a compressed archive"),
        (
            zip_of({"run.json": "{}", "vocabulary.json": "{}", "model.safetensors": ""}),
            "is a trained model",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(GenlabError, match=f"^my book {cause}.*$"):
        read(data, "my book")


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old or password-locked Office document"),
        (bytes(60) + b"BOOKMOBI", "a Kindle book"),
        (b"AT&TFORM", "a DjVu scan"),
        (b"%!PS-Adobe-3.0", "a PostScript file"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (b"GIF87a2\x002\x00\x81\x00\x00", "a picture"),
        (zip_of({"ppt/presentation.xml": ""}), "a PowerPoint presentation"),
        (b"RIFF\x24\x08\0\0WAVEfmt ", "a sound or video file"),
        (b"SQLite format 3\0\x10\0", "a database or a data file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsupported_type_is_named(data, kind):
    with pytest.raises(GenlabError, match=f"^a.txt is {kind}, which is not a supported type. Use"):
        read(data, "a.txt")


@pytest.mark.parametrize(
    "tag",
    ["<script>", "<STYLE>", "<title>", "<textarea>", "<noscript>", "<Enter>", "<!--", "<svg>"],
)
@pytest.mark.parametrize("before", ["She typed ", ""])
def test_a_tag_that_markdown_writes_about_is_text(tag, before):
    book = read(f"One.\n\n{before}{tag} and `{tag}`.\n\nThe *last* day.", "a.md")
    assert book.text == f"One.\n\n{before}{tag} and {tag}.\n\nThe last day."


def test_a_real_script_in_markdown_is_left_out_and_counted():
    book = read("One <b>day</b>.\n\n<script>\nlet x;\n</script>\n\nTwo.", "a.md")
    assert (book.text, book.report[1]) == ("One day.\n\nTwo.", "Left out 1 hidden part.")
