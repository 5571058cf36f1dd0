"""Prodigy's `db-out`: a row for each answer, about a whole text or about one of its spans."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from propaganda_detection.processing.formats.annotations.annotators import Standing
from propaganda_detection.processing.formats.annotations.checking import (
    UNLABELLED,
    Claim,
    CorpusBuilder,
)
from propaganda_detection.processing.formats.annotations.json_rows import Row
from propaganda_detection.processing.formats.annotations.readers.span_lists import (
    claim_of,
    has_text,
    span_list,
)

_BINARY_VIEWS = ("ner", "spans")
_VIEWS_WITHOUT_SPANS = ("classification", "choice", "text", "text_input", "html")
# A session that nobody named gets its starting time as a name.
_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")
_NOT_ACCEPTED = 'article dropped, its answer is not "accept"'
_PARTLY_LABELLED = "article kept, but yes-or-no answers may not cover all of its propaganda"


class _Answer(NamedTuple):
    row: Row
    text: Any
    spans: list[Any]

    @property
    def is_final(self) -> bool:
        return self.row.fields.get("_view_id") == "review"

    @property
    def view(self) -> Any:
        return self.row.fields.get("view_id" if self.is_final else "_view_id")


def read_prodigy(rows: Sequence[Row], text_key: str | None, builder: CorpusBuilder) -> None:
    key = text_key or "text"
    by_text: dict[tuple[str, str], list[_Answer]] = defaultdict(list)
    for row in rows:
        if row.fields.get("answer") is None:
            builder.report(UNLABELLED, row.where, 'no "answer"')
        elif row.fields.get("_view_id") in _VIEWS_WITHOUT_SPANS:
            builder.report("row dropped, its question was not about spans", row.where)
        elif has_text(row, key, builder):
            # Prodigy leaves the key out when a text has no span.
            listed = row._replace(fields={"spans": row.fields.get("spans") or []})
            if (spans := span_list(listed, ["spans"], builder)) is not None:
                text = row.fields[key]
                by_text[_annotator(row), str(text)].append(_Answer(row, text, spans))
    for (annotator, _), answers in by_text.items():
        _add_answers(answers, annotator, builder)


def _annotator(row: Row) -> str:
    name = row.fields.get("_annotator_id") or row.fields.get("_session_id")
    return name if isinstance(name, str) and not _UNNAMED_SESSION.fullmatch(name) else row.file


def _add_answers(answers: Sequence[_Answer], annotator: str, builder: CorpusBuilder) -> None:
    """One annotator's answers about one text."""
    # For rows that do not name their view.
    may_be_binary = len(answers) > 1 and all(len(answer.spans) == 1 for answer in answers)
    binary = []
    for answer in answers:
        row = answer.row
        if answer.view in _BINARY_VIEWS or (may_be_binary and not answer.view):
            binary.append(answer)
        elif row.fields["answer"] != "accept":
            builder.report(_NOT_ACCEPTED, row.where, repr(row.fields["answer"]))
        else:
            builder.add(
                row.where,
                row.fields.get("id"),
                answer.text,
                _accepted([answer], builder),
                annotator="" if answer.is_final else annotator,
                standing=Standing.SETTLED if answer.is_final else Standing.PERSON,
                known_by_text=True,
            )
    if not binary:
        return
    row, text, _ = binary[0]
    claims = _accepted(binary, builder)
    # Saying no to a span does not clear the rest of the text; saying yes to no span does.
    if claims or any(not one.spans and one.row.fields["answer"] == "accept" for one in binary):
        builder.add(
            row.where,
            row.fields.get("id"),
            text,
            claims,
            annotator=annotator,
            standing=Standing.PARTIAL,
            remark=_PARTLY_LABELLED,
            known_by_text=True,
        )
    else:
        builder.report(_NOT_ACCEPTED, row.where, "for any of its spans")


def _accepted(answers: Sequence[_Answer], builder: CorpusBuilder) -> list[Claim]:
    """The spans whose last answer is yes. A span may carry an answer of its own."""
    accepted: dict[str, Claim] = {}
    for row, _, spans in answers:
        for span in spans:
            claim = claim_of(span, ("label",), ("text",), where=row.where)
            own = span.get("answer") if isinstance(span, Mapping) else None
            verdict = (
                (own or "accept") if row.fields["answer"] == "accept" else row.fields["answer"]
            )
            key = repr((claim.start, claim.end, claim.label))
            if verdict == "accept":
                accepted[key] = claim
            else:
                builder.report('span dropped, its answer is not "accept"', row.where, repr(verdict))
                if verdict == "reject":
                    accepted.pop(key, None)
    return list(accepted.values())
