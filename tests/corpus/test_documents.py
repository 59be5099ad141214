"""RTF, OpenDocument, FictionBook, other XML, compressed files, and Archive of Our Own."""

import bz2
import gzip
import lzma

import pytest

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.corpus import read_book, read_paths
from genlab.translation.pairs import read_pair_files
from tests.corpus.builders import docx_of, epub_of, page_of, pdf_of, read, zip_of

ONE, TWO = "The café opened at six.", "Nell’s ferry was late."
TEXT = f"{ONE}\n\n{TWO}"
OFFICE = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = " ".join(f'xmlns:{n}="{OFFICE}:{n}:1.0"' for n in ("office", "text", "draw", "table"))


def odf_of(body, kind="text", root="document-content"):
    body = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return f'<?xml version="1.0"?><office:{root} {NAMESPACES}>{body}</office:{root}>'


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (rb"The caf\'e9 opened at six.\par Nell\rquote s ferry was late.\par", TEXT),
        (b"The caf\xe9 opened at six.\\\nNell\\'92s ferry was late.", TEXT),
        (b"The caf\xc3\xa9 opened at six.\\\r\nNell\\u8217?s fer\r\nry was late.", TEXT),
        (rb"\ansicpg1251 \'c4\'e0", "Да"),
        (rb"{\fonttbl{\f1\fnil\fcharset128 Mincho;}}\f1 \'90\'ec", "川"),
        (rb"{\fonttbl{\f0 A;}{\f1\fcharset204 B;}}\f0 \'e9\f1 \'e9", "éй"),
        (rb"{\*\shppict{\pict 0a}}C:\\bin", "C:\\bin"),
        (rb"Hi \u-10179?\u-8704? \uc0\u55357 \u56832 ", "Hi 😀 😀"),
        (rb"a \deleted b\'e9\u8217?\tab\deleted0 c\par d", "a c\n\nd"),
        (rb"a {\v b{\i c}}d \v e\plain f\b\v g\v0 h", "a d fh"),
        (rb"\deff1{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset204 B;}}\'e9\f0\'e9\plain\'e9", "йéй"),
        (rb"\ansicpg1251\deff0{\fonttbl{\f0\fcharset0 A;}}\'c4\'e0", "Да"),
        (rb"a\line b\par\pard c", "a\nb\n\nc"),
        (rb"C:\\par \{x\}", "C:\\par {x}"),
        (rb'{\field{\*\fldinst{HYPERLINK "https://a.example"}}{\fldrslt{\ul A link}}}.', "A link."),
        (rb"\trowd\cellx9 a\cell b\cell\row {\listtext\tab\'95\tab}c", "a\n\nb\n\nc"),
        (rb"a{\pict{\*\picprop}\pngblip\bin4 }{\x} b", "a b"),
    ],
)
def test_rtf_gives_its_words(body, text):
    assert read(rb"{\rtf1\ansi " + body + b"}\r\n\0").text == text


def test_rtf_counts_what_it_leaves_out():
    book = read(
        rb"{\rtf1{\header Draft\par}\headery720 The {\deleted raft}ferry{\footnote Late.}"
        rb"{\*\shppict{\pict 0a1b}}{\nonshppict{\pict 0a1b}}.}"
    )
    assert book.text == "The ferry."
    assert book.report[1] == "Left out 1 page header, 1 tracked deletion, 1 note, 1 picture."


def test_opendocument_gives_its_body_whether_zipped_or_flat():
    body = (
        "<text:tracked-changes><text:deletion><text:p>Gone</text:p></text:deletion>"
        "</text:tracked-changes><text:h>The<text:s/><text:span>Fer</text:span>ry</text:h>\n"
        "<text:p>It<text:tab/>left<text:note><text:p>Late.</text:p></text:note>,<text:line-break/>"
        "at\n   six.<draw:frame><text:p>A box</text:p></draw:frame></text:p><text:p/>"
        "<table:table><table:table-cell><text:p>Tides</text:p></table:table-cell></table:table>"
    )
    meta = "<document-meta><meta><title>Low Water</title></meta></document-meta>"
    zipped = zip_of({"content.xml": odf_of(body), "meta.xml": meta})
    for data in (zipped, odf_of(body, root="document")):
        book = read(data)
        assert book.text == "The Ferry\n\nIt left,\nat six.\n\nTides"
        assert book.report[1] == "Left out 1 tracked deletion, 1 note, 1 drawing."
    assert read(zipped).name == "Low Water"


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "koi8-r", "utf-16"])
def test_fictionbook_gives_its_body(encoding):
    markup = f"""<?xml version="1.0" encoding="{encoding}"?>
    <FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0">
      <description><title-info><book-title>Река</book-title></title-info></description>
      <body><section><title><p>1</p></title>
        <p><emphasis>Лодка</emphasis> <strong>ушла</strong><a type="note">[1]</a>.</p><empty-line/>
        <poem><stanza><v>Тихо</v>
          <v>течёт</v></stanza><stanza><v>вода</v></stanza></poem>
      </section></body>
      <body name="notes"><section><p>Утром.</p></section></body><binary>AAAA</binary>
    </FictionBook>"""
    book = read(markup.encode(encoding))
    assert (book.name, book.text) == ("Река", "1\n\nЛодка ушла.\n\nТихо\nтечёт\n\nвода")
    assert book.report[1] == "Left out 1 catalogue record, 1 picture, 1 note, 1 note section."


