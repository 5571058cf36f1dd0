"""The paste box, and the routes that only its script calls."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from typing import TYPE_CHECKING, Self, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ValidationError, model_validator

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.review_file import SUGGESTED, ReviewedSpan
from propaganda_detection.processing.formats.documents.extract import (
    PLACE_KEYS,
    Places,
    check_length,
)
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.formats.tables.uploads import MAX_UPLOAD_BYTES, UPLOAD_SUFFIXES
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.report.marks import Describer, mark_of, sentence_marks
from propaganda_detection.report.options import Shown
from propaganda_detection.report.page import Page, edition, editor_data, settings, to_json
from propaganda_detection.report.published import Edited, published_report
from propaganda_detection.server.answering import LINK, NOT_ENGLISH, is_link, read_for
from propaganda_detection.server.base import page_response
from propaganda_detection.server.batching import Batcher
from propaganda_detection.server.guards import read_body, read_json_body
from propaganda_detection.server.uploads import read_with_warnings

if TYPE_CHECKING:
    from propaganda_detection.pipelines.detection.chain import Chain

# The longest text that a file can give, in its widest encoding, with its spans.
MAX_PAGE_BYTES = 30_000_000

_Body = TypeVar("_Body", bound=BaseModel)


class _Text(BaseModel):
    """The server keeps nothing, so a file's pages or cues come back with its text."""

    text: str
    places: Places | None = None

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        if places := self.places:
            count = len(places.starts)
            is_even = len(places.values) == count and len(places.speakers) in (0, count)
            if not (count and is_even and places.key in PLACE_KEYS):
                raise ValueError("these are no file's places")
        return self

    def article(self, id_: str = "") -> Article:
        check_length(len(self.text))
        return Article(id_, self.text, places=self.places)


class _Words(_Text):
    start: int
    end: int


class _Edited(_Text):
    title: str
    warnings: list[str]
    spans: list[ReviewedSpan]
    finished: bool
    filters: Shown


def paste_box_routes(chain: "Chain", batcher: Batcher) -> APIRouter:
    """The page, and its ways to read a text or a file, describe words and publish."""
    routes = APIRouter()
    page, html = _page(chain)

    async def reading(article: Article, request: Request, warnings: Sequence[str] = ()) -> Response:
        if is_link(article.text):
            raise InputError(LINK[0].lower() + LINK[1:].removesuffix("."))
        (result,) = await read_for(request, batcher, [article])
        view = {
            "text": article.text,
            "title": article.title or article.id,
            "places": article.places and asdict(article.places),
            "warnings": warnings,
            "model": chain.fingerprint,
            "spans": [mark_of(span) for span in result.spans],
            "sentences": sentence_marks(result),
            "isForeign": is_plainly_not_english(article.text),
            "notice": NOT_ENGLISH if result.not_english else None,
        }
        return _json(view)

    @routes.get("/")
    async def paste_box() -> Response:
        return page_response(page, html)

    @routes.post("/page/text")
    async def read_text(request: Request) -> Response:
        return await reading((await _body(_Text, request)).article(), request)

    @routes.post("/page/file")
    async def read_file(request: Request) -> Response:
        data = await read_body(request, "application/octet-stream", MAX_UPLOAD_BYTES)
        name = request.query_params.get("name", "")
        article, warnings = await run_in_threadpool(read_with_warnings, data, name)
        return await reading(article, request, warnings)

    @routes.post("/page/describe")
    async def describe(request: Request) -> Response:
        words = await _body(_Words, request)
        describer = await run_in_threadpool(Describer, words.article())
        return _json(describer.whose(words.start, words.end))

    @routes.post("/page/report")
    async def publish(request: Request) -> Response:
        sent = await _body(_Edited, request)
        report = await run_in_threadpool(
            published_report,
            [Edited(sent.article(sent.title or "Pasted article"), sent.spans, sent.warnings)],
            is_finished=sent.finished and all(span.status != SUGGESTED for span in sent.spans),
            model=chain.name,
            english_only=bool(chain.english_only),
            filters=sent.filters,
        )
        return Response(report, 200, {"Content-Disposition": "attachment"}, "text/html")

    return routes


def _page(chain: "Chain") -> tuple[Page, str]:
    server = {
        "sample": files("propaganda_detection").joinpath("sample.txt").read_text(encoding="utf-8"),
        "model": chain.fingerprint,
        "suffixes": sorted(UPLOAD_SUFFIXES),
        "maxFileBytes": MAX_UPLOAD_BYTES,
    }
    data = settings(chain.labels, chain.evaluation) | edition("paste box")
    data |= editor_data("propaganda serve", chain.labels) | {"server": to_json(server)}
    page = Page("Find propaganda techniques", "paste/main.js", calls_server=True)
    return page, "".join(page.parts(data))


async def _body(kind: type[_Body], request: Request) -> _Body:
    try:
        return kind.model_validate_json(await read_json_body(request, MAX_PAGE_BYTES))
    except ValidationError:
        raise HTTPException(422, "the page is out of date; reload it") from None


def _json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")
