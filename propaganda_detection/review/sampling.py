"""A seeded random sample within each group."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from propaganda_detection.processing.errors import InputError
from propaganda_detection.processing.formats.annotations.review_file import article_key
from propaganda_detection.processing.formats.annotations.review_sample import Drawn, Sample, Stratum
from propaganda_detection.processing.formats.tables.articles import Article, as_text
from propaganda_detection.processing.formats.tables.columns import plain_name


@dataclass(frozen=True)
class Plan:
    """The options that decide a draw."""

    per_group: int
    group_by: tuple[str, ...] = ()
    seed: int = 0

    def __str__(self) -> str:
        groups = "".join(f" --group-by {name}" for name in self.group_by)
        return f"--sample {self.per_group}{groups} --seed {self.seed}"


def choose_plan(
    earlier: Sample | None, per_group: int | None, group_by: Sequence[str], seed: int | None
) -> Plan | None:
    """What the options ask for. A file that has a sample keeps it, and may only enlarge it."""
    if earlier is None:
        if per_group is not None:
            return Plan(per_group, tuple(dict.fromkeys(group_by)), seed or 0)
        if group_by or seed is not None:
            raise InputError("--group-by and --seed say how to draw a sample; add --sample N")
        return None
    recorded = Plan(earlier.per_group, earlier.group_by, earlier.seed)
    same_groups = set(map(plain_name, group_by)) == set(map(plain_name, earlier.group_by))
    per_group = per_group or earlier.per_group
    if (
        (group_by and not same_groups)
        or seed not in (None, earlier.seed)
        or per_group < earlier.per_group
    ):
        raise InputError(
            f"this review was drawn with {recorded}; leave those options out to go on, "
            "raise --sample to draw more, or give --labels another name for a new sample"
        )
    return Plan(per_group, earlier.group_by, earlier.seed)


def draw(articles: Iterable[Article], plan: Plan, earlier: Sample | None = None) -> Sample:
    """Each group's first articles in a random order. Raises unless that continues `earlier`.

    The order is that of a hash of the seed and the article. So it does not depend on the order of
    the rows or on a library's generator, and a larger sample starts with the smaller one.
    """
    sizes: Counter[tuple[str, ...]] = Counter()
    leaders: dict[tuple[str, ...], dict[bytes, Drawn]] = defaultdict(dict)
    for article in articles:
        values = tuple(as_text(article.columns[name]).strip() for name in plan.group_by)
        sizes[values] += 1
        drawn = Drawn(article.id, article.digest)
        key = article_key(drawn.id, drawn.text_sha256)
        ticket = hashlib.sha256(f"{plan.seed} {key}".encode()).digest()
        leaders[values][ticket] = drawn
        if len(leaders[values]) > 2 * plan.per_group:
            leaders[values] = _lowest(leaders[values], plan.per_group)
    strata = tuple(
        Stratum(values, size, tuple(_lowest(leaders[values], plan.per_group).values()))
        for values, size in sorted(sizes.items())
    )
    sample = Sample(plan.seed, plan.per_group, plan.group_by, strata)
    if earlier is not None:
        _check_continues(sample, earlier)
    return sample


def reading_order(sample: Sample) -> list[str]:
    """The texts' digests. Each round has one of every group, so she can stop at any time.

    Within a round the digests decide, or an article's place would tell its group.
    """
    strata = (enumerate(stratum.drawn) for stratum in sample.strata)
    turns = sorted((turn, drawn.text_sha256) for stratum in strata for turn, drawn in stratum)
    return list(dict.fromkeys(digest for _, digest in turns))


def _lowest(tickets: dict[bytes, Drawn], count: int) -> dict[bytes, Drawn]:
    return {ticket: tickets[ticket] for ticket in sorted(tickets)[:count]}


def _check_continues(sample: Sample, earlier: Sample) -> None:
    starts = (Stratum(s.values, s.population, s.drawn[: earlier.per_group]) for s in sample.strata)
    if tuple(starts) == earlier.strata:
        return
    now, then = (sum(stratum.population for stratum in s.strata) for s in (sample, earlier))
    change = f"the number of its articles is {now:,}, not {then:,}"
    raise InputError(
        "the input is not the one that this review's sample was drawn from: "
        f"{change if now != then else 'its ids, texts or groups differ'}. "
        "Give the same input, or give --labels another name for a new sample"
    )
