"""Exact-match entity scores, as an `evaluate` metric over seqeval."""

from collections.abc import Iterable, Sequence
from typing import Any

import datasets
import evaluate
from seqeval.metrics import classification_report

from zero_ner.records import Entity

_MEASURES = {"precision": "precision", "recall": "recall", "f1": "f1-score"}


class EntityF1(evaluate.Metric):
    """Micro, macro and per-label scores. An entity counts when its span and label both match."""

    def _info(self) -> evaluate.MetricInfo:
        offset, name = datasets.Value("int64"), datasets.Value("string")
        entities = [{"start": offset, "end": offset, "label": name}]
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="",
            features=datasets.Features({"predictions": entities, "references": entities}),
        )

    def _compute(self, predictions: list[list[dict]], references: list[list[dict]]) -> dict:
        labels = sorted({entity["label"] for text in predictions + references for entity in text})
        numbers = {label: number for number, label in enumerate(labels)}
        # Each distinct entity gets a position of its own, since BIO tags on tokens could hold
        # neither nested entities nor those that end inside a token.
        gold_tags, predicted_tags = ["O"], ["O"]
        for text in zip(predictions, references, strict=True):
            predicted, gold = ({Entity(**entity) for entity in entities} for entities in text)
            for entity in predicted | gold:
                gold_tags.append(f"B-{numbers[entity.label]}" if entity in gold else "O")
                predicted_tags.append(f"B-{numbers[entity.label]}" if entity in predicted else "O")
        report = {}
        if labels:
            report = classification_report(
                [gold_tags], [predicted_tags], output_dict=True, zero_division=0
            )

        def measures(row: str) -> dict[str, float]:
            return {
                name: float(report[row][key]) if report else 0.0 for name, key in _MEASURES.items()
            }

        scores: dict[str, Any] = {
            f"{average}_{name}": value
            for average in ("micro", "macro")
            for name, value in measures(f"{average} avg").items()
        }
        scores["per_label"] = {
            label: {**measures(str(number)), "support": int(report[str(number)]["support"])}
            for label, number in numbers.items()
        }
        return scores


def score_entities(
    predicted: Iterable[Sequence[Entity]], gold: Iterable[Sequence[Entity]]
) -> dict[str, Any]:
    return EntityF1(keep_in_memory=True).compute(
        predictions=[[entity._asdict() for entity in text] for text in predicted],
        references=[[entity._asdict() for entity in text] for text in gold],
    )
