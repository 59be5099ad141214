"""From a path or a file's bytes to its texts: one, or as many as a zip or a folder holds.

The contents decide the format. The name counts only for Markdown, CSV and TSV, which any prose can
resemble. Each reader is imported when a file needs it, so training runs without their libraries.
"""

import io
import os
import re
import unicodedata
import zipfile
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from genlab.common import limits
from genlab.common.errors import GenlabError
from genlab.common.limits import check_file_size, check_text_size
from genlab.common.wording import left_out
from genlab.common.zips import (
    check_member_count,
    check_unpacked_size,
    decompress,
    decompress_in_chunks,
    has_suffix,
    is_clutter,
    is_compressed,
    is_zip,
    list_files,
    open_zip,
    read_member,
)
from genlab.corpus.clean import one_line, tidy_characters
from genlab.corpus.decode import (
    RTF,
    SIGNATURE_BYTES,
    WAY_OUT,
    among_others,
    decode,
    known_binary,
    model_files,
    refuse_known_zip,
)
from genlab.corpus.extract import Extract, Reading, not_blank
from genlab.corpus.formats.delimited import divide_into_columns, find_table
from genlab.corpus.formats.json_records import read_json_table
from genlab.corpus.formats.subtitles import read_subtitles, subtitle_format
from genlab.corpus.tables import Table, read_columns
from genlab.corpus.twitter import POSTS, POSTS_OPENING, with_long_posts

# These are text only to a computer. They come along with saved pages, chats and exported notes.
NOT_WRITING = re.compile(
    r"(?i)\.(?:css|js|svg|opf|ncx|ini|url|webloc|vcf|vcs|ics|gpx|kml|plist|ya?ml|toml|cfg|conf|pem"
    r"|m3u8?|lock)(?:\.gz|\.bz2|\.xz)?$"
)
# A file of fields is no writing either, whatever its name: "BEGIN:VCARD", "volume=11".
FIELDS = re.compile(r"(?:(?:[A-Z][A-Z-]++[;:]|[\w.]++=)\S.*+\n){3}")
WORDS_IN_A_ROW = re.compile(r"[^\W\d]\W? \w+\W? \w+\W? [^\W\d]|[^\x00-\u0dff]{8}")
SAVED_PAGE = b'<meta name="generator" content="genlab">'

WORKBOOK = "xl/workbook.xml"
OPENDOCUMENT_BODY = "content.xml"
EPUB = "META-INF/container.xml"
WORD_BODY = re.compile(r"word/document\d*\.xml")  # Word on the web writes document2.xml
DOCUMENT_PART = re.compile(f"{WORKBOOK}|{OPENDOCUMENT_BODY}|{EPUB}|{WORD_BODY.pattern}")
PLAIN = "plain text"
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")


def read_paths(paths: Iterable[str | os.PathLike[str]]) -> list[tuple[str, bytes]]:
    """Read each path. A folder is read as a zip of it, named "folder/", so both make one book."""
    files = []
    for path in map(Path, paths):
        try:
            if path.is_dir():
                files.append((f"{path.resolve().name}/", _zip_folder(path)))
            else:
                check_file_size(str(path), path.stat().st_size)
                files.append((path.name, path.read_bytes()))
        except OSError as error:
            raise GenlabError(f"{error.filename or path}: {error.strerror}.") from error
    return files


def _zip_folder(folder: Path) -> bytes:
    paths = {}
    for number, path in enumerate(_files_under(folder), start=1):
        check_member_count(str(folder), number)
        # A zip's names are UTF-8, which a name on disk need not be.
        paths[path.relative_to(folder).as_posix().encode(errors="replace").decode()] = path
    of_models = model_files(paths)  # only their names are needed, to report them as left out
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, path in paths.items():
            data = b"" if name in of_models else _read_if_it_may_be_text(path)
            archive.writestr(zipfile.ZipInfo(name), data)
            if stream.tell() > limits.FILE_BYTES:
                raise GenlabError(
                    f"{folder} is over the limit of {limits.FILE_BYTES // limits.MB} MB for a "
                    "folder. Use a part of it."
                )
    return stream.getvalue()


def _files_under(folder: Path) -> Iterator[Path]:
    """The files in a folder and below. Links to folders are not followed, since they may loop."""
    for path in sorted(path for path in folder.iterdir() if not is_clutter(path.name)):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files_under(path)


def _read_if_it_may_be_text(path: Path) -> bytes:
    """Read a file, but of a picture or a video only enough bytes to name its kind."""
    with path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
        may_be_text = is_compressed(start) or not known_binary(start)
        return start + file.read(limits.FILE_BYTES) if may_be_text else start


