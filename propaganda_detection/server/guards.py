"""What keeps a local server to its own user: other sites' pages can reach 127.0.0.1 too."""

import re
from collections.abc import Collection

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 2_000_000

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


def answering_only_to(names: Collection[str], app: ASGIApp) -> ASGIApp:
    """Refuse another name for this address, which is how DNS rebinding shows itself."""
    refusal = JSONResponse({"error": f"the Host header must be one of {', '.join(names)}"}, 403)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        name = re.sub(r":\d+$", "", Headers(scope=scope).get("host", "").lower())
        await (app if name in names else refusal)(scope, receive, send)

    return guarded


async def read_json_body(request: Request, limit: int | None = None) -> bytes:
    """The body, of at most `limit` bytes or `MAX_BODY_BYTES`."""
    return await read_body(request, "application/json", limit or MAX_BODY_BYTES)


async def read_body(request: Request, media_type: str, limit: int) -> bytes:
    """The body. One that is too large is refused as soon as that is known.

    `media_type` must be none that a form can send. A browser lets another site send the others
    only with a permission that is never given.
    """
    too_large = HTTPException(
        413, f"the request is over the limit of {limit:,} bytes; split the text"
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != media_type:
        raise HTTPException(415, f"send the header Content-Type: {media_type}")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)
