"""What a report holds, gathered in one pass over the articles."""

import reprlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.formats.tables.columns import plain_name
from propaganda_detection.processing.rates.comparing import MAX_GROUPS, compare_rates
from propaganda_detection.processing.rates.comparison import group_name
from propaganda_detection.processing.rates.tally import Design, Tally, value_name
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.report.article_rates import counted_rates, narrowed
from propaganda_detection.report.figures import figures_of
from propaganda_detection.report.marks import Mark, check_text, predicted_marks, sentence_marks
from propaganda_detection.report.options import Options
from propaganda_detection.report.page import settings, to_json
from propaganda_detection.report.selection import MostFlagged

MAX_TEXTS = 1_000
MAX_ROWS = 50_000
# For the texts, and again for each list: long articles must not make a file that no browser opens.
MAX_STORED_CHARACTERS = 30_000_000

_OPENING_CHARACTERS = 80
_VALUE_CHARACTERS = 200
_OTHER_VALUES = "(other values)"
_EXPECTED_NOTE = (
    "A rate is the number of spans that the model expects, whatever their scores, so it differs "
    "from the count of highlights."
)
_COUNTED_NOTE = (
    "These results hold no expected rates, so the rates count highlights, and change with the "
    "threshold. Run propaganda detect again for rates that do not."
)
_REVIEWED_NOTE = "The rates count the highlights that were kept, and those that overlap as one."


class Contents:
    """Every article counts in the rates. The most flagged also get a row, and their text."""

    def __init__(self, design: Design, options: Options) -> None:
        self._options = options
        self._only = list(options.techniques or ())
        self._tally = Tally(design)
        self._articles = self._spans = self._foreign = 0
        self._is_counted: bool | None = None
        self._labels = set(self._only)
        self._groups: set[str] = set()
        self._left_out_by_group: Counter[str] = Counter()
        self._rows = MostFlagged(max_entries=MAX_ROWS, max_characters=MAX_STORED_CHARACTERS)
        self._texts = MostFlagged(max_entries=MAX_TEXTS, max_characters=MAX_STORED_CHARACTERS)
        self._left_out = MostFlagged(max_characters=MAX_STORED_CHARACTERS)

    def add(self, article: Mapping[str, Any]) -> None:
        """Take in the next article."""
        self._articles += 1
        number = self._articles
        if not isinstance(article, Mapping):
            raise InputError(
                f"article {number} must be a dict with text and spans, not {reprlib.repr(article)}"
            )
        columns = article.get("columns") or {}
        group, sorted_by = self._group_of(columns)
        names = {
            "number": number,
            "id": str(article.get("id", number)),
            "title": _shortened(as_text(article.get("title")), _VALUE_CHARACTERS) or None,
        }
        name = f"article {reprlib.repr(names['id'])}"
        error = article.get("error")
        text = "" if error else check_text(article.get("text"), f"the text of {name}")
        if not text.strip():
            self._left_out_by_group[group] += 1
            cause = {"group": group, "error": str(error or "has no text")}
            self._left_out.offer(number, 0, lambda: to_json(names | cause))
            return

        marks = predicted_marks(article.get("spans"), text, name, reviewed=self._options.reviewed)
        rates = self._rates_of(article.get("rates"), text, marks, name)
        is_foreign = is_plainly_not_english(text)
        self._tally.add(rates, sorted_by)
        self._spans += len(marks)
        self._foreign += is_foreign
        self._labels.update(str(mark["entity_group"]) for mark in marks)

        row = {
            "group": group,
            "opening": _shortened(text.lstrip().partition("\n")[0], _OPENING_CHARACTERS),
            "words": rates["words"],
            "spans": len(marks),
            "own": round(rates["own_rate"], 4),
            "quoted": round(rates["quoted_rate"], 4),
        }
        self._rows.offer(number, len(marks), lambda: to_json(names | row))

        def body() -> str:
            sentences = sentence_marks(article.get("sentences") or [], text, name)
            view = {"text": text, "spans": marks, "sentences": sentences, "isForeign": is_foreign}
            return to_json(names | view | {"words": rates["words"], "columns": _shown(columns)})

        self._texts.offer(number, len(marks), body)

    def page_data(self) -> dict[str, str | list[str]]:
        """The data for `charts.js` and `summary.js`."""
        options = self._options
        summary = {
            "read": len(self._tally),
            "leftOut": self._left_out_by_group.total(),
            "spans": self._spans,
            "foreign": self._foreign,
            "model": options.model,
            "isEnglishOnly": options.english_only,
            "quoted": options.quoted,
            "isReviewed": options.reviewed,
        }
        labels = self._labels.union(self._tally.techniques)
        return {
            **settings(labels, options.evaluation, options.threshold),
            "figures": to_json(self._figures()),
            "summary": to_json(summary),
            "rows": self._rows.entries(),
            "leftOut": self._left_out.entries(),
            "texts": self._texts.entries(),
        }

    def _figures(self) -> dict[str, Any]:
        options = self._options
        evaluation = None if options.reviewed else options.evaluation
        comparison = compare_rates(self._tally, evaluation=evaluation)
        figures = figures_of(comparison, self._only, self._left_out_by_group)
        basis, *others = comparison.notes
        meaning = _COUNTED_NOTE if self._is_counted else _EXPECTED_NOTE
        figures["notes"] = ([_REVIEWED_NOTE] if options.reviewed else [basis, meaning]) + others
        if self._is_counted:
            figures["unit"] = "Highlights per 1,000 words"
        if options.quoted:
            figures["voice"] = "quoted"
        return figures

    def _rates_of(
        self, expected: Mapping[str, Any] | None, text: str, marks: list[Mark], name: str
    ) -> Mapping[str, Any]:
        is_counted = expected is None or self._options.reviewed
        if self._is_counted not in (None, is_counted):
            raise InputError(f"{name}: either every article has rates or none does")
        self._is_counted = is_counted
        rates = expected if expected and not is_counted else counted_rates(text, marks)
        return narrowed(rates, self._only) if self._only else rates

    def _group_of(self, columns: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
        """The group's name, and the columns to tally by. Groups past the limit are pooled."""
        group_by = self._tally.design.group_by
        if not group_by:
            return "", columns
        cells = {plain_name(str(name)): value for name, value in columns.items()}
        values = (columns.get(column, cells.get(plain_name(column))) for column in group_by)
        group = group_name([value_name(value) for value in values])
        if group in self._groups or len(self._groups) < MAX_GROUPS - 1:
            self._groups.add(group)
            return group, columns
        return group, {**columns, **dict.fromkeys(group_by, _OTHER_VALUES)}


def _shown(columns: Mapping[str, Any]) -> list[tuple[str, str]]:
    values = ((name, _shortened(as_text(v), _VALUE_CHARACTERS)) for name, v in columns.items())
    return [(str(name), value) for name, value in values if value]


def _shortened(text: str, limit: int) -> str:
    text = text.strip()
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
