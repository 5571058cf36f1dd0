"""brat's standoff files: `x.ann` beside `x.txt`."""

import re
from collections.abc import Iterable
from pathlib import Path

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.checking import (
    NO_TEXT,
    UNLABELLED,
    Claim,
    CorpusBuilder,
)
from propaganda_detection.processing.formats.labelled_text import read_text

_SPAN_LINE = re.compile(r"T\S*\s+(\S+) +(\d{1,18} \d{1,18}(?:;\d{1,18} \d{1,18})*)(?:\s(.*))?")


def read_brat(files: Iterable[Path], root: Path, builder: CorpusBuilder) -> None:
    """Read the articles of which either file is given. Ids are paths from `root`."""
    for annotations in sorted({file.with_suffix(".ann") for file in files}):
        article = annotations.with_suffix(".txt")
        if not annotations.is_file():
            builder.report(UNLABELLED, str(article), f"no {annotations.name}")
        elif not article.is_file():
            builder.report(NO_TEXT, str(annotations), f"no {article.name}")
        else:
            _read_pair(article, annotations, root, builder)


def _read_pair(article: Path, annotations: Path, root: Path, builder: CorpusBuilder) -> None:
    try:
        text, content = read_text(article, is_article=True), read_text(annotations)
    except InputError as error:
        return builder.report("article dropped, it cannot be read", str(annotations), str(error))
    claims: list[Claim] = []
    lines = [line.strip() for line in re.split(r"\r\n?|\n", content)]
    for number, line in enumerate(lines, start=1):
        where = f"{annotations}, line {number}"
        if line.startswith("T"):
            claims += _claims(line, where)
        elif line and not line.startswith("#"):
            builder.report("line ignored, it is not a span", where)
    # brat needs an empty file for every article, read or not.
    if not claims and not any(line.startswith("#") for line in lines):
        advice = "if it has no propaganda, add a line that starts with #"
        return builder.report(UNLABELLED, str(annotations), advice)
    builder.add(
        str(annotations), article.relative_to(root).with_suffix("").as_posix(), text, claims
    )


def _claims(line: str, where: str) -> list[Claim]:
    match = _SPAN_LINE.fullmatch(line)
    if match is None:
        return [Claim(None, None, line, where=where)]
    label, offsets, stored = match[1], match[2], match[3] or ""
    fragments = [tuple(map(int, fragment.split())) for fragment in offsets.split(";")]
    if len(fragments) == 1:
        return [Claim(fragments[0][0], fragments[0][1], label, stored, where=where)]
    claims: list[Claim] = []
    cursor = 0
    for start, end in fragments:
        # The stored text is the fragments' texts, joined by one space.
        part = stored[cursor : cursor + end - start]
        cursor += end - start + 1
        if start != end:
            claims.append(Claim(start, end, label, part, continues=bool(claims), where=where))
    return claims or [Claim(None, None, line, where=where)]
