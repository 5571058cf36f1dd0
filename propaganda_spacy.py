"""`nlp.add_pipe("propaganda")`.

spaCy imports every registered factory whenever it makes a pipeline. So this lies outside
`propaganda_detection`, whose import takes seconds.
"""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup


class PropagandaSpans:
    """Fills a span group. As with `spancat`, the group's `attrs` have a value for each span."""

    def __init__(self, detect: Any, spans_key: str) -> None:
        self.detect, self.spans_key = detect, spans_key

    def __call__(self, doc: Doc) -> Doc:
        return self.set_annotations(doc, self.detect(doc.text))

    def pipe(self, docs: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        read, annotated = tee(docs)
        return map(self.set_annotations, annotated, self.detect(doc.text for doc in read))

    def set_annotations(self, doc: Doc, results: list[dict[str, Any]]) -> Doc:
        # A span that ends inside one of spaCy's tokens grows to hold it.
        spans: list[Any] = [
            doc.char_span(own["start"], own["end"], own["entity_group"], alignment_mode="expand")
            for own in results
        ]
        attrs = {
            "scores": [own["score"] for own in results],
            **{key: [own[key] for own in results] for key in ("quoted", "voice", "speaker")},
        }
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, spans=spans, attrs=attrs)
        return doc


@Language.factory(
    "propaganda",
    assigns=["doc.spans"],
    default_config={"model": "base", "spans_key": "propaganda", "options": {}},
)
def make_component(
    nlp: Language, name: str, model: str, spans_key: str, options: dict[str, Any]
) -> PropagandaSpans:
    """`options` are those of `pipeline`, such as `threshold` or `device`."""
    from propaganda_detection import InputError, pipeline

    if options.get("level", "span") != "span":
        raise InputError('the spaCy component fills spans, so its level can only be "span"')
    return PropagandaSpans(pipeline("propaganda-detection", model=model, **options), spans_key)
