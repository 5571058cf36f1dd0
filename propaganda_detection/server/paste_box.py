"""The paste box, and the routes that only its script calls."""

from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ValidationError

from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.formats.tables.uploads import (
    MAX_UPLOAD_BYTES,
    UPLOAD_SUFFIXES,
    read_upload,
)
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.report import render_report
from propaganda_detection.report.marks import predicted_marks, sentence_marks
from propaganda_detection.report.page import Page, settings, to_json
from propaganda_detection.server.answering import LINK, NOT_ENGLISH, is_link, read_for
from propaganda_detection.server.base import page_response
from propaganda_detection.server.batching import Batcher
from propaganda_detection.server.guards import read_body, read_json_body

if TYPE_CHECKING:
    from propaganda_detection.pipelines.detection.chain import Chain

# The longest text that a file can give, in its widest encoding, with its spans.
_MAX_REPORT_BYTES = 30_000_000

_Body = TypeVar("_Body", bound=BaseModel)


class _Pasted(BaseModel):
    text: str


class _Kept(BaseModel):
    text: str
    title: str
    spans: list[dict[str, Any]]
    threshold: float
    techniques: list[str] | None
    quoted: bool | None


def paste_box_routes(chain: "Chain", batcher: Batcher) -> APIRouter:
    """The page, and its ways to read a text, read a file and make a report."""
    routes = APIRouter()
    page, html = _page(chain)

    async def view_of(article: Article, request: Request) -> Response:
        text = article.text
        if is_link(text):
            return _json({"notice": LINK})
        (reading,) = await read_for(request, batcher, [text])
        view = {
            "text": text,
            "title": article.title or article.id,
            "spans": predicted_marks(article.locate(reading.spans), text, "spans"),
            "sentences": sentence_marks(reading.sentences, text, "sentences"),
            "isForeign": is_plainly_not_english(text),
        }
        return _json({"article": view, "notice": NOT_ENGLISH if reading.foreign else None})

    @routes.get("/")
    async def paste_box() -> Response:
        return page_response(page, html)

    @routes.post("/page/text")
    async def read_text(request: Request) -> Response:
        pasted = _parsed(_Pasted, await read_json_body(request))
        return await view_of(Article("", pasted.text), request)

    @routes.post("/page/file")
    async def read_file(request: Request) -> Response:
        data = await read_body(request, "application/octet-stream", MAX_UPLOAD_BYTES)
        name = request.query_params.get("name", "")
        return await view_of(await run_in_threadpool(read_upload, data, name), request)

    @routes.post("/page/report")
    async def make_report(request: Request) -> Response:
        kept = _parsed(_Kept, await read_json_body(request, _MAX_REPORT_BYTES))
        article = {"id": kept.title, "text": kept.text, "spans": kept.spans}
        filters = kept.model_dump(include={"threshold", "techniques", "quoted"})
        parts = render_report([article], model=chain.name, reviewed=True, **filters)
        report = await run_in_threadpool("".join, parts)
        return Response(report, 200, {"Content-Disposition": "attachment"}, "text/html")

    return routes


def _page(chain: "Chain") -> tuple[Page, str]:
    script, style = (
        files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("paste_box.js", "paste_box.css")
    )
    server = {
        "sample": files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8"),
        "model": chain.fingerprint,
        "suffixes": sorted(UPLOAD_SUFFIXES),
        "maxFileBytes": MAX_UPLOAD_BYTES,
    }
    page = Page("Find propaganda techniques", script, style=style, calls_server=True)
    data = settings(chain.labels, chain.evaluation) | {"server": to_json(server)}
    return page, "".join(page.parts(data))


def _parsed(kind: type[_Body], body: bytes) -> _Body:
    try:
        return kind.model_validate_json(body)
    except ValidationError:
        raise HTTPException(422, "the page is out of date; reload it") from None


def _json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")
