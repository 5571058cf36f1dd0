"""What a report holds, gathered in one pass over the articles."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.tables.articles import as_text
from propaganda_detection.processing.rates.comparing import MAX_GROUPS, compare_rates
from propaganda_detection.processing.rates.comparison import group_name
from propaganda_detection.processing.rates.tally import Design, Tally
from propaganda_detection.processing.results import Result
from propaganda_detection.processing.text.language import is_plainly_not_english
from propaganda_detection.processing.text.sketches import sketch_of
from propaganda_detection.report.article_rates import counted_rates, narrowed
from propaganda_detection.report.figures import figures_of
from propaganda_detection.report.marks import Marked, mark_of, sentence_marks
from propaganda_detection.report.options import Options
from propaganda_detection.report.page import edition, settings, to_json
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
_LABELLED_NOTE = "The rates count the model-labelled highlights, and those that overlap as one."
_REVIEWED_NOTE = "The rates count the highlights that were kept, and those that overlap as one."


class Contents:
    """Every article counts in the rates. The most flagged also get a row, and their text."""

    def __init__(self, design: Design, options: Options) -> None:
        self._options = options
        self._only = list(options.filters.techniques or ())
        self._tally = Tally(design)
        self._articles = self._spans = self._foreign = 0
        self._is_counted: bool | None = None
        self._labelled_by: str | None = None
        self._labels = set(self._only)
        self._groups: set[str] = set()
        self._left_out_by_group: Counter[str] = Counter()
        self._rows = MostFlagged(max_entries=MAX_ROWS, max_characters=MAX_STORED_CHARACTERS)
        self._texts = MostFlagged(max_entries=MAX_TEXTS, max_characters=MAX_STORED_CHARACTERS)
        self._left_out = MostFlagged(max_characters=MAX_STORED_CHARACTERS)

    def add(self, result: Result) -> None:
        """Take in the next article."""
        self._articles += 1
        number, article = self._articles, result.article
        text = article.text
        group, sorted_by = self._group_of(article.columns)
        title = _shortened(article.title or "", _VALUE_CHARACTERS) or None
        names = {"number": number, "id": article.id, "title": title}
        if result.error or not text.strip():
            self._left_out_by_group[group] += 1
            cause = {"group": group, "error": result.error or "has no text"}
            self._left_out.offer(number, 0, lambda: to_json(names | cause))
            return

        spans, rates = len(result.spans), self._rates_of(result)
        is_foreign = is_plainly_not_english(text)
        self._tally.add(rates, sorted_by, sketch_of(text))
        self._spans += spans
        self._foreign += is_foreign
        self._labelled_by = self._labelled_by or result.labelled_by
        self._labels.update(span["entity_group"] for span in result.spans)

        row = {
            "group": group,
            "opening": _shortened(text.lstrip().partition("\n")[0], _OPENING_CHARACTERS),
            "words": rates["words"],
            "spans": spans,
            "own": round(rates["own_rate"], 4),
            "quoted": round(rates["quoted_rate"], 4),
            "reported": (reported := rates.get("reported_rate")) and round(reported, 4),
        }
        self._rows.offer(number, spans, lambda: to_json(names | row))
        facts = {"words": rates["words"], "isForeign": is_foreign}
        self._texts.offer(number, spans, lambda: to_json(names | facts | _body(result)))

    def page_data(self) -> dict[str, str | list[str]]:
        """The data for `web/summary/report.js`."""
        options = self._options
        summary = {
            "read": len(self._tally),
            "leftOut": self._left_out_by_group.total(),
            "spans": self._spans,
            "foreign": self._foreign,
            "model": options.model,
            "isEnglishOnly": options.english_only,
            "review": options.review,
            "offered": [asdict(filters) for filters in options.offered],
        }
        labels, figures = self._labels.union(self._tally.techniques), self._figures()
        return {
            **settings(labels, options.evaluation, options.filters, self._labelled_by),
            **edition(summary, figures, asdict(options.filters)),
            "figures": to_json(figures),
            "summary": to_json(summary),
            "rows": self._rows.entries(),
            "leftOut": self._left_out.entries(),
            "texts": self._texts.entries(),
        }

    def _figures(self) -> dict[str, Any]:
        options = self._options
        evaluation = None if options.review else options.evaluation
        comparison = compare_rates(self._tally, evaluation=evaluation)
        figures = figures_of(comparison, self._only, self._left_out_by_group)
        basis, *others = comparison.notes
        counting = _LABELLED_NOTE if self._labelled_by else _COUNTED_NOTE
        meaning = counting if self._is_counted else _EXPECTED_NOTE
        figures["notes"] = ([_REVIEWED_NOTE] if options.review else [basis, meaning]) + others
        if self._is_counted:
            figures["unit"] = "Highlights per 1,000 words"
        asked = options.filters.voices
        if asked and asked[0] in figures["tables"][0]["total"]:
            figures["voice"] = asked[0]
        return figures

    def _rates_of(self, result: Result) -> Any:
        is_counted = result.rates is None
        if self._is_counted not in (None, is_counted):
            name = f"article {result.article.id!r}"
            raise InputError(f"{name}: either every article has rates or none does")
        self._is_counted = is_counted
        rates = result.rates or counted_rates(result.article.text, result.spans)
        return narrowed(rates, self._only) if self._only else rates

    def _group_of(self, columns: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
        """The group's name, and the columns to tally by. Groups past the limit are pooled."""
        group_by = self._tally.design.group_by
        if not group_by:
            return "", columns
        group = group_name([self._tally.value_in(columns, column) for column in group_by])
        if group in self._groups or len(self._groups) < MAX_GROUPS - 1:
            self._groups.add(group)
            return group, columns
        return group, {**columns, **dict.fromkeys(group_by, _OTHER_VALUES)}


def _body(result: Result) -> dict[str, Any]:
    columns = result.article.columns.items()
    values = ((name, _shortened(as_text(value), _VALUE_CHARACTERS)) for name, value in columns)
    if isinstance(result, Marked):
        marks, warnings = result.marks, result.warnings
    else:
        marks, warnings = [mark_of(span) for span in result.spans], []
    return {
        "text": result.article.text,
        "columns": [(name, value) for name, value in values if value],
        "spans": marks,
        "sentences": sentence_marks(result),
        "warnings": warnings,
    }


def _shortened(text: str, limit: int) -> str:
    text = text.strip()
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
