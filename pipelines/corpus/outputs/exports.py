"""Pre-annotations for Label Studio and doccano, without the bad rows."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from propaganda_detection.pipelines.corpus.outputs.contents import TEXT, TITLE, Contents
from propaganda_detection.pipelines.corpus.outputs.rows import write_lines
from propaganda_detection.processing.results import Result

# Fields that mean something to one of the tools, or to the reader of their exports.
_TAKEN = frozenset(
    """id data annotations predictions label labels entities relations labelled_by Comments
    spans answer quoted voice speaker error format_version""".split()  # noqa: SIM905
)


def write_label_studio(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """A JSON list of tasks with predictions. Kept columns are part of a task's data."""
    from propaganda_detection.processing.formats.annotations.exports import label_studio_task

    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        for index, result in enumerate(result for result in results if not result.error):
            task = label_studio_task(result.article.id, result.article.text, result.spans)
            task["data"] |= _kept(result, contents)
            for region, span in zip(task["predictions"][0]["result"], result.spans, strict=True):
                if span["voice"] != "own":
                    region["meta"] = {"text": [span["voice"]]}
            file.write(f"{',' if index else ''}\n{json.dumps(task)}")
        file.write("\n]\n")


def write_doccano(results: Iterable[Result], path: Path, contents: Contents) -> None:
    """doccano's JSON Lines. It shows kept columns, and whose words each span is, as metadata."""
    from propaganda_detection.processing.formats.annotations.exports import doccano_row

    rows = (
        doccano_row(result.article.id, result.article.text, result.spans)
        | {"quoted": [span["quoted"] for span in result.spans]}
        | {"voice": [span["voice"] for span in result.spans]}
        | {"speaker": [span["speaker"] for span in result.spans]}
        | _kept(result, contents)
        for result in results
        if not result.error
    )
    write_lines(rows, path)


def _kept(result: Result, contents: Contents) -> dict[str, Any]:
    kept = contents.kept(result, _TAKEN)
    kept.pop(TEXT, None)
    if kept[TITLE] is None and TITLE not in contents.keep:
        del kept[TITLE]
    return kept
