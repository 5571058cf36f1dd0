"""From texts to results. The pipeline, the commands, evaluation and teaching all run this."""

import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from propaganda_detection.modeling.predictors.predictor import Pace, Predictor
from propaganda_detection.pipelines.detection.inputs import Input, check_input, is_single
from propaganda_detection.pipelines.detection.options import Options
from propaganda_detection.pipelines.detection.reading import Describer, Stopped
from propaganda_detection.processing.batching import batches
from propaganda_detection.processing.decoding.decoder import Decoder
from propaganda_detection.processing.decoding.scores import SpanScores, WordScores, places_of
from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import Article
from propaganda_detection.processing.results import Result, located, turns_of
from propaganda_detection.processing.spans import Span
from propaganda_detection.processing.text.language import is_plainly_not_english


@dataclass(frozen=True)
class Outputs:
    """The members' scores for one text: of its words, and of its found and given spans."""

    words: WordScores
    found: Sequence[Span]
    spans: SpanScores


@dataclass(frozen=True, kw_only=True)
class Chain:
    """A predictor and a decoder, with the facts about their model that reports quote.

    It keeps no state between calls, so `should_stop` may itself read other texts.
    """

    predictor: Predictor
    decoder: Decoder
    english_only: bool = False
    evaluation: dict[str, Any] | None = None
    batch_size: int | None = None
    name: str | None = None
    fingerprint: str | None = None  # Of all that decides the results, if the model is on disk.

    @property
    def labels(self) -> Sequence[str]:
        return self.decoder.labels

    @property
    def backend(self) -> str:
        return self.predictor.backend

    @property
    def quantization(self) -> str | None:
        return self.predictor.quantization

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """One result for one input, a list for a list or tuple, a Series for one, else a stream."""
        checked = self._options(options)
        if is_single(inputs):
            return next(self._results([self._input(inputs, "the input", checked)], checked))
        pandas = sys.modules.get("pandas")
        series = pandas.Series if pandas and isinstance(inputs, pandas.Series) else None
        named = inputs.items() if series else enumerate(inputs)
        items = (self._input(value, f"input {name!r}", checked) for name, value in named)
        if not (series or isinstance(inputs, list | tuple)):
            return self._results(items, checked)
        results = list(self._results(list(items), checked))
        return series(results, index=inputs.index, dtype=object) if series else results

    def analyse(
        self,
        articles: Iterable[Article | str],
        *,
        should_stop: Callable[[], bool] | None = None,
        **options: Any,
    ) -> list[Result]:
        """Every level from one pass. The filters apply to the spans alone."""

        def check() -> None:
            if should_stop and should_stop():
                raise Stopped

        checked = self._options(options)
        given = [own if isinstance(own, Article) else Article("", own) for own in articles]
        items = [
            replace(self._input(own.text, f"input {index}", checked), turns=turns_of(own))
            for index, own in enumerate(given)
        ]
        return [
            Result(
                article,
                located(article, checked.keep(own.spans())),
                rates=own.article(),
                sentences=located(article, own.sentences()),
                not_english=self._foreign(item),
            )
            for article, (item, own) in zip(
                given, self._describe(items, checked, check), strict=True
            )
        ]

    def outputs(
        self,
        items: Sequence[Input],
        pace: Pace,
        *,
        find: bool = True,
        without: Collection[str] = (),
        language: str | None = None,
    ) -> list[Outputs]:
        """Run the members over one batch. Unless `find`, only given spans are scored.

        `without` names classifiers whose answers the caller does not need.
        """
        texts = [item.text for item in items]
        words = self.predictor.words(texts, pace, tag=find, language=language)
        found = [self.decoder.find(own) if find else [] for own in words]
        requests = [
            (own, places_of([*spans, *(item.spans or ())]))
            for item, own, spans in zip(items, words, found, strict=True)
        ]
        scores = self.predictor.spans(requests, pace, without=without)
        return list(map(Outputs, words, found, scores))

    def _results(self, items: Iterable[Input], options: Options) -> Iterator[Any]:
        for item, describer in self._describe(items, options, lambda: None):
            if self._foreign(item):
                warnings.warn(
                    f"{item.name} does not look like English, and this model is English-only, so "
                    "its spans mean little; --model multilingual reads other languages",
                    stacklevel=3,
                )
            if options.level == "article":
                yield describer.article()
            else:
                is_span = options.level == "span"
                yield options.keep(describer.spans() if is_span else describer.sentences())

    def _describe(
        self, items: Iterable[Input], options: Options, before_batch: Callable[[], None]
    ) -> Iterator[tuple[Input, Describer]]:
        pace = Pace(batch_size=options.batch_size, before_batch=before_batch)
        decoder, language = self.decoder, options.language
        idle = decoder.settings.given_only
        outputs = partial(self.outputs, pace=pace, language=language)
        for batch in batches(items):
            raw = iter(outputs([i for i in batch if i.spans is None], without=idle))
            given = iter(outputs([i for i in batch if i.spans is not None], find=False))
            for item in batch:
                own = next(raw if item.spans is None else given)
                if item.spans is None:
                    case = decoder.found_case(own.words, own.found, own.spans, language)
                else:
                    case = decoder.given_case(item.text, item.spans, own.spans, language)
                yield item, Describer(decoder, own.words, case, options.steps, item.turns)

    def _options(self, options: dict[str, Any]) -> Options:
        batch_size = options.get("batch_size")
        own = {"batch_size": self.batch_size if batch_size is None else batch_size}
        return Options.check(options | own, self.labels)

    def _input(self, value: object, name: str, options: Options) -> Input:
        item = check_input(value, name, len(self.labels))
        if item.spans is not None and options.level != "span":
            raise InputError(f'{name} has given spans, which go only with level="span"')
        if options.top_k is None:
            return item
        if item.spans is None:
            raise InputError(
                f'top_k ranks the techniques of given spans, and {name} has no "spans"'
            )
        ranks = range(min(options.top_k, len(self.labels)))
        return replace(item, spans=tuple(span for span in places_of(item.spans) for _ in ranks))

    def _foreign(self, item: Input) -> bool:
        return self.english_only and is_plainly_not_english(item.text)
