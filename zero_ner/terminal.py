"""Results for people to read. A user's text never reaches the terminal as a control code."""

import re
import zlib
from collections.abc import Sequence
from typing import Any

from zero_ner.records import Record

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = (31, 32, 33, 34, 35, 36)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def format_highlighted(record: Record, entities: Sequence[dict], *, colour: bool = False) -> str:
    """The text with each entity as `[words | label]`."""
    pieces, position = [], 0
    for entity in entities:
        label = printable(entity["entity_group"])
        marked = f"[{printable(entity['word'])} | {label}]"
        if colour:
            marked = (
                f"\x1b[1;{_COLOURS[zlib.crc32(label.encode()) % len(_COLOURS)]}m{marked}\x1b[0m"
            )
        pieces += [printable(record.text[position : entity["start"]]), marked]
        position = entity["end"]
    return "".join([*pieces, printable(record.text[position:])]).removesuffix("\n") + "\n"


def format_scores(scores: dict[str, Any]) -> str:
    rows = [(printable(label), values) for label, values in scores["per_label"].items()]
    support = sum(values["support"] for _, values in rows)
    for average in ("micro", "macro"):
        values = {name: scores[f"{average}_{name}"] for name in ("precision", "recall", "f1")}
        rows.append((f"{average} average", {**values, "support": support}))
    width = max(len(label) for label, _ in rows)
    lines = [f"{'label':{width}}  precision  recall     f1  support"]
    lines += [
        f"{label:{width}}" + "  {precision:9.3f}  {recall:6.3f}  {f1:5.3f}  {support:7}".format(**v)
        for label, v in rows
    ]
    if unreachable := scores["unreachable_entities"]:
        lines.append(f"Missed because they are too long or cut a word: {unreachable}")
    return "\n".join(lines) + "\n"