@pytest.mark.parametrize(
    "markup",
    [
        f"<story><part>{ONE}</part><part>{TWO}</part></story>",
        f'<doc id="1">\n{ONE}\n</doc>\n<doc id="2">\n{TWO}\n</doc>\n',
        f"<?xml version='1.0'?>\n<!-- a & b --><article><para>{ONE}</para>{TWO}</article>",
        f"<TEI><teiHeader>Ed.</teiHeader><body><head>{ONE}</head><p>{TWO}</p></body></TEI>",
        f"<feed><id>7</id><url>https://a.example</url><t>{ONE}</t><at>2024-03-14T09:10:00Z</at>"
        f"<t><![CDATA[<p>{TWO}</p>]]></t><x y='a > b'/></feed>",
        '<!DOCTYPE tale [<!ENTITY n "Nell">]><tale><p>The caf&eacute; <hi>o</hi>pened\n'
        "   at six.</p><p>&n;&#8217;s ferry was late.</p></tale>",
    ],
    ids=["plain", "several roots", "declared", "TEI", "feed", "entities"],
)
def test_xml_gives_its_text(markup):
    book = read(markup)
    assert (book.text, book.report[0][:16]) == (TEXT, "Read book as XML")


@pytest.mark.parametrize(
    "field",
    ["<![CDATA[Nell&#8217;s &amp; Tom&rsquo;s]]>", "Nell&amp;#8217;s &amp;amp; Tom’s"],
)
def test_the_html_in_a_feed_is_undone(field):
    assert read(f"<rss><item><t>{field}</t></item></rss>").text == "Nell’s & Tom’s"


def test_tei_gives_the_editors_reading():
    body = """<p>The <choice>
      <orig>olde</orig>
      <reg>old</reg>
    </choice> <abbr>St</abbr> boat<note>Sic.</note>
    <subst><del>sank</del> <add>left</add></subst> the har
    <pb break="no"/><fw>12</fw> <lb break="no"/>bour<lb/><app>
    <lem>at six</lem><rdg>late</rdg></app>.</p>"""
    assert read(f"<TEI>{body}</TEI>").text == "The old St boat left the harbour\nat six."
    assert read("<memo><note>Buy rope.</note></memo>").text == "Buy rope."


def test_xml_that_a_script_wrote_may_have_bare_brackets():
    assert read("<doc>R&D: 1 < 2, so press <Enter>.</doc>").text == "R&D: 1 < 2, so press <Enter>."


def test_xml_reads_no_other_file(tmp_path):
    (tmp_path / "other.txt").write_text("Other words.")
    address = (tmp_path / "other.txt").as_uri()
    with pytest.raises(GenlabError, match="is XML that is cut short or broken"):
        read(f'<!DOCTYPE tale [<!ENTITY x SYSTEM "{address}">]><tale>Hi &x;</tale>')


@pytest.mark.parametrize("text", ["<nell> hi\n<tom> hello", "<3 you", "<|a|>Hi.<|b|>"])
def test_text_that_opens_with_a_bracket_is_text(text):
    assert read(text).text == text


def test_tags_that_are_asked_for_as_markers_stay():
    text = "<poem> Low tide </poem>\n<poem> A heron </poem>"
    assert read(text, markers=("<poem>", "</poem>")).text == text


def test_xml_in_a_zip_is_read_unless_it_stands_beside_other_texts():
    chapters = {"1.xml": f"<part>{ONE}</part>", "2.xml": f"<part>{TWO}</part>"}
    assert read(zip_of(chapters)).text == TEXT
    assert read(zip_of({"a.txt": ONE, "about.xml": "<by>Nell</by>"})).text == ONE


