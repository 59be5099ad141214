"""From a path or a file's bytes to its texts: one, or as many as a zip or a folder holds.

The contents decide the format. The name counts only for Markdown, CSV and TSV, which any prose can
resemble. Each reader is imported when a file needs it, so training runs without their libraries.
"""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn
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
    decode_text_file,
    is_utf8,
    model_files,
    refuse_known_binary,
    refuse_known_zip,
)
from genlab.corpus.extract import Extract, Reading
from genlab.corpus.formats.delimited import find_table
from genlab.corpus.formats.subtitles import read_subtitles, subtitle_format
from genlab.corpus.tables import read_columns
from genlab.corpus.twitter import POSTS, POSTS_OPENING, with_long_posts

# These are text only to a computer. They come along with saved pages, chats and exported notes.
NOT_WRITING = re.compile(
    r"(?i)\.(?:css|js|svg|opf|ncx|ini|url|webloc|vcf|vcs|ics|gpx|kml|plist|ya?ml|toml|cfg|conf|pem"
    r"|m3u8?|lock)(?:\.gz|\.bz2|\.xz)?$"
)
# So is a file of fields under any other name: "BEGIN:VCARD", "volume=11".
FIELDS = re.compile(r"(?:(?:[A-Z][A-Z-]++[;:]|[\w.]++=)\S.*+\n){3}")
WORDS_IN_A_ROW = re.compile(r"[^\W\d]\W? \w+\W? \w+\W? [^\W\d]|[^\x00-\u0dff]{8}")
SAVED_PAGE = b'<meta name="generator" content="genlab">'

WORKBOOK = "xl/workbook.xml"
OPENDOCUMENT_BODY = "content.xml"
EPUB_CONTAINER = "META-INF/container.xml"
WORD_BODY = re.compile(r"word/document\d*\.xml")  # Word on the web writes document2.xml
PDF_HEADER = b"%PDF-"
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
                limit = limits.FILE_BYTES // limits.MB
                raise GenlabError(
                    f"{folder} is over the limit of {limit} MB for a folder. Use a part of it."
                )
    return stream.getvalue()


def _files_under(folder: Path) -> Iterator[Path]:
    """The files in a folder and below. Links to folders are not followed, since they may loop."""
    for parent, folders, files in os.walk(folder, onerror=_raise):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        for name in sorted(files):
            path = Path(parent, name)
            if not is_clutter(name) and path.is_file():
                yield path


def _read_if_it_may_be_text(path: Path) -> bytes:
    """Read a file, but of a picture or a video only enough bytes to name its kind."""
    with path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
        try:
            if not is_compressed(start):
                refuse_known_binary(path.name, start)
        except GenlabError:
            return start
        return start + file.read(limits.FILE_BYTES)


def _raise(error: OSError) -> NoReturn:
    raise error


@dataclass(frozen=True)
class Contents:
    name: str
    extracts: list[Extract]
    is_bundle: bool = False
    skipped: list[str] = field(default_factory=list)  # for each member, the reason
    notes: list[str] = field(default_factory=list)  # sentences for the report


def read_contents(file_name: str, data: bytes, reading: Reading, *, alone: bool) -> Contents:
    """`alone` says that the reading's encoding was chosen for this file, and not for several."""
    name = one_line(file_name) or "Untitled"
    check_file_size(name, len(data))
    data = decompress(name, data)
    if not alone:
        reading = among_others(data, reading)
    if is_zip(data):
        with open_zip(name, data) as archive:
            if not is_document(archive):
                return _read_bundle(name, archive, reading)
    return Contents(name, [extract_text(name, data, reading)])


def among_others(data: bytes, reading: Reading) -> Reading:
    """The reading for one of several files. Their shared encoding must not garble one in UTF-8."""
    return replace(reading, encoding=None) if reading.encoding and is_utf8(data) else reading


def natural_order(path: str) -> list[list[str | int]]:
    """A key that sorts "part 2.txt" before "Part 10.txt", folder by folder."""
    stem = re.sub(r"\.[a-z]\w*$", "", unicodedata.normalize("NFC", path).casefold())
    key = []
    for part in stem.split("/"):
        pieces = re.split(r"(\d{1,18})", part)  # the numbers land at the odd positions
        key.append([int(piece) if index % 2 else piece for index, piece in enumerate(pieces)])
    return key