def unpacked(file_name: str, data: bytes) -> tuple[str, bytes]:
    """A file's name as it is shown, and its contents without gzip, bzip2 or xz."""
    name = one_line(file_name) or "Untitled"
    check_file_size(name, len(data))
    return name, decompress(name, data)


def read_texts(name: str, data: bytes, reading: Reading) -> list[Extract]:
    """A file's one text, or a zip's several. The file has been through `unpacked`."""
    if is_zip(data):
        with open_zip(name, data) as archive:
            if not any(map(DOCUMENT_PART.fullmatch, list_files(archive))):
                return _read_bundle(name, archive, reading)
    return [_read_text(name, data, reading)]


def natural_order(path: str) -> list[str]:
    """A key that sorts "part 2.txt" before "Part 10.txt", folder by folder."""
    stem = re.sub(r"\.[a-z]\w*$", "", unicodedata.normalize("NFC", path).casefold())
    return re.sub(r"\d{1,18}", lambda number: f"\0{int(number[0]):018}", stem).split("/")


def _read_bundle(name: str, archive: ZipFile, reading: Reading) -> list[Extract]:
    members = list_files(archive)
    refuse_known_zip(name, members)
    of_models = model_files(members)
    members = {path: member for path, member in members.items() if path not in of_models}
    tweets = _tweets(name, archive, members)
    removed = {
        "saved model's file": len(of_models),
        "other Twitter archive file": len(members) - len(tweets or members),
    }
    extracts, skipped = _read_members(
        name, archive, tweets or members, () if tweets else _not_writing_by_name(members), reading
    )
    extracts, data_files = (with_long_posts(extracts), []) if tweets else _without_data(extracts)
    if not extracts:
        raise GenlabError(f"Nothing in {name} can be read. {skipped[0]}")
    if all(extract.oldest is not None for extract in extracts):  # an export in several parts
        extracts.sort(key=lambda extract: extract.oldest or 0)
    extracts[-1].notes.extend(left_out(removed))
    extracts[-1].warnings.extend(f"Skipped a file: {reason}" for reason in skipped + data_files)
    return extracts


def _read_members(
    name: str,
    archive: ZipFile,
    members: dict[str, ZipInfo],
    not_writing: Collection[str],
    reading: Reading,
) -> tuple[list[Extract], list[str]]:
    """The texts in natural order, and why each other member was skipped."""
    epubs = tuple(path[: -len(EPUB)] for path in members if path.endswith(f"/{EPUB}"))  # unpacked
    paths = [*epubs, *(path for path in members if not path.startswith(epubs))]
    if not paths:
        raise GenlabError(f"{name} holds no files. {WAY_OUT}")
    if len(paths) == len(epubs) == 1:  # one EPUB, as Apple Books keeps it, is not a bundle
        return [_read_epub(name, archive, reading, paths[0])], []

    extracts, skipped = [], []
    text_size = unpacked_size = 0
    for path in sorted(sorted(paths), key=natural_order):
        member_name = one_line(f"{name.removesuffix('/')}/{path.removesuffix('/')}")
        try:
            if path in epubs:
                extract = _read_epub(member_name, archive, reading, path)
            elif path in not_writing:
                raise _not_writing(member_name)
            else:
                chunks = []
                stored = _unpack(member_name, archive, members[path])
                for chunk in decompress_in_chunks(member_name, stored):
                    unpacked_size += len(chunk)  # it counts even if the member is then refused
                    chunks.append(chunk)
                data = b"".join(chunks)
                unpacked_size += _inner_size(member_name, data)
                extract = _read_text(member_name, data, among_others(data, reading))
            if FIELDS.match(extract.text):
                raise _not_writing(member_name)
            extracts.append(extract)
            text_size += len(extract.text)
        except GenlabError as error:
            skipped.append(str(error))
        check_text_size(name, text_size)
        check_unpacked_size(name, unpacked_size)
    return extracts, skipped


def _tweets(name: str, archive: ZipFile, members: dict[str, ZipInfo]) -> dict[str, ZipInfo]:
    """The members that hold tweets, if this is a Twitter archive."""
    return {
        path: member
        for path, member in members.items()
        if POSTS.search(path) and POSTS_OPENING.search(read_member(name, archive, member, 100))
    }


def _without_data(extracts: list[Extract]) -> tuple[list[Extract], list[str]]:
    """Skip the tables that hold no sentence, such as an account's details, beside a longer text."""
    longest = max(extracts, key=lambda extract: len(extract.text), default=None)
    if not longest or not WORDS_IN_A_ROW.search(longest.text):
        return extracts, []
    data = {each.name for each in extracts if each.rows and not WORDS_IN_A_ROW.search(each.text)}
    texts = [each for each in extracts if each.name not in data]
    return texts, [str(_not_writing(name)) for name in sorted(data)]


