"""The one form of data inside the package: text with `(start, end, label)` spans."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple


class Entity(NamedTuple):
    start: int
    end: int
    label: str


@dataclass
class Record:
    text: str
    entities: list[Entity] = field(default_factory=list)
    source: str = ""
    other_fields: dict[str, Any] = field(default_factory=dict)
    is_tokenized: bool = False


def labels_of(records: Iterable[Record]) -> list[str]:
    return sorted({entity.label for record in records for entity in record.entities})


def with_labels(records: Iterable[Record], labels: Collection[str]) -> list[Record]:
    """The records with only those entities that have one of `labels`."""
    return [replace(r, entities=[e for e in r.entities if e.label in labels]) for r in records]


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
    return Record(
        text, [Entity(starts[start], ends[end - 1], label) for start, end, label in spans]
    )
