"""Write the README's table of scores, from those that the bundled models store."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "propaganda_detection/models"
_TABLE = re.compile(r"^\| On PTC dev \|.*?\n(?!\|)", re.MULTILINE | re.DOTALL)
# Each row's name, its cell from a model's scores, and the figure of Chernyavskiy et al. (2020).
_ROWS: list[tuple[str, Callable[[Any], str], str]] = [
    ("Finding spans (SI F1)", lambda s: f"{100 * s['si']['f1']:.1f}", "50.0"),
    ("Naming the technique of given spans (TC F1)", lambda s: f"{100 * s['tc']['f1']:.1f}", "68.1"),
    ("Both, from raw text (FLC F1)", lambda s: f"{100 * s['flc']['f1']:.1f}", ""),
    ("Finding sentences (F1)", lambda s: f"{100 * s['sentences']['f1']:.1f}", ""),
    ("Ranking articles (Spearman)", lambda s: f"{s['rates']['rank_correlation']:.2f}", ""),
    ("Calibration error of a span's score", lambda s: f"{s['calibration_error']:.2f}", ""),
]


def with_table(readme: str) -> str:
    names = sorted(
        (path.name for path in MODELS.iterdir()), key=lambda name: (name != "base", name)
    )
    scores = [
        json.loads((MODELS / name / "config.json").read_bytes())["evaluation"] for name in names
    ]
    header = ["On PTC dev", *(f"`{name}`" for name in names), "The paper"]
    rows = [[name, *map(cell, scores), paper] for name, cell, paper in _ROWS]
    lines = [f"| {' | '.join(cells)} |\n" for cells in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|\n")
    text, count = _TABLE.subn("".join(lines), readme)
    if count != 1:
        raise ValueError("the README needs exactly one table that starts with On PTC dev")
    return text


if __name__ == "__main__":
    path = ROOT / "README.md"
    path.write_text(with_table(path.read_text(encoding="utf-8")), encoding="utf-8")
