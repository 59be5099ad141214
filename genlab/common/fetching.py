"""Downloading one file, with a quick and clear failure when the network is absent."""

import ssl
import threading
import time
from concurrent.futures import Future
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from genlab.common import limits
from genlab.common.errors import GenlabError

SILENCE_SECONDS = 8.0  # the longest wait for the server's answer, or for its next bytes
DOWNLOAD_SECONDS = 120.0


class FetchError(GenlabError):
    """A failed download. Its message is the cause alone, for the caller to put in a sentence."""


def fetch(url: str) -> bytes:
    try:
        return _read(_open(url))
    except HTTPError as error:
        cause = f"the server answered with error {error.code}"
        if error.code == HTTPStatus.FORBIDDEN:
            cause = "the server refused (error 403), as it does for some countries and networks"
        raise FetchError(cause) from error
    except (OSError, HTTPException) as error:
        cause = "you seem to be offline, or the server is not answering"
        if isinstance(getattr(error, "reason", None), ssl.SSLError):
            cause = "the connection is not one that this computer trusts"
        raise FetchError(cause) from error


def _open(url: str) -> HTTPResponse:
    """Connect in another thread. urlopen's timeout is for each address, and not for the lookup."""
    import truststore  # python.org's Python for macOS has no certificates of its own

    request = Request(url, headers={"User-Agent": "genlab"})
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    reply: Future[HTTPResponse] = Future()

    def connect() -> None:
        try:
            reply.set_result(urlopen(request, timeout=SILENCE_SECONDS, context=context))
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    return reply.result(SILENCE_SECONDS)


def _read(reply: HTTPResponse) -> bytes:
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    data = bytearray()
    with reply:
        while chunk := reply.read1(1 << 16):
            data += chunk
            if len(data) > limits.TEXT_BYTES:
                raise FetchError(f"it is over the limit of {limits.TEXT_BYTES // limits.MB} MB")
            if time.monotonic() > deadline:
                raise FetchError("the connection is too slow")
        if reply.length:  # bytes that were promised and never came
            raise FetchError("the download was cut short")
    return bytes(data)
