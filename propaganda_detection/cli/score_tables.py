"""Scores as aligned text, in percent."""

from collections.abc import Mapping, Sequence

from propaganda_detection.cli.terminal import printable

Scores = Mapping[str, float]


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first column aligned left and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )
    return printable("\n".join(line.rstrip() for line in lines))


def overall_table(tasks: Mapping[str, Scores]) -> str:
    """One row per task."""
    rows = [
        [task.upper(), *(f"{100 * scores[name]:.2f}" for name in ("precision", "recall", "f1"))]
        for task, scores in tasks.items()
    ]
    return table([["Task", "Precision", "Recall", "F1"], *rows])


def technique_table(tasks: Mapping[str, Mapping[str, Scores]]) -> str:
    """One row per technique, with its F1 in each task."""
    rows = [["Technique", "Gold spans", *(f"{task.upper()} F1" for task in tasks)]]
    for label in sorted({label for techniques in tasks.values() for label in techniques}):
        scores = [techniques.get(label, {"f1": 0, "support": 0}) for techniques in tasks.values()]
        rows.append([label, str(scores[0]["support"]), *(f"{100 * s['f1']:.2f}" for s in scores)])
    return table(rows)