@pytest.mark.parametrize(
    ("suffix", "compress"), [("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)]
)
def test_a_compressed_file_is_read_as_what_it_holds(suffix, compress, tmp_path, monkeypatch):
    data = compress(f"*{ONE}*\n\n".encode()) + compress(TWO.encode())
    book = read(data, f"tale.md.{suffix}")
    assert (book.name, book.text) == ("tale", TEXT)
    assert read(compress(docx_of(ONE, TWO))).text == TEXT
    (tmp_path / f"tale.md.{suffix}").write_bytes(data)
    assert read_book(read_paths([tmp_path])).text == TEXT
    pairs = read_pair_files([("a", compress(b"Yes.\tOui.\nNo.\tNon."))])
    assert len(pairs.pairs) == 2

    with pytest.raises(GenlabError, match=r"^book is truncated or damaged"):
        read(data[:30])
    with pytest.raises(GenlabError, match=r"^book is empty"):
        read(compress(b""))
    monkeypatch.setattr(limits, "TEXT_BYTES", 1_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5_000)
    with pytest.raises(GenlabError, match=r"^book is over the limit"):
        read(compress(b"a" * 1_001))
    with pytest.raises(GenlabError, match=r"^book unpacks to more than the limit"):
        read(zip_of({str(n): compress(b"a" * 9_000) for n in range(9)}))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (rb"{\rtf1\ansi {\b The fer", "is truncated or damaged"),
        (rb"{\rtf1\ansi \uc x}", "is truncated or damaged"),
        (r"{\rtf1 Hi}".encode("utf-16"), "is an RTF document, not plain text"),
        (zip_of({"content.xml": "<office"}), "is truncated or damaged"),
        (zip_of({"content.xml": odf_of("", "spreadsheet")}), "is an OpenDocument spreadsheet"),
        (zip_of({"content.xml": "x", "META-INF/manifest.xml": "<m:encryption-data>"}), "is locked"),
        (
            "<?xml version='1.0'?>\n<tale>\n<p>The fer",
            "is XML that is cut short or broken, at line 3",
        ),
        ("<texts><sms body='Hello'/></texts>", "is XML with no words between its tags"),
        ("<mediawiki><text>[[A]]</text></mediawiki>", "is a wiki's dump"),
        ("<svg><text>A</text></svg>", "is a picture"),
        ("<n>" * 1_500 + "word" + "</n>" * 1_500, "nests its tags too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("is") else "",
)
def test_what_cannot_be_read_well_is_refused_by_name(data, cause):
    with pytest.raises(GenlabError, match=f"^book {cause}"):
        read(data)


PREFACE = (
    '<div id="preface"><p class="message">Posted originally on the '
    '<a href="http://archiveofourown.org/">Archive of Our Own</a></p><p>Rating:</p></div>'
)
AFTERWORD = '<div id="afterword"><p>Please comment!</p></div>'


def chapter_of(number, words, head_class):
    return (
        f'<div class="{head_class}"><h2 class="heading">Chapter {number}</h2><p>Chapter Notes</p>'
        '<blockquote class="userstuff">Ta!</blockquote><div class="endnote-link">See</div></div>'
        f'<div class="userstuff"><blockquote>{words}</blockquote></div>'
        f'<div id="endnotes{number}"><p>Chapter End Notes</p></div>'
    )


@pytest.mark.parametrize(
    ("build", "head_class"),
    [(lambda *parts: page_of("".join(parts)), "meta group"), (epub_of, "calibre1")],
    ids=["HTML", "EPUB"],
)
def test_a_work_from_archive_of_our_own_gives_its_chapters(build, head_class):
    chapters = [chapter_of(1, ONE, head_class), chapter_of(2, TWO, head_class)]
    data = build(PREFACE, *chapters, AFTERWORD)
    book = read(data)
    assert book.text == f"Chapter 1\n\n{ONE}\n\nChapter 2\n\n{TWO}"
    assert book.report[1].endswith(" Archive of Our Own notes.")
    assert "Rating" in read(data, no_clean=True).text
    assert read(build('<div id="preface">My own preface.</div>')).text == "My own preface."


def test_a_pdf_from_archive_of_our_own_loses_its_tags():
    tags = ["Low Water", "Posted originally on the Archive of Our Own at", "Words: 9 Chapters: 1/?"]
    book = read(pdf_of(tags, [ONE], ["Please drop by the Archive and comment on it!"]))
    assert book.text == ONE
    assert "download the work as EPUB or HTML" in book.report[1]
