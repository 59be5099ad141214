"""Zips and folders of texts, and the names of books."""

import zipfile

import pytest

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.corpus import read_book, read_paths
from tests.corpus.builders import docx_of, epub_members, epub_of, pdf_of, read, zip_of

MEMBERS = {
    "Part 10.txt": b"Ten.",
    "part 2.docx": docx_of("Two."),
    "part 3/é.md": b"*Three.*",
    "part 1.epub": epub_of("One."),
    **{f"part 4.epub/{path}": data.encode() for path, data in epub_members("Four.").items()},
    "blank.txt": b" ",
    "cover.png": b"\x89PNG" + bytes(5_000),
    "more.zip": zip_of({"a.txt": "More."}),
    "style.css": b"p {}",
    ".DS_Store": b"\0",
    ".git/HEAD": b"ref",
    "__MACOSX/._part 2.docx": b"\0",
    "~$part 2.docx": b"\0",
    "Thumbs.db": b"\0",
}


def folder_of(members, folder):
    for path, data in members.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


def test_a_zip_is_one_book_in_natural_order_with_skipped_files_named():
    book = read(zip_of(MEMBERS), "tales.zip")
    assert (book.name, book.text) == ("tales", "One.\n\nTwo.\n\nThree.\n\nFour.\n\nTen.")
    assert book.starts == (0, 6, 12, 20, 27)
    assert [warning.split()[3] for warning in book.warnings] == [
        f"tales.zip/{name}" for name in ("blank.txt", "cover.png", "more.zip", "style.css")
    ]


def test_a_folder_is_read_as_its_zip_is(tmp_path):
    zipped = read(zip_of(MEMBERS), "tales v1.2.zip")
    book = read_book(read_paths([folder_of(MEMBERS, tmp_path / "tales v1.2")]))
    assert (book.name, book.text, book.starts) == ("tales v1.2", zipped.text, zipped.starts)
    assert book.warnings == tuple(text.replace("v1.2.zip", "v1.2") for text in zipped.warnings)


def test_files_and_folders_stay_in_the_order_given(tmp_path):
    folder_of({"z.txt": b"Alone.", "a/1.txt": b"One.", "a/2.txt": b"Two."}, tmp_path)
    book = read_book(read_paths([str(tmp_path / "z.txt"), tmp_path / "a"]))
    assert book.name == "z and 1 more"
    assert [book.text[start : start + 3] for start in book.starts] == ["Alo", "One", "Two"]


def test_a_file_named_explicitly_must_be_readable(tmp_path):
    with pytest.raises(GenlabError, match=r"cover\.png is a picture"):
        read_book([("a.txt", b"Words."), ("cover.png", MEMBERS["cover.png"])])
    with pytest.raises(GenlabError, match=r"missing\.txt: "):
        read_paths([tmp_path / "missing.txt"])


@pytest.mark.parametrize("damage", [b"XXXX", b""], ids=["changed bytes", "missing bytes"])
def test_a_damaged_member_is_named_and_the_rest_are_read(damage):
    data = zip_of({"1.txt": "The first of three stories.", "2.txt": "Two.", "3.txt": "Three."})
    book = read(data[:40] + damage + data[44:], "a.zip")
    assert book.text == "Two.\n\nThree."
    [warning] = book.warnings
    assert "a.zip/1.txt is truncated or damaged" in warning


def test_names_that_macos_wrote_are_not_garbled(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("cafXX.txt", "Words.")
    data = (tmp_path / "a.zip").read_bytes().replace(b"XX", "é".encode())
    assert read(data, "a.zip").report[0].startswith("Read a.zip/café.txt ")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, "a.zip holds no files"),
        ({"a.mid": b"MThd\0\0\0\6"}, "Nothing in a.zip can be read. .* Music page"),
    ],
)
def test_a_zip_with_no_text(members, message):
    with pytest.raises(GenlabError, match=message):
        read(zip_of(members), "a.zip")


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("ARCHIVE_MEMBERS", 2, "holds more than 2 files"),
        ("FILE_BYTES", 5_000, "MB for a folder"),
        ("TEXT_BYTES", 5_000, "MB of text"),
    ],
)
def test_a_folder_has_limits(tmp_path, monkeypatch, limit, value, message):
    folder_of({f"{n}.txt": b"word " * 400 for n in range(3)}, tmp_path)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(GenlabError, match=message):
        read_book(read_paths([tmp_path]))


