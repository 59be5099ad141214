"""Other people's files, as published."""

import gzip

import pytest

from genlab.common.errors import GenlabError
from genlab.corpus.form import suggest_form
from genlab.vocab import VocabOptions, split_text
from tests.corpus.builders import read


def text_of(corpora, path, **options):
    return read((corpora / path).read_bytes(), **options).text


@pytest.mark.parametrize(
    "path",
    [
        "en/old_alice30.txt",
        "formats/alice_11-h.htm",
        "formats/alice_pg11.epub",
        "formats/alice_old_alice30.pdf",
    ],
)
def test_alice_agrees_in_every_format(corpora, path):
    plain = split_text(text_of(corpora, "en/alice_11-0.txt"), VocabOptions())
    other = split_text(text_of(corpora, path), VocabOptions())
    assert len(other) == pytest.approx(len(plain), rel=0.02)
    assert len(other.words) == pytest.approx(len(plain.words), rel=0.02)
    assert "gutenberg" not in other.words


@pytest.mark.parametrize(
    "path",
    [
        "en/alice_11-0.txt",
        "en/old_alice30.txt",
        "en/pride-and-prejudice_1342-0.txt",
        "en/sherlock-holmes_1661-8.txt",
        "en/war-and-peace_2600-0.txt",
        "world/de_verwandlung_22367-8.txt",
        "world/fr_tour-du-monde_800-8.txt",
        "world/he_hunger_18291-0.txt",
        "world/zh_three-kingdoms_23950-0.txt",
    ],
)
def test_gutenberg_boilerplate_goes_and_the_book_stays(corpora, path):
    clean, whole = text_of(corpora, path), text_of(corpora, path, no_clean=True)
    assert "gutenberg" not in clean.lower() and "\ufffd" not in clean
    assert clean in whole
    assert 0 < len(whole) - len(clean) < 20_000  # a header and a licence


@pytest.mark.parametrize(
    ("path", "published", "saved"),
    [
        ("en/alice_11-0.txt", "utf-8-sig", "cp1252"),
        ("world/de_verwandlung_22367-8.txt", "latin-1", "utf-16"),
        ("world/fr_tour-du-monde_800-8.txt", "latin-1", "utf-8"),
        ("world/ru_geroy-nashego-vremeni_utf8.txt", "utf-8", "cp1251"),
        ("world/ja_kokoro_sjis.txt", "cp932", "utf-8"),
    ],
)
def test_another_encoding_gives_the_same_text(corpora, path, published, saved):
    data = (corpora / path).read_bytes().decode(published).encode(saved)
    assert read(data).text == text_of(corpora, path)


def test_line_ends_do_not_sway_the_encoding(corpora):
    text = text_of(corpora, "en/alice_11-0.txt", no_clean=True)
    assert read(text.replace("\n", "\r").encode("cp1252"), no_clean=True).text == text


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("en/moby-dick_2701-0.txt", "Moby Dick"),
        ("en/old_alice30.txt", "Alice in Wonderland"),
        ("formats/alice_11-h.htm", "Alice's Adventures in Wonderland"),
        ("formats/alice_old_alice30.pdf", "Alice in Wonderland"),
        ("formats/jekyll-hyde_standardebooks.epub", "The Strange Case of Dr. Jekyll and Mr. Hyde"),
        ("world/ja_kokoro_sjis.txt", "こころ"),
    ],
)
def test_titles(corpora, path, title):
    assert read((corpora / path).read_bytes()).name == title


def test_every_novel_is_prose(corpora):
    for folder in ("en", "world", "formats"):
        for path in (corpora / folder).iterdir():
            assert read(path.read_bytes()).form == "prose", path.name
    for path in (corpora / "reading-list").glob("*.gz"):
        assert suggest_form(gzip.decompress(path.read_bytes()).decode()) == "prose", path.name


@pytest.mark.parametrize(
    ("name", "form"), [("tiny-shakespeare.txt", "verse"), ("names.txt", "list")]
)
def test_plays_and_names_keep_every_line(corpora, name, form):
    data = (corpora / "forms" / name).read_bytes()
    book = read(data, name, keep_lines=True)
    assert book.form == form
    assert book.text.count("\n") == data.strip().count(b"\n")


def test_no_midi_file_is_a_book(corpora):
    paths = list((corpora / "midi").rglob("*.mid*"))
    assert len(paths) == 163
    for path in paths:
        with pytest.raises(GenlabError, match="Music page"):
            read(path.read_bytes())


def test_aozora_notation_goes(corpora):
    text = text_of(corpora, "world/ja_kokoro_sjis.txt")
    assert not any(sign in text for sign in ("《", "》", "｜", "［＃", "底本", "青空文庫"))
    assert 160_000 < len(text) < 165_000


def test_an_epub_3_loses_its_publishers_notices(corpora):
    text = text_of(corpora, "formats/jekyll-hyde_standardebooks.epub")
    assert "Standard Ebooks" not in text
    assert 135_000 < len(text) < 140_000
