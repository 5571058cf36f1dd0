"""Results as Arrow types, for Parquet and for `datasets`."""

from collections.abc import Collection, Sequence

import pyarrow as pa

_TEXT, _INTEGER, _REAL = pa.string(), pa.int64(), pa.float64()
_PASSAGE = {
    "entity_group": _TEXT,
    "score": _REAL,
    "word": _TEXT,
    "start": _INTEGER,
    "end": _INTEGER,
    "quoted": pa.bool_(),
    "voice": _TEXT,
    "speaker": _TEXT,
}
_EVIDENCE = {"rule": _TEXT, "occurrences": pa.list_(pa.list_(_INTEGER))}
_OPTIONAL = {"chance": _REAL, "page": _INTEGER, "time": _TEXT}


def span_type(optional: Collection[str] = ()) -> pa.DataType:
    """A list of spans, with those of the optional keys."""
    return pa.list_(pa.struct(_PASSAGE | _EVIDENCE | {key: _OPTIONAL[key] for key in optional}))


def sentence_type(optional: Collection[str] = ()) -> pa.DataType:
    """A list of sentences, likewise."""
    return pa.list_(pa.struct(_PASSAGE | {key: _OPTIONAL[key] for key in optional}))


def rates_type(labels: Sequence[str]) -> pa.DataType:
    """An article's rates of these techniques."""
    if not labels:
        return pa.null()  # Parquet has no empty struct.
    each = pa.struct(dict.fromkeys(labels, _REAL))
    speaker = {"speaker": _TEXT, "words": _INTEGER, "rate": _REAL, "techniques": each}
    return pa.struct(
        {
            "words": _INTEGER,
            **dict.fromkeys(("rate", "own_rate", "quoted_rate"), _REAL),
            **dict.fromkeys(("techniques", "own_techniques"), each),
            "reported_rate": _REAL,
            "reported_techniques": each,
            "speakers": pa.list_(pa.struct(speaker)),
        }
    )
