"""What keeps a local server to its own user: other sites' pages can reach 127.0.0.1 too."""

import re
from collections.abc import Collection

from fastapi import HTTPException, Request

MAX_BODY_BYTES = 2_000_000
_TOO_LARGE = f"the request is over the limit of {MAX_BODY_BYTES:,} bytes; split the text"

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


def check_host(request: Request, names: Collection[str]) -> None:
    """Refuse another name for this address, which is how DNS rebinding shows itself."""
    name = re.sub(r":\d+$", "", request.headers.get("host", "").lower())
    if name not in names:
        raise HTTPException(403, f"the Host header must be one of {', '.join(names)}")


async def read_json_body(request: Request) -> bytes:
    """The body. One that is too large is refused as soon as that is known."""
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    # A browser lets another site send this type only with a permission that is never given.
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/json":
        raise HTTPException(415, "send JSON, with the header Content-Type: application/json")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
    return bytes(body)
