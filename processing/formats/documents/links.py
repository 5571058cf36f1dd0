"""The article at a web address. Only `propaganda detect` fetches, for a link that it is given."""

import gzip
import io
import threading
import zlib
from concurrent.futures import Future
from email.message import Message
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from propaganda_detection import __version__
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.documents.extract import Extract, import_extra
from propaganda_detection.processing.formats.documents.reading import DOCUMENTS, read_document
from propaganda_detection.processing.formats.documents.web.reading import MAX_PAGE_BYTES

MAX_SECONDS = 30
_MAX_REDIRECTS = 10
_KINDS = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/plain": ".txt",
    "application/pdf": ".pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/x-subrip": ".srt",
    "text/vtt": ".vtt",
}
_BY_HAND = "save the page from a browser, and name that file"


def fetch_document(link: str, encoding: str) -> Extract:
    """That one page or document, with nothing that it links to or embeds."""
    requests = import_extra("requests", "html")
    answer: Future[tuple[bytes, str, Message]] = Future()

    def work() -> None:
        try:
            answer.set_result(_download(requests, link))
        except Exception as error:
            answer.set_exception(error)

    # A socket's timeout starts again with each byte, so only a thread can bound the whole wait.
    threading.Thread(target=work, daemon=True).start()
    try:
        data, kind, headers = answer.result(MAX_SECONDS)
    except (TimeoutError, requests.Timeout):
        raise InputError(f"{link} did not arrive in {MAX_SECONDS} seconds; {_BY_HAND}") from None
    except InputError as error:
        raise InputError(f"{link} {error}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{link} cannot be fetched: {_root_cause(error)}") from None
    return read_document(io.BytesIO(data), kind, link, encoding, headers.get_content_charset())


def _download(requests: Any, link: str) -> tuple[bytes, str, Message]:
    def drop_body_of_redirect(response: Any, **_: object) -> None:
        if response.is_redirect:  # requests would read all of it, whatever its size.
            response.close()

    with requests.Session() as session:
        session.max_redirects = _MAX_REDIRECTS
        session.headers["User-Agent"] = f"propaganda-detection/{__version__}"
        session.headers["Accept-Encoding"] = "gzip"
        session.hooks["response"].append(drop_body_of_redirect)
        with session.get(link, stream=True, timeout=MAX_SECONDS) as response:
            if response.status_code != 200:
                raise InputError(f"answered {response.status_code} {response.reason}; {_BY_HAND}")
            headers = Message()
            headers["Content-Type"] = response.headers.get("Content-Type", "")
            kind = _kind(headers.get_content_type(), response.url)
            return _body(response), kind, headers


def _body(response: Any) -> bytes:
    from urllib3.exceptions import DecodeError, ProtocolError, ReadTimeoutError, SSLError

    # urllib3 unpacks gzip too, but takes a stream that is cut short for a whole one.
    is_gzip = response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
    response.raw.decode_content = not is_gzip
    stream = gzip.GzipFile(fileobj=response.raw) if is_gzip else response.raw
    data = bytearray()
    try:
        while len(data) <= MAX_PAGE_BYTES and (chunk := stream.read(1 << 16)):
            data += chunk
    except ReadTimeoutError:
        raise TimeoutError from None
    except (EOFError, zlib.error, gzip.BadGzipFile, DecodeError, ProtocolError, SSLError):
        raise InputError("arrived cut short or damaged; try again") from None
    if len(data) > MAX_PAGE_BYTES:
        raise InputError(f"is over the limit of {MAX_PAGE_BYTES:,} bytes for a link")
    return bytes(data)


def _kind(media_type: str, link: str) -> str:
    suffix = PurePosixPath(urlsplit(link).path).suffix.lower()
    if media_type.endswith("/octet-stream") and not suffix:
        suffix = ".txt"  # As for a pipe, the opening bytes tell its kind.
    if kind := _KINDS.get(media_type, suffix if suffix in DOCUMENTS else None):
        return kind
    raise InputError(f"holds {media_type}, not an article; download a table, and name that file")


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)