def _read_bundle(name: str, archive: ZipFile, reading: Reading) -> Contents:
    members = list_files(archive)
    refuse_known_zip(name, members)
    of_models = model_files(members)
    members = {path: member for path, member in members.items() if path not in of_models}
    removed = {"saved model's file": len(of_models)}
    tweets = _tweets(name, archive, members)
    if tweets:
        removed["other Twitter archive file"] = len(members) - len(tweets)
        members = tweets
    # XML is writing where most of the files are XML. Beside other texts it describes them.
    reads_xml = sum(has_suffix(path, ".xml") for path in members) > len(members) / 2
    epubs = _unpacked_epubs(members)
    paths = [*epubs, *(path for path in members if not path.startswith(epubs))]
    if not paths:
        raise GenlabError(f"{name} holds no files. {WAY_OUT}")
    if len(paths) == len(epubs) == 1:  # one EPUB, as Apple Books keeps it, is not a bundle
        return Contents(name, [_read_unpacked_epub(name, archive, paths[0], reading)])

    extracts, skipped = [], []
    text_size = unpacked_size = 0
    for path in sorted(sorted(paths), key=natural_order):
        member_name = one_line(f"{name.removesuffix('/')}/{path.removesuffix('/')}")
        try:
            if path in epubs:
                extract = _read_unpacked_epub(member_name, archive, path, reading)
            elif (NOT_WRITING.search(path) and not tweets) or (
                has_suffix(path, ".xml") and not reads_xml
            ):
                raise _not_writing(member_name)
            else:
                chunks = []
                stored = _unpack(member_name, archive, members[path])
                for chunk in decompress_in_chunks(member_name, stored):
                    unpacked_size += len(chunk)  # it counts even if the member is then refused
                    chunks.append(chunk)
                data = b"".join(chunks)
                unpacked_size += _inner_size(member_name, data)
                extract = extract_text(member_name, data, among_others(data, reading))
                if FIELDS.match(extract.text):
                    raise _not_writing(member_name)
        except GenlabError as error:
            skipped.append(str(error))
        else:
            extracts.append(extract)
            text_size += len(extract.text)
        check_text_size(name, text_size)
        check_unpacked_size(name, unpacked_size)
    extracts, data_files = (with_long_posts(extracts), []) if tweets else _without_data(extracts)
    skipped += data_files
    if all(extract.oldest is not None for extract in extracts):  # an export in several parts
        extracts.sort(key=lambda extract: extract.oldest or 0)
    return Contents(name, extracts, is_bundle=True, skipped=skipped, notes=left_out(removed))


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


def _unpacked_epubs(paths: Collection[str]) -> tuple[str, ...]:
    """The folders that each hold the files of an EPUB."""
    containers = (path for path in paths if path.endswith(f"/{EPUB_CONTAINER}"))
    return tuple(path.removesuffix(EPUB_CONTAINER) for path in containers)


def _read_unpacked_epub(name: str, archive: ZipFile, folder: str, reading: Reading) -> Extract:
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


def extract_text(name: str, data: bytes, reading: Reading) -> Extract:
    check_file_size(name, len(data))
    if is_zip(data):
        return _read_zipped_document(name, data, reading)
    if _is_pdf(data):
        from genlab.corpus.formats.pdf import read_pdf

        return read_pdf(name, data)
    if RTF.match(data[:SIGNATURE_BYTES].decode("utf-8-sig", errors="replace")):
        from genlab.corpus.formats.rtf import read_rtf

        return read_rtf(name, data)
    decoded = decode_text_file(name, data, reading.encoding)
    extract = None if reading.as_typed else _read_structured(name, decoded.text, reading)
    extract = extract or Extract(name=name, format="plain text", text=decoded.text)
    return replace(
        extract, format=f"{extract.format} ({decoded.encoding})", encoding_guess=decoded.guess
    )


def is_document(archive: ZipFile) -> bool:
    """Whether a zip is one EPUB, document or workbook, and not a bundle of files."""
    paths = list_files(archive)
    signs = (EPUB_CONTAINER, OPENDOCUMENT_BODY, WORKBOOK)
    return any(sign in paths for sign in signs) or any(map(WORD_BODY.fullmatch, paths))


def _read_zipped_document(name: str, data: bytes, reading: Reading) -> Extract:
    with open_zip(name, data) as archive:
        members = list_files(archive)
        if EPUB_CONTAINER in members:
            from genlab.corpus.formats.epub import read_epub

            return read_epub(name, archive, reading)
        if body := next(filter(WORD_BODY.fullmatch, members), None):
            from genlab.corpus.formats.word import read_docx

            return read_docx(name, archive, body)
        if OPENDOCUMENT_BODY in members:
            from genlab.corpus.formats.xml import read_odt

            return read_odt(name, archive)
    if WORKBOOK in members:
        from genlab.corpus.formats.excel import read_workbook

        return read_columns(name, read_workbook(name, data), reading)
    refuse_known_zip(name, members)
    raise GenlabError(f"{name} is a zip inside a zip or a folder. Unpack it first.")


def _read_structured(name: str, text: str, reading: Reading) -> Extract | None:
    if kind := subtitle_format(name, text):
        return read_subtitles(name, text, kind)
    if has_suffix(name, MARKDOWN_SUFFIXES):
        from genlab.corpus.formats.markdown import read_markdown

        return read_markdown(name, text)
    if table := find_table(name, text, bool(reading.columns)):
        return read_columns(name, table, reading)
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
    before, header, _ = data[:1024].partition(PDF_HEADER)
    if not header:
        return False
    return not before.removeprefix(b"\xef\xbb\xbf").strip() or b"startxref" in data[-1024:]
