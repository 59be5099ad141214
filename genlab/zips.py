"""Opening a zip that someone else made, within the limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from genlab import limits
from genlab.errors import GenlabError


@contextmanager
def open_zip(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    """Open an archive within the limits. Damage found while reading it is named as such."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > limits.ARCHIVE_MEMBERS:
                raise GenlabError(f"{name} holds more than {limits.ARCHIVE_MEMBERS:,} files.")
            if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
                limit = limits.UNPACKED_BYTES // limits.MB
                raise GenlabError(f"{name} unpacks to more than the limit of {limit} MB.")
            if any(member.flag_bits & 1 for member in members):
                raise GenlabError(f"{name} is locked with a password. Use an unlocked copy.")
            # zipfile unpacks the rarer methods without any bound.
            if any(
                m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members
            ):
                raise GenlabError(
                    f"{name} uses an unusual compression. Zip it in the standard way."
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise GenlabError(f"{name} is truncated or damaged. Try a fresh copy.") from error
