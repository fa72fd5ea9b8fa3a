"""A pipeline's scores on labelled records."""

import logging
from collections.abc import Collection, Sequence
from typing import Any

from modeling_zero import ZeroForTokenClassification
from pipeline_zero import ZeroPipeline
from zero_ner.features import count_unreachable
from zero_ner.label_files import Labels
from zero_ner.metric import score_entities
from zero_ner.records import Entity, Record, labels_of, with_labels

logger = logging.getLogger(__name__)


def predict_entities(
    ner: ZeroPipeline, records: Sequence[Record], **options: Any
) -> list[list[Entity]]:
    results = ner([record.text for record in records], **options)
    return [[Entity(e["start"], e["end"], e["entity_group"]) for e in found] for found in results]


def score_predictions(
    predicted: Sequence[Sequence[Entity]],
    records: Sequence[Record],
    model: ZeroForTokenClassification,
) -> dict[str, Any]:
    """Gold entities that the model cannot reach count as misses, and their number is reported."""
    scores = score_entities(predicted, [record.entities for record in records])
    unreachable = count_unreachable(records, model.text_tokenizer, model.config)
    return {**scores, "unreachable_entities": unreachable}


def stored_wordings(model: ZeroForTokenClassification, labels: Collection[str]) -> dict[str, str]:
    """A data set's labels with the words that the model's domains give them, such as `PER`'s."""
    domains = sorted(model.config.domains, key=lambda d: d["name"] == model.config.active_domain)
    stored = {n: w for d in domains for n, w in zip(d["labels"], d["wordings"], strict=True)}
    return {label: stored.get(label, label) for label in labels}


def _question_for(model: ZeroForTokenClassification, labels: list[str]) -> dict[str, Any]:
    if not labels:
        raise ValueError("The records hold no entities. Name the labels to score with --labels.")
    if model.config.label_source != "encoder":
        fitting = [name for name, known in model.domains.items() if set(labels) <= set(known)]
        if fitting:
            return {"domain": min(fitting, key=lambda name: len(model.domains[name]))}
    return {"labels": stored_wordings(model, labels)}


def evaluate_records(
    ner: ZeroPipeline,
    records: Sequence[Record],
    labels: Labels | None = None,
    domain: str | None = None,
    threshold: float = 0.5,
) -> dict[str, Any]:
    """Score the given labels or domain, or else the labels that the records have."""
    model, gold_labels = ner.model, labels_of(records)
    question: dict[str, Any] = {"labels": labels, "domain": domain}
    if labels is None and domain is None:
        question = _question_for(model, gold_labels)
    asked = question.get("labels") or model.domain_labels(question["domain"])
    if left_out := [label for label in gold_labels if label not in asked]:
        if left_out == gold_labels:
            raise ValueError(
                f"None of the labels asked for is in the records, which have {gold_labels}."
            )
        logger.warning("These labels were not asked for, and are not scored: %s.", left_out)
    records = with_labels(records, asked)
    predicted = predict_entities(ner, records, **question, threshold=threshold, progress_bar=True)
    scores = score_predictions(predicted, records, model)
    missed = [label for label, row in scores["per_label"].items() if not row["recall"]]
    if codes := [label for label in missed if label.isupper() and label in gold_labels]:
        logger.warning(
            "No entity of %s was found. If these are codes, give their words in a labels file, "
            'such as {"PER": "person"}.',
            codes,
        )
    return scores
