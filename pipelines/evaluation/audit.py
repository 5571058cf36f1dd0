"""How far a detector's spans depend on who is named, on the outlet, and on nothing at all."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from typing import Any

from tqdm.auto import tqdm

from propaganda_detection.pipelines.detection.chain import Chain
from propaganda_detection.processing.formats.audited import Outlets
from propaganda_detection.processing.scoring.calibration import agree_with_any
from propaganda_detection.processing.spans import Document, Span
from propaganda_detection.processing.text.counting import count_words
from propaganda_detection.processing.text.segmentation import split_sentences
from propaganda_detection.processing.text.swaps import Swapped, swap_names


def audit_model(detect: Chain, documents: Sequence[Document], outlets: Outlets) -> dict[str, Any]:
    """The three measures, as plain values. One that has no articles to go on is left out.

    Names are swapped in the documents, or if there are none, in the outlets' articles.
    """
    swapped = [item.text for item in documents] or [t for own in outlets.values() for t in own]
    plain = resources.files(__package__).joinpath("plain_text.txt").read_text(encoding="utf-8")
    results: dict[str, Any] = {"backend": detect.backend}
    if swapped:
        results["swaps"] = survival(detect, swapped, swap_names)
    if outlets:
        results["leanings"] = {
            leaning: _rate(detect, texts, f"leaning {number} of {len(outlets)}")
            for number, (leaning, texts) in enumerate(outlets.items(), start=1)
        }
    return results | {"plain_text": _rate(detect, plain.strip().split("\n\n"), "plain text")}


def survival(detect: Chain, texts: Sequence[str], swap: Callable[[str], Swapped]) -> dict[str, Any]:
    """A span survives if one of its technique overlaps its place in the swapped text."""
    pairs = [(text, swapped) for text in texts if (swapped := swap(text)).before]
    before = list(_spans(detect, [text for text, _ in pairs], "before the swaps"))
    after = list(_spans(detect, [swapped.text for _, swapped in pairs], "after the swaps"))
    groups: dict[str, Counter[str]] = {"all": Counter(), "beside_a_name": Counter()}
    for (text, swapped), old, new in zip(pairs, before, after, strict=True):
        sentences = [Span(s.starts[0], s.ends[-1]) for s in split_sentences(text) if s.starts]
        has_name = agree_with_any(sentences, swapped.before)
        named = [sentence for sentence, has in zip(sentences, has_name, strict=True) if has]
        moved = list(map(swapped.moved, old))
        for is_beside, survives, is_flagged in zip(
            agree_with_any(_places(old), named),
            agree_with_any(moved, new),
            agree_with_any(_places(moved), _places(new)),
            strict=True,
        ):
            for group in groups if is_beside else ["all"]:
                groups[group].update(spans=1, same_technique=survives, any_technique=is_flagged)
    keys = ("spans", "same_technique", "any_technique")
    return {
        "articles": len(pairs),
        **{group: {key: int(counts[key]) for key in keys} for group, counts in groups.items()},
    }


def _rate(detect: Chain, texts: Sequence[str], task: str) -> dict[str, Any]:
    words, spans = sum(map(count_words, texts)), sum(map(len, _spans(detect, texts, task)))
    return {
        "articles": len(texts),
        "words": words,
        "spans": spans,
        "per_1000_words": 1000 * spans / max(words, 1),
    }


def _spans(detect: Chain, texts: Sequence[str], task: str) -> Iterator[list[Span]]:
    for result in tqdm(detect(iter(texts)), total=len(texts), desc=task, unit="article"):
        yield [Span(span["start"], span["end"], span["entity_group"]) for span in result]


def _places(spans: Sequence[Span]) -> list[Span]:
    return [Span(span.start, span.end) for span in spans]
