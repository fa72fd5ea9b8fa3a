"""The one form of data inside the package: text with `(start, end, label)` spans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Entity(NamedTuple):
    start: int
    end: int
    label: str


@dataclass
class Record:
    text: str
    # None when the input says nothing about entities, as against saying that there are none.
    entities: list[Entity] | None = None
    source: str = ""
    other_fields: dict[str, Any] = field(default_factory=dict)


def labels_of(records: Iterable[Record]) -> list[str]:
    return sorted({entity.label for record in records for entity in record.entities or ()})


def join_tokens(
    tokens: Sequence[str], spans: Iterable[tuple[int, int, str]], gaps: Sequence[str] | None = None
) -> Record:
    """Tokens with spans over them (end excluded) as a record. `gaps[i]` goes before token `i`."""
    text, starts, ends = "", [], []
    for index, token in enumerate(tokens):
        if index:
            text += gaps[index] if gaps else " "
        starts.append(len(text))
        text += token
        ends.append(len(text))
    return Record(text, [Entity(starts[start], ends[end - 1], label) for start, end, label in spans])
