"""JSON Lines: one record a line, as `tag` writes it and `train` and `evaluate` read it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from zero_ner.records import Entity, Record

# JSON allows these unescaped, but terminals obey them or editors break the line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def _entity_of(item: Any, text: str) -> Entity:
    fields = item if isinstance(item, dict) else {}
    if isinstance(item, list) and len(item) == len(Entity._fields):
        fields = dict(zip(Entity._fields, item, strict=True))
    start, end = fields.get("start"), fields.get("end")
    label = fields.get("entity_group", fields.get("label"))
    if type(start) is not int or type(end) is not int or not isinstance(label, str):
        raise ValueError(
            'an entity needs whole numbers in "start" and "end" and a name in "entity_group", '
            f"but found {json.dumps(item)[:80]}"
        )
    if fields.get("label", label) != label:
        raise ValueError(f'the entity at {start}-{end} has another "label" than "entity_group"')
    word = text[start:end]
    if not 0 <= start < end <= len(text) or not word.strip():
        raise ValueError(f"{start}-{end} is not a span of words in its {len(text)} characters")
    if fields.get("word", word) != word:
        raise ValueError(
            f'the text at {start}-{end} is {word!r}, but the entity\'s "word" is {fields["word"]!r}'
        )
    if not label.strip():
        raise ValueError(f"the entity at {start}-{end} has a blank label")
    return Entity(end - len(word.lstrip()), start + len(word.rstrip()), label.strip())


def _record_of(line: str, source: str, column: str, labelled: bool) -> Record:
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"not valid JSON ({error.msg}: column {error.colno}). "
            "JSON Lines has one whole object on each line"
        ) from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    if not isinstance(fields, dict):
        raise ValueError('expected an object such as {"text": "..."}')
    if column not in fields:
        raise ValueError(f"there is no field {column!r}. Name one of {list(fields)} with --column")
    if not isinstance(text := fields[column], str):
        raise ValueError(f"the field {column!r} holds {json.dumps(text)[:40]}, not a string")
    if fields.pop("text", text) != text and not labelled:
        raise ValueError(f"the field 'text' would be overwritten by {column!r}. Rename it")
    given = fields.pop("entities", None)
    record = Record(text, source=fields.pop("source", source), other_fields=fields)
    if labelled:
        if not isinstance(given, list):
            raise ValueError('there is no list of "entities". Write [] if the text has none')
        record.entities = sorted({_entity_of(item, text) for item in given})
    return record


def read_jsonl(content: str, name: str, *, labelled: bool, column: str) -> Iterator[Record]:
    for number, line in enumerate(content.split("\n"), start=1):
        if line.strip():
            try:
                yield _record_of(line, f"{name}:{number}", column, labelled)
            except ValueError as error:
                raise ValueError(f"{name}, line {number}: {error}.") from None


def format_jsonl(record: Record, entities: Sequence[dict]) -> str:
    fields = {"source": record.source, "text": record.text, "entities": entities}
    line = json.dumps({**fields, **record.other_fields}, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"
