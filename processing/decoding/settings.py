"""The choices and fitted numbers of a decoder. `docs/formats.md` describes each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from propaganda_detection.processing.rules.heuristics import RuleConstants


@dataclass(frozen=True, kw_only=True)
class DecodingSettings:
    """These are stored at the top level of a model's config, under the same names."""

    decoding: str = "marginals"
    ensemble: str = "union"
    outside_bias: float = 0.0
    word_threshold: float = 0.5
    span_threshold: float = 0.0
    passages: bool = False
    whole_spans: bool = True
    clause_ends: bool = True
    given_only: Sequence[str] = ()
    further_technique_threshold: float = 1.0
    rule_constants: RuleConstants = field(default_factory=RuleConstants)
    sentence_weights: Mapping[str, float] = field(default_factory=lambda: {"peak": 1.0})
    start_weights: Mapping[str, float] = field(default_factory=lambda: {"start": 1.0})
    share_weights: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        names = (item.name for item in fields(cls))
        values = {name: config[name] for name in names if config.get(name) is not None}
        values["rule_constants"] = RuleConstants(**values.get("rule_constants", {}))
        return cls(**values)
