"""Predictions written for annotation tools read back unchanged."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propaganda_detection.processing.formats.annotations import read_corpus
from propaganda_detection.processing.formats.annotations.exports import (
    doccano_row,
    label_studio_task,
)
from propaganda_detection.processing.spans import Document, Span

PIECES = ["liar", " ", "\n", "\r\n", "\\n", "💩", "👩‍👧", "e\u0301", "\ufeff", "\u2028", '"']
quick = settings(max_examples=60, derandomize=True, database=None, deadline=None)


@st.composite
def documents(draw):
    pieces = draw(st.lists(st.sampled_from(PIECES), max_size=12))
    text = "".join(draw(st.permutations([*pieces, "word"])))
    offset = st.integers(0, len(text))
    drawn = draw(st.lists(st.tuples(offset, offset, st.sampled_from(["A,B", "Ç"])), max_size=6))
    spans = dict.fromkeys(Span(min(a, b), max(a, b), label) for a, b, label in drawn)
    visible = [span for span in spans if text[span.start : span.end].strip()]
    id = draw(st.sampled_from(["007", "1e5", "news/é.txt"]))
    return Document(id, text, tuple(sorted(visible, key=lambda span: span.start)))


def exported(export, document):
    spans = [
        {
            "entity_group": span.label,
            "score": 0.5,
            "word": document.text[span.start : span.end],
            "start": span.start,
            "end": span.end,
        }
        for span in document.spans
    ]
    return export(document.id, document.text, spans)


@pytest.mark.parametrize(
    ("export", "format"), [(label_studio_task, "label-studio"), (doccano_row, "doccano")]
)
@quick
@given(document=documents())
def test_an_export_reads_back_unchanged(tmp_path_factory, export, format, document):
    path = tmp_path_factory.getbasetemp() / f"{format}.json"
    rows = [exported(export, each) for each in (document, Document("plain", "Plain."))]
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    content = "\n".join(lines) if format == "doccano" else f"[{','.join(lines)}]"
    path.write_bytes(content.encode())
    corpus = read_corpus(path)
    assert (corpus.documents, corpus.format) == ([document, Document("plain", "Plain.")], format)
    assert "model-labelled" in corpus.summary()
    assert all(" kept" in problem.kind for problem in corpus.problems)


@quick
@given(document=documents())
def test_doccano_offsets_index_utf16(document):
    encoded = document.text.encode("utf-16-le")
    labels = exported(doccano_row, document)["label"]
    words = [encoded[2 * start : 2 * end].decode("utf-16-le") for start, end, _ in labels]
    assert words == [document.text[span.start : span.end] for span in document.spans]


def test_a_task_corrected_in_label_studio_keeps_its_id():
    task = exported(label_studio_task, Document("007", "a big\nliar", (Span(2, 10, "Name"),)))
    (region,) = task["predictions"][0]["result"]
    assert (region["from_name"], region["to_name"], region["type"]) == ("label", "text", "labels")
    assert region["value"] == {"start": 2, "end": 10, "text": "big\\nliar", "labels": ["Name"]}
    correction = region | {"value": {"start": 6, "end": 10, "text": "liar", "labels": ["Name"]}}
    corpus = read_corpus([task | {"id": 1, "annotations": [{"result": [correction]}]}])
    assert corpus.documents == [Document("007", "a big\nliar", (Span(6, 10, "Name"),))]
    assert corpus.problems == []