def _not_writing(name: str) -> GenlabError:
    return GenlabError(f"{name} is a program's file, not writing. Give it alone to read it.")


def _not_writing_by_name(paths: Collection[str]) -> set[str]:
    """XML is writing only where most of the files are XML. Beside other texts it describes them."""
    xml = {path for path in paths if has_suffix(path, ".xml")}
    return set(filter(NOT_WRITING.search, paths)) | (xml if len(xml) <= len(paths) / 2 else set())


def _read_epub(name: str, archive: ZipFile, reading: Reading, folder: str = "") -> Extract:
    from genlab.corpus.formats.epub import read_epub

    return read_epub(name, archive, reading, folder)


def _unpack(name: str, archive: ZipFile, member: ZipInfo) -> bytes:
    check_file_size(name, member.file_size)
    data = read_member(name, archive, member)
    if SAVED_PAGE in data[:SIGNATURE_BYTES]:
        raise GenlabError(f"{name} is a model that genlab saved as a web page, not writing.")
    return data


def _inner_size(name: str, data: bytes) -> int:
    """The further bytes that a member unpacks to, if it is an EPUB or another zip."""
    if not is_zip(data):
        return 0
    with open_zip(name, data) as archive:
        return sum(member.file_size for member in archive.infolist()) - len(data)


def _read_text(name: str, data: bytes, reading: Reading) -> Extract:
    found = read_file(name, data, reading)
    return not_blank(read_columns(found, reading) if isinstance(found, Table) else found)


def read_file(
    name: str, data: bytes, reading: Reading, *, is_table: bool = False
) -> Extract | Table:
    """A file's words, or its rows. With `is_table`, text is divided into columns if it can be."""
    if is_zip(data):
        return _read_zipped_document(name, data, reading)
    if _is_pdf(data):
        from genlab.corpus.formats.pdf import read_pdf

        return read_pdf(name, data, reading)
    if RTF.match(data[:SIGNATURE_BYTES].decode("utf-8-sig", errors="replace")):
        from genlab.corpus.formats.rtf import read_rtf

        return read_rtf(name, data)
    text, encoding, notes, warnings = decode(name, data, reading.encoding)
    found: Extract | Table | None = None
    if text.strip() and is_table:
        found = read_json_table(name, text) or divide_into_columns(name, text)
    elif text.strip() and not reading.as_typed:
        found = _read_structured(name, text, reading)
    found = found or Extract(name=name, format=PLAIN, text=text)
    found.notes.extend(notes)
    found.warnings.extend(warnings)
    return replace(found, format=f"{found.format} ({encoding})")


def _read_zipped_document(name: str, data: bytes, reading: Reading) -> Extract | Table:
    with open_zip(name, data) as archive:
        members = list_files(archive)
        if EPUB in members:
            return _read_epub(name, archive, reading)
        if body := next(filter(WORD_BODY.fullmatch, members), None):
            from genlab.corpus.formats.word import read_docx

            return read_docx(name, archive, body)
        if OPENDOCUMENT_BODY in members:
            from genlab.corpus.formats.xml import read_odt

            return read_odt(name, archive)
    if WORKBOOK in members:
        from genlab.corpus.formats.excel import read_workbook

        return read_workbook(name, data)
    refuse_known_zip(name, members)
    raise GenlabError(f"{name} is a zip where one file is needed. Unpack it first.")


def _read_structured(name: str, text: str, reading: Reading) -> Extract | Table | None:
    if kind := subtitle_format(name, text):
        return read_subtitles(name, text, kind)
    if has_suffix(name, MARKDOWN_SUFFIXES):
        from genlab.corpus.formats.markdown import read_markdown

        return read_markdown(name, text)
    if table := read_json_table(name, text) or find_table(name, text, bool(reading.columns)):
        return table
    return _read_tagged(name, text, reading) if text.lstrip().startswith("<") else None


def _read_tagged(name: str, text: str, reading: Reading) -> Extract | None:
    """Read XML or HTML. None for a text that only opens with a bracket, or with a marker."""
    from genlab.corpus.formats.html import is_html, read_html
    from genlab.corpus.formats.xml import is_xml, read_xml

    tidy = tidy_characters(text).lstrip()
    if is_xml(tidy, named_xml=has_suffix(name, ".xml")) and not tidy.startswith(reading.markers):
        return read_xml(name, tidy)
    return read_html(name, text, reading) if is_html(text) else None


def _is_pdf(data: bytes) -> bool:
    """Whether the data is a PDF, perhaps after a BOM or a server's headers."""
    opening = data[:1024].removeprefix(BOM_UTF8).lstrip()
    return opening.startswith(b"%PDF-") or (b"%PDF-" in opening and b"startxref" in data[-1024:])
