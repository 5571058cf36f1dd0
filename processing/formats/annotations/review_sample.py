"""The record of how a review's articles were drawn."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Drawn:
    """An article, named as a run's output names it."""

    id: str
    text_sha256: str


@dataclass(frozen=True, slots=True)
class Stratum:
    """One group. Every prefix of `drawn` is a simple random sample of its `population`."""

    values: tuple[str, ...]
    population: int
    drawn: tuple[Drawn, ...]


@dataclass(frozen=True, slots=True)
class Sample:
    """Up to `per_group` articles for each combination of values of the columns `group_by`."""

    seed: int
    per_group: int
    group_by: tuple[str, ...]
    strata: tuple[Stratum, ...]

    @property
    def design(self) -> str:
        """The kind of random sample."""
        return "stratified" if self.group_by else "simple"

    def record(self) -> dict[str, Any]:
        """The sample as a line of a review file."""
        return {"record": "sample", "design": self.design, **asdict(self)}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Sample":
        """The reverse of `record`."""
        strata = tuple(
            Stratum(
                tuple(stratum["values"]),
                int(stratum["population"]),
                tuple(Drawn(drawn["id"], drawn["text_sha256"]) for drawn in stratum["drawn"]),
            )
            for stratum in record["strata"]
        )
        return cls(int(record["seed"]), int(record["per_group"]), tuple(record["group_by"]), strata)
