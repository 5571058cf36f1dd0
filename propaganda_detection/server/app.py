"""The routes."""

import asyncio
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.report.page import Page, settings, to_json
from propaganda_detection.server.base import create_base_app
from propaganda_detection.server.batching import Batcher, ModelError, QueueFullError, Results
from propaganda_detection.server.guards import MAX_BODY_BYTES, read_json_body
from propaganda_detection.server.payload import (
    Failure,
    FoundSpan,
    Parameters,
    Payload,
    parse_payload,
)

_NOT_ENGLISH = "This text does not look like English, and the model is English-only."
_REFUSALS = {
    400: "The body is not JSON.",
    403: "The Host header does not name this machine.",
    413: f"The body is over {MAX_BODY_BYTES:,} bytes.",
    415: "The content type is not application/json.",
    422: "A value is missing, unknown or wrong.",
    500: "The model failed.",
    503: "The queue is full.",
}


def create_app(detector: Any) -> FastAPI:
    """The application."""
    config = detector.model.config
    labels = config.labels
    batcher = Batcher(detector)
    html, policy = _paste_box(labels, config.evaluation)

    app = create_base_app("propaganda-detection")

    @app.get("/", include_in_schema=False)
    async def paste_box() -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": policy})

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """Answers while the model works. `waiting` is the number of requests in the queue."""
        return {"status": "ok", "waiting": batcher.waiting}

    @app.post(
        "/",
        response_model=list[FoundSpan] | list[list[FoundSpan]],
        responses={code: {"model": Failure, "description": why} for code, why in _REFUSALS.items()},
    )
    async def detect(request: Request) -> Response:
        """The spans of a text, or one list of spans for each text of a list."""
        payload = parse_payload(await read_json_body(request), labels)
        inputs, keeps = payload.inputs, (payload.parameters or Parameters()).keeps
        found = await _detect(batcher, [inputs] if isinstance(inputs, str) else inputs, request)
        results = [list(filter(keeps, spans)) for spans in found]
        if not isinstance(inputs, str):
            return JSONResponse(results)
        is_foreign = config.english_only and is_plainly_not_english(inputs)
        return JSONResponse(results[0], headers={"X-Warning": _NOT_ENGLISH} if is_foreign else {})

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi() -> Response:
        return JSONResponse(_with_request_body(app.openapi()))

    return app


def _paste_box(labels: list[str], evaluation: dict[str, Any] | None) -> tuple[str, str]:
    script = files(__package__).joinpath("paste_box.js").read_text(encoding="utf-8")
    sample = files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8")
    page = Page("Find propaganda techniques", script, calls_server=True)
    html = "".join(page.parts({**settings(labels, evaluation), "sample": to_json(sample)}))
    return html, f"{page.policy}; frame-ancestors 'none'"


async def _detect(batcher: Batcher, texts: list[str], request: Request) -> Results:
    work = asyncio.create_task(batcher.detect(texts))
    # Once the body is read, the only message still to come is that the client has left.
    departure = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, departure], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    except QueueFullError:
        raise HTTPException(503, "the queue is full; try again", {"Retry-After": "5"}) from None
    except InputError as error:
        raise HTTPException(422, str(error)) from None
    except ModelError as error:
        raise HTTPException(500, f"the model failed with {error}; see the server's log") from None
    finally:
        work.cancel()
        departure.cancel()


def _with_request_body(description: dict[str, Any]) -> dict[str, Any]:
    """FastAPI cannot describe a body that the route reads for itself, to limit its size."""
    schema = Payload.model_json_schema(ref_template="#/components/schemas/{model}")
    description["components"]["schemas"] |= schema.pop("$defs")
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    description["paths"]["/"]["post"]["requestBody"] = body
    return description