def test_pictures_do_not_count_toward_a_folders_limit(tmp_path, monkeypatch):
    folder_of({"a.txt": b"Words.", "a.png": b"\x89PNG" + bytes(50_000)}, tmp_path)
    monkeypatch.setattr(limits, "FILE_BYTES", 5_000)
    assert read_book(read_paths([tmp_path])).text == "Words."


def titled_files(title):
    epub = epub_members("Words.")
    metadata = (
        f'<metadata><title xmlns="http://purl.org/dc/elements/1.1/">{title}</title></metadata>'
    )
    epub["OPS/book.opf"] = epub["OPS/book.opf"].replace("<manifest>", f"{metadata}<manifest>")
    return [
        f"<html><head><title>\n {title}</title></head><p>Words.</p>",
        zip_of(epub),
        docx_of("Words.", edit=lambda document: setattr(document.core_properties, "title", title)),
        pdf_of(["Words."], ["More words."], title=title),
    ]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Dr. Nell: A Life", "Dr. Nell: A Life"),
        ("1984", "1984"),
        ("The Ferry, by A. Writer", "The Ferry"),
        ("The Ferry | Tales of the river", "The Ferry"),
        ("The Ferry: being a true account of the crossing of 1802", "The Ferry"),
        ("Ferry " * 20, "Ferry " * 9 + "Ferry…"),
        ("Untitled document", "file"),
        ("Microsoft Word - draft3", "file"),
        ("draft.docx", "file"),
        ("", "file"),
    ],
)
def test_a_real_title_names_the_book(title, name):
    assert [read(data, "file.x").name for data in titled_files(title)] == [name] * 4


def test_a_zip_is_named_after_itself_and_not_its_text():
    assert read(zip_of({"a.html": titled_files("The Ferry")[0]}), "tales.zip").name == "tales"


def test_what_is_not_a_text_is_skipped_beside_one():
    card = "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Ada Brook\r\nEND:VCARD\r\n"
    others = {
        "Ada.vcf": card,
        "card": card,
        "contacts.csv": "name,id\nAda Brook,1\nTom,2\n",
        "notes.yaml": "theme: dark",
    }
    book = read(zip_of({"tale.txt": "The water was low all day long."} | others))
    assert (book.text, len(book.warnings)) == ("The water was low all day long.", len(others))


def test_an_encoding_for_several_files_garbles_none_that_is_ascii_or_unicode():
    files = {"1": "Да".encode("cp1251"), "2": "Да".encode(), "3": "Да".encode("utf-16")}
    assert read(zip_of(files), encoding="cp1251").text.split() == ["Да"] * 3
    files = {"1": "Да, да".encode("utf-16-le"), "2": b"Yes."}
    assert read(zip_of(files), encoding="utf-16-le").text == "Да, да\n\nYes."


def test_lists_in_a_folder_are_texts():
    lists = {"a.csv": "name,id\nAda,1\nTom,2\n", "b.json": '["Nell", "Ivo", "Pia"]'}
    assert read(zip_of(lists)).text.split() == ["Ada", "Tom", "Nell", "Ivo", "Pia"]


def test_a_runs_folder_is_left_out_whole():
    run = dict.fromkeys(["run.json", "vocabulary.json", "text.txt", "earlier/1.safetensors"], "{}")
    book = read(zip_of({"tale.txt": "Words."} | {f"run/{path}": "{}" for path in run}))
    assert (book.text, book.warnings) == ("Words.", ())
