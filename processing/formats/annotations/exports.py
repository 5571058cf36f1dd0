"""The pipeline's spans as pre-annotations that Label Studio and doccano import."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from propaganda_detection.processing.formats.annotations.offsets import utf16_units

MODEL_NAME = "propaganda-detection"


def label_studio_task(
    id: str | int, text: str, spans: Iterable[Mapping[str, Any]]
) -> dict[str, Any]:
    """One task, for a project with `<Labels name="label">` over `<Text name="text">`."""
    regions = [
        {
            "id": f"span-{number}",
            "type": "labels",
            "from_name": "label",
            "to_name": "text",
            "score": span["score"],
            "value": {
                "start": span["start"],
                "end": span["end"],
                "text": text[span["start"] : span["end"]].replace("\n", "\\n"),
                "labels": [span["entity_group"]],
            },
        }
        for number, span in enumerate(spans, start=1)
    ]
    # Label Studio numbers tasks itself, so the article's id travels in `data`.
    return {
        "data": {"id": id, "text": text},
        "predictions": [{"model_version": MODEL_NAME, "result": regions}],
    }


def doccano_row(id: str | int, text: str, spans: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """One row for a sequence labelling project, with offsets in UTF-16 units."""
    units = utf16_units(text).from_code_points
    labels = [[units(span["start"]), units(span["end"]), span["entity_group"]] for span in spans]
    # Without `labelled_by`, an article with no span looks like one that nobody has read.
    origin = {"labelled_by": MODEL_NAME, "suggested": spans_digest(labels)}
    return {"id": id, "text": text, "label": labels, **origin}


def spans_digest(spans: Iterable[Iterable[Any]]) -> str:
    """A field that comes back with doccano's export, and shows whether anyone changed the spans."""
    listed = sorted(ascii(tuple(span)) for span in spans)
    return f"spans-{hashlib.sha256(''.join(listed).encode()).hexdigest()[:12]}"
