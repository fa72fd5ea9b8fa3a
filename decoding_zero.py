"""From scored spans to a set of entities that may stand together."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Candidate(NamedTuple):
    start: int
    end: int
    label: str
    score: float
    # An entity that fits no label gives way to any that does.
    is_other: bool = False


def _conflict(one: Candidate, other: Candidate, *, flat: bool, multi_label: bool) -> bool:
    """Whether two overlapping candidates exclude each other."""
    if (one.start, one.end) == (other.start, other.end):
        return not multi_label or one.label == other.label
    nested = (one.start - other.start) * (one.end - other.end) <= 0
    return flat or not nested


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda c: (c.is_other, -c.score, c.start, c.end, c.label))


def keep_compatible(
    ranked: Iterable[Candidate], *, flat: bool = True, multi_label: bool = False
) -> list[Candidate]:
    """Keep each candidate that conflicts with no earlier one. The result is in text order."""
    kept = []
    kept_at: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in ranked:
        positions = range(candidate.start, candidate.end)
        rivals = (rival for position in positions for rival in kept_at.get(position, ()))
        if not any(_conflict(candidate, r, flat=flat, multi_label=multi_label) for r in rivals):
            kept.append(candidate)
            for position in positions:
                kept_at[position].append(candidate)
    return sorted(kept, key=lambda c: (c.start, -c.end))
