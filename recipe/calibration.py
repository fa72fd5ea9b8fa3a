"""The three numbers that turn a trained model's logits into scores, chosen on dev data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import NamedTuple

import torch
from tqdm import tqdm

from decoding_zero import Candidate, best_first, keep_compatible
from modeling_zero import ZeroForTokenClassification
from processing_zero import Offsets, batch_windows, make_windows
from zero_ner.records import Record

_BATCH_SIZE = 8
_CENTRINGS = (0.0, 0.2, 0.35, 0.5, 0.65)
_PROPOSAL_WEIGHTS = (1.0, 2.0, 3.0)
_BIASES = tuple(step / 2 for step in range(11))


class Calibration(NamedTuple):
    # The share of the mean span vector to subtract, which evens out the labels' priors.
    centring: float
    proposal_weight: float
    score_bias: float


@dataclass
class Reading:
    """The proposed spans of many texts, end to end."""

    spans: list[tuple[int, Offsets]]  # the text's index, and the offsets in it
    proposals: torch.Tensor
    vectors: torch.Tensor


@dataclass
class DevSet:
    records: Sequence[Record]
    wordings: dict[str, str]


@torch.no_grad()
def read_texts(model: ZeroForTokenClassification, texts: Sequence[str]) -> Reading:
    tokenizer, spans, proposals, vectors = model.text_tokenizer, [], [], []
    windows = [
        (i, w) for i, t in enumerate(texts) for w in make_windows(t, tokenizer, model.config)
    ]
    windows.sort(key=lambda pair: len(pair[1].input_ids))
    for start in tqdm(range(0, len(windows), _BATCH_SIZE), desc="Reading"):
        batch = windows[start : start + _BATCH_SIZE]
        read = model.read_spans(**batch_windows([w for _, w in batch], tokenizer.pad_token_id))
        for row, column in read.spans.mask.nonzero().tolist():
            index, window = batch[row]
            first, last = read.spans.first_word[row, column], read.spans.last_word[row, column]
            spans.append((index, (window.word_offsets[first][0], window.word_offsets[last][1])))
        proposals.append(read.proposals[read.spans.mask])
        vectors.append(read.vectors[read.spans.mask])
    return Reading(spans, torch.cat(proposals), torch.cat(vectors))


def _micro_f1(dev: DevSet, reading: Reading, logits: torch.Tensor) -> float:
    """As the metric scores, without its seconds of set-up for each point of the grid."""
    labels, (scores, best) = list(dev.wordings), logits.max(dim=1)
    candidates: list[list[Candidate]] = [[] for _ in dev.records]
    for (index, offsets), score, label in zip(
        reading.spans, scores.tolist(), best.tolist(), strict=True
    ):
        if score > 0:
            candidates[index].append(Candidate(*offsets, labels[label], score))
    right = total = 0
    for record, found in zip(dev.records, candidates, strict=True):
        kept = {candidate[:3] for candidate in keep_compatible(best_first(found))}
        right += len(kept.intersection(record.entities))
        total += len(kept) + len(record.entities)
    return 2 * right / total


@torch.no_grad()
def calibrate(
    model: ZeroForTokenClassification, mean_span: torch.Tensor, dev_sets: Sequence[DevSet]
) -> Calibration:
    """The point of a coarse grid with the best mean micro F1."""
    readings = [read_texts(model, [record.text for record in dev.records]) for dev in dev_sets]
    label_vectors = [model.embed_labels(dev.wordings.values()) for dev in dev_sets]

    def mean_f1(point: Calibration) -> float:
        model.config.proposal_weight, model.config.score_bias = point[1:]
        scores = []
        for dev, reading, labels in zip(dev_sets, readings, label_vectors, strict=True):
            logits = model.label_logits(reading.vectors - point.centring * mean_span, labels)
            scores.append(_micro_f1(dev, reading, model.score_logits(logits, reading.proposals)))
        return fmean(scores)

    grid = [Calibration(*point) for point in product(_CENTRINGS, _PROPOSAL_WEIGHTS, _BIASES)]
    return max(tqdm(grid, desc="Calibrating"), key=mean_f1)
