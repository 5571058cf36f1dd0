"""What every local server of the product starts from."""

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from propaganda_detection import __version__
from propaganda_detection.processing.errors import InputError
from propaganda_detection.report.page import Page


def create_base_app(title: str) -> FastAPI:
    """An application without routes, whose errors are `{"error": cause}`."""
    return FastAPI(
        title=title,
        version=__version__,
        exception_handlers={
            HTTPException: _refuse,
            InputError: _refuse_input,
            ClientDisconnect: _answer_nobody,
        },
        # Its documentation pages load scripts from a CDN.
        openapi_url=None,
        # An exporter that the environment sets up would carry parts of the user's text away.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )


def page_response(page: Page, html: str) -> Response:
    """A page that no other site can put in a frame."""
    return HTMLResponse(html, headers={"Content-Security-Policy": page.header_policy})


async def _refuse(_: Request, error: HTTPException) -> Response:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


async def _refuse_input(_: Request, error: InputError) -> Response:
    return JSONResponse({"error": str(error)}, 422)


async def _answer_nobody(_: Request, __: ClientDisconnect) -> Response:
    return Response(status_code=400)
