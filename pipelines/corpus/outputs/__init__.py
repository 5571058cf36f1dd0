"""The formats that results are written in."""

from collections.abc import Mapping

from propaganda_detection.pipelines.corpus.outputs import exports, rows, sheets
from propaganda_detection.pipelines.corpus.outputs.contents import Contents, Writer
from propaganda_detection.pipelines.corpus.outputs.sheets import spreadsheet_cell

__all__ = ["WRITERS", "Contents", "Writer", "spreadsheet_cell"]

WRITERS: Mapping[str, Writer] = {
    "jsonl": rows.write_json_lines,
    "parquet": rows.write_parquet,
    "spans": sheets.write_spans,
    "sentences": sheets.write_sentences,
    "rates": sheets.write_rates,
    "counts": sheets.write_counts,
    "label-studio": exports.write_label_studio,
    "doccano": exports.write_doccano,
}
