"""Labelled text to the rows of a `Dataset`, and rows to the model's training batches."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from datasets import Dataset
from transformers import PreTrainedTokenizerBase

from configuration_zero import ZeroConfig
from loss_zero import FALSE
from processing_zero import Window, make_windows, pad_rows
from zero_ner.records import Record


class Gold(NamedTuple):
    start: int
    end: int
    ranks: Mapping[str, int]  # as in `Targets`; a label that is left out is false


@dataclass
class Lesson:
    """A text, the labels that it is asked about, and what is known of the answers."""

    text: str
    golds: list[Gold]
    labels: Sequence[str]
    complete_labels: Collection[str]
    exhaustive: bool


def lesson_of(record: Record, labels: Sequence[str], *, exhaustive: bool) -> Lesson:
    ranks: dict[tuple[int, int], dict[str, int]] = {}
    for start, end, label in record.entities:
        ranks.setdefault((start, end), {})[label] = 1
    golds = [Gold(*span, ranks[span]) for span in ranks]
    return Lesson(record.text, golds, labels, labels, exhaustive)


def _words_of(start: int, end: int, window: Window, config: ZeroConfig) -> tuple[int, int] | None:
    """The first and last word of a span, if the model can produce that span in this window."""
    first = bisect_left(window.word_offsets, start, key=lambda word: word[0])
    last = bisect_right(window.word_offsets, end, key=lambda word: word[1]) - 1
    if first > last or (window.word_offsets[first][0], window.word_offsets[last][1]) != (
        start,
        end,
    ):
        return None
    too_many_tokens = window.words[last][1] - window.words[first][0] >= config.window_overlap
    return None if too_many_tokens or last - first >= config.max_span_words else (first, last)


def count_unreachable(
    records: Iterable[Record], tokenizer: PreTrainedTokenizerBase, config: ZeroConfig
) -> int:
    """How many gold entities are too long for the model, or start or end inside a word."""
    count = 0
    for record in records:
        windows = make_windows(record.text, tokenizer, config) if record.entities else []
        for start, end, _ in record.entities:
            count += not any(_words_of(start, end, window, config) for window in windows)
    return count


def build_dataset(
    lessons: Iterable[Lesson],
    labels: Sequence[str],
    tokenizer: PreTrainedTokenizerBase,
    config: ZeroConfig,
) -> Dataset:
    """One row a window. `label_ids` index `labels`, which holds the labels of all lessons."""
    label_ids = {label: index for index, label in enumerate(labels)}
    rows = []
    for lesson in lessons:
        for window in make_windows(lesson.text, tokenizer, config):
            golds = [
                (words, gold.ranks)
                for gold in lesson.golds
                if (words := _words_of(gold.start, gold.end, window, config))
            ]
            rows.append(
                {
                    "input_ids": window.input_ids,
                    "length": len(window.input_ids),
                    "words": [list(map(int, word)) for word in window.words],
                    "owned_tokens": window.owned_tokens,
                    "gold_spans": [words for words, _ in golds],
                    "gold_ranks": [[r.get(n, FALSE) for n in lesson.labels] for _, r in golds],
                    "label_ids": [label_ids[label] for label in lesson.labels],
                    "complete": [int(label in lesson.complete_labels) for label in lesson.labels],
                    "exhaustive": lesson.exhaustive,
                }
            )
    return Dataset.from_list(rows)


@dataclass
class Collator:
    """Label vectors travel in the batch, since DDP overwrites buffers with those of rank zero."""

    label_vectors: torch.Tensor
    pad_token_id: int

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        def padded(column: str, fill: int, *trailing: int) -> torch.Tensor:
            return pad_rows([row[column] for row in rows], fill, *trailing)

        gold_spans, label_ids = padded("gold_spans", -1, 2), padded("label_ids", -1)
        gold_ranks = torch.full((*gold_spans.shape[:2], label_ids.shape[1]), FALSE)
        for index, row in enumerate(rows):
            if row["gold_ranks"]:
                ranks = torch.tensor(row["gold_ranks"])
                gold_ranks[index, : ranks.shape[0], : ranks.shape[1]] = ranks
        return {
            "input_ids": padded("input_ids", self.pad_token_id),
            "attention_mask": pad_rows([[1] * len(row["input_ids"]) for row in rows], 0),
            "words": padded("words", -1, 4),
            "owned_tokens": torch.tensor([row["owned_tokens"] for row in rows]),
            "targets": {
                "gold_spans": gold_spans,
                "gold_ranks": gold_ranks,
                "label_vectors": self.label_vectors[label_ids],
                "label_mask": label_ids >= 0,
                "complete_labels": padded("complete", 0).bool(),
                "exhaustive": torch.tensor([row["exhaustive"] for row in rows]),
            },
        }
