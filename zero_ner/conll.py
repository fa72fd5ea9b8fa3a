"""CoNLL files: a token and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from processing_zero import split_words
from zero_ner.records import Record, join_tokens

_TAG = re.compile(r"[Oo]|([BILUESbilues])[-_](.+)")
_DOCUMENT_START = "-DOCSTART-"


def spans_of_tags(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """Token spans, end excluded, from IOB1, IOB2, BILOU or BIOES. No tagged token is lost."""
    spans: list[tuple[int, int, str]] = []
    is_open = False
    for index, tag in enumerate(tags):
        prefix, label = tag[0].upper(), tag[2:]
        if is_open and prefix in "ILE" and label == spans[-1][2]:
            spans[-1] = (spans[-1][0], index + 1, label)
        elif prefix != "O":
            spans.append((index, index + 1, label))
        is_open = prefix in "BI"
    return spans


def _columns(line: str) -> list[str]:
    """Tabs win over spaces, so that a label may have several words."""
    return (
        [cell.strip() for cell in line.rstrip().split("\t")]
        if "\t" in line.strip()
        else line.split()
    )


def _is_break(numbered_line: tuple[int, str]) -> bool:
    line = numbered_line[1].strip()
    return not line or line.startswith(_DOCUMENT_START)


def read_conll(content: str, name: str, *, labelled: bool) -> Iterator[Record]:
    """The first column is the token and the last the tag, which is read only if `labelled`."""
    for is_break, lines in groupby(enumerate(content.split("\n"), start=1), _is_break):
        rows = {number: _columns(line) for number, line in lines}
        if is_break:
            continue
        for number, columns in rows.items():
            if labelled and (len(columns) < 2 or not _TAG.fullmatch(columns[-1])):
                raise ValueError(
                    f"{name}, line {number}: expected a CoNLL token and its tag, such as "
                    f"'Lyon B-city', but found {' '.join(columns)[:60]!r}."
                )
        spans = spans_of_tags([columns[-1] for columns in rows.values()]) if labelled else []
        record = join_tokens([columns[0] for columns in rows.values()], spans)
        record.source, record.is_tokenized = f"{name}:{min(rows)}", True
        yield record


def format_conll(record: Record, entities: Sequence[dict]) -> str:
    """IOB2 lines. A token of the input is split only where an entity starts or ends inside it."""
    text = record.text
    words = (
        [m.span() for m in re.finditer(r"\S+", text)] if record.is_tokenized else split_words(text)
    )
    tags = ["O"] * len(text)
    for entity in entities:
        label, start, end = " ".join(entity["entity_group"].split()), entity["start"], entity["end"]
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    edges = {entity[side] for entity in entities for side in ("start", "end")}
    lines = [
        f"{text[left:right]}\t{tags[left]}\n"
        for start, end in words
        for left, right in pairwise(
            [start, *sorted(edges.intersection(range(start + 1, end))), end]
        )
    ]
    return "".join(lines) + "\n"
