"""The application, and the routes of its API."""

from typing import TYPE_CHECKING, Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Result
from propaganda_detection.server.answering import LINK, NOT_ENGLISH, is_link, read_for
from propaganda_detection.server.base import create_base_app
from propaganda_detection.server.batching import Batcher
from propaganda_detection.server.guards import MAX_BODY_BYTES, read_json_body
from propaganda_detection.server.paste_box import paste_box_routes
from propaganda_detection.server.payload import (
    Answer,
    Failure,
    Parameters,
    Payload,
    answer_from,
    parse_payload,
)

if TYPE_CHECKING:
    from propaganda_detection.pipelines.detection.chain import Chain

_MAX_NAMED_INPUTS = 10
_REFUSALS = {
    400: "The body is not JSON.",
    403: "The Host header does not name this machine.",
    413: f"The body is over {MAX_BODY_BYTES:,} bytes.",
    415: "The content type is not application/json.",
    422: "A value is missing, unknown or wrong.",
    500: "The model failed.",
    503: "The queue is full.",
}


def create_app(chain: "Chain") -> FastAPI:
    """The paste box and the API, which share one queue."""
    batcher = Batcher(chain)
    app = create_base_app("propaganda-detection")
    app.include_router(paste_box_routes(chain, batcher), include_in_schema=False)

    @app.get("/health")
    async def health() -> dict[str, str | int]:
        """Answers while the model works. `waiting` is the number of requests in the queue."""
        return {"status": "ok", "waiting": batcher.waiting}

    @app.post(
        "/",
        response_model=Answer | list[Answer],
        responses={code: {"model": Failure, "description": why} for code, why in _REFUSALS.items()},
    )
    async def detect(request: Request) -> Response:
        """The spans, sentences or rates of a text, or one such answer for each text of a list."""
        payload = parse_payload(await read_json_body(request))
        if request.query_params:
            raise HTTPException(422, 'options go under "parameters" in the body, not in the URL')
        inputs, options = payload.inputs, (payload.parameters or Parameters()).options(chain.labels)
        articles = [Article("", text) for text in ([inputs] if isinstance(inputs, str) else inputs)]
        results = await read_for(request, batcher, articles, options.language)
        answers = [answer_from(result, options) for result in results]
        warning = _warning(results, names_inputs=not isinstance(inputs, str))
        return JSONResponse(
            answers[0] if isinstance(inputs, str) else answers,
            headers={"X-Warning": warning} if warning else {},
        )

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi() -> Response:
        return JSONResponse(_with_request_body(app.openapi()))

    return app


def _warning(results: list[Result], *, names_inputs: bool) -> str:
    concerned = {
        LINK: [index for index, result in enumerate(results) if is_link(result.article.text)],
        NOT_ENGLISH: [index for index, result in enumerate(results) if result.not_english],
    }
    return " ".join(
        f"{_named(indices)}: {warning}" if names_inputs else warning
        for warning, indices in concerned.items()
        if indices
    )


def _named(indices: list[int]) -> str:
    named, rest = ", ".join(map(str, indices[:_MAX_NAMED_INPUTS])), len(indices) - _MAX_NAMED_INPUTS
    return f"inputs[{named}]" + (f" and {rest} more" if rest > 0 else "")


def _with_request_body(description: dict[str, Any]) -> dict[str, Any]:
    """FastAPI cannot describe a body that the route reads for itself, to limit its size."""
    schema = Payload.model_json_schema(ref_template="#/components/schemas/{model}")
    description["components"]["schemas"] |= schema.pop("$defs")
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    description["paths"]["/"]["post"]["requestBody"] = body
    return description
