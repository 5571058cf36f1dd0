"""The routes. All but the page are JSON posts, which other sites' pages cannot send."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field, ValidationError

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.review_file import ReviewedSpan
from propaganda_detection.report.page import Page, edition, editor_data, settings, to_json
from propaganda_detection.review import views
from propaganda_detection.review.desk import ConflictError, Desk, Edit
from propaganda_detection.review.journal import NotSavedError
from propaganda_detection.server.base import create_base_app, page_response
from propaganda_detection.server.guards import read_json_body

_SPAN_NAME = r"^(model-[0-9]{1,9}|(added|words)-[0-9a-f]{1,32})$"


class _Call(BaseModel):
    review: str  # A tab may outlive its server, and meet another review at the same address.


class _Open(_Call):
    article: str


class _Edit(BaseModel):
    before: ReviewedSpan | None
    after: ReviewedSpan


class _Change(_Open):
    spans: dict[Annotated[str, Field(pattern=_SPAN_NAME)], _Edit]
    done: bool | None = None


class _List(_Call):
    query: str = ""
    show: Literal["all", "left", "done"] = "all"
    start: int = Field(0, ge=0)


class _Report(_Call):
    article: str | None = None


_CallT = TypeVar("_CallT", bound=_Call)


def create_app(desk: Desk) -> FastAPI:
    """The application for one review."""
    app = create_base_app("propaganda review")
    page = Page("Review", "review/main.js", calls_server=True)

    @app.get("/")
    def review_page() -> Response:
        about = {
            "id": desk.review.id,
            "file": desk.journal.path.name,
            "sample": views.sample_facts(desk),
            "progress": desk.progress(),
        }
        data = settings(desk.labels) | edition(desk.review.id)
        data |= editor_data("propaganda review", desk.labels) | {"review": to_json(about)}
        return page_response(page, "".join(page.parts(data)))

    def open_article(call: _Open) -> Response:
        return JSONResponse(views.whole_article(desk, desk.open(call.article)))

    def change(call: _Change) -> Response:
        edits = {name: Edit(edit.before, edit.after) for name, edit in call.spans.items()}
        try:
            return JSONResponse(views.decisions(desk, desk.change(call.article, edits, call.done)))
        except ConflictError:
            return JSONResponse(views.whole_article(desk, desk.opened(call.article)), 409)

    def list_articles(call: _List) -> Response:
        return JSONResponse(views.list_page(desk, call.query, call.show, call.start))

    def report(call: _Report) -> Response:
        articles = desk.finished() if call.article is None else [desk.open(call.article)]
        return HTMLResponse(views.report(desk, articles))

    def route(path: str, shape: type[_CallT], answer: Callable[[_CallT], Response]) -> None:
        @app.post(path)
        async def post(request: Request) -> Response:
            call = _parsed(await read_json_body(request), shape)
            if call.review != desk.review.id:
                raise HTTPException(410, "another review now runs at this address")
            try:
                return await run_in_threadpool(answer, call)
            except NotSavedError as error:
                raise HTTPException(507, str(error)) from None

    route("/open", _Open, open_article)
    route("/change", _Change, change)
    route("/list", _List, list_articles)
    route("/report", _Report, report)
    return app


def _parsed(body: bytes, shape: type[_CallT]) -> _CallT:
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        first: Any = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}") from None
