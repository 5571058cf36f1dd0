"""Waiting for the model on behalf of a request."""

import asyncio
import re

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Result
from propaganda_detection.server.batching import Batcher, ModelError, QueueFullError

_LINKS = re.compile(r"\s*+(?:<?(?:https?://|www\.|[\w.-]+\.[a-z]{2,}/)\S*+\s*+)++", re.IGNORECASE)
_LONGEST_LINKS = 4_000

LINK = (
    "This is a link, and the server fetches nothing. Send the text of the article, "
    "or give the link to the command: propaganda detect LINK."
)
NOT_ENGLISH = (
    "This text does not look like English, and the model is English-only. "
    "For other languages, start the server with --model multilingual."
)


def is_link(text: str) -> bool:
    """Whether the text is nothing but web addresses."""
    return len(text) <= _LONGEST_LINKS and bool(_LINKS.fullmatch(text))


async def read_for(
    request: Request, batcher: Batcher, articles: list[Article], language: str | None = None
) -> list[Result]:
    """The articles' results. If the client leaves first, the work is given up."""
    work = asyncio.create_task(batcher.read(articles, language))
    # Once the body is read, the only message still to come is that the client has left.
    departure = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, departure], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    except QueueFullError:
        raise HTTPException(503, "the queue is full; try again", {"Retry-After": "5"}) from None
    except ModelError as error:
        raise HTTPException(500, f"the model failed with {error}; see the server's log") from None
    finally:
        work.cancel()
        departure.cancel()
