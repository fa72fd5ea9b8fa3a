"""What a call asks of each text: its labels, their vectors and their thresholds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import torch

from domains_zero import DomainsMixin
from labels_zero import label_wordings

_LABEL_SETTINGS = ("description", "threshold")


@dataclass
class Query:
    """Labels are in alphabetical order, so that the order given cannot break a tie."""

    labels: list[str]
    vectors: torch.Tensor
    thresholds: list[float]


def checked_threshold(threshold: Any, name: str = "The threshold") -> float:
    if isinstance(threshold, bool) or not isinstance(threshold, Real):
        raise TypeError(f"{name} must be a number from 0 to 1, not {threshold!r}.")
    if not 0 <= float(threshold) <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {threshold}.")
    return float(threshold)


def parse_labels(labels: Any, threshold: float) -> tuple[dict[str, str], dict[str, float]]:
    """The wording and the threshold of each label in a list of names or a mapping."""
    thresholds = {}
    if isinstance(labels, Mapping):
        descriptions = {}
        for name, given in labels.items():
            settings = given if isinstance(given, Mapping) else {"description": given}
            if unknown := [key for key in settings if key not in _LABEL_SETTINGS]:
                raise ValueError(
                    f"The label {name!r} has the setting {unknown[0]!r}, which is not supported. "
                    f"Use {' or '.join(_LABEL_SETTINGS)}."
                )
            descriptions[name] = settings.get("description") or None
            if settings.get("threshold") is not None:
                subject = f"The threshold of {name!r}"
                thresholds[name] = checked_threshold(settings["threshold"], subject)
        labels = descriptions
    wordings = label_wordings(labels)
    return wordings, {name: thresholds.get(name, threshold) for name in wordings}


def _query_of_labels(model: DomainsMixin, labels: Any, threshold: float) -> Query:
    wordings, thresholds = parse_labels(labels, threshold)
    names = sorted(wordings)
    vectors = model.embed_labels(wordings[name] for name in names)
    return Query(names, vectors, [thresholds[name] for name in names])


def _query_of_domain(model: DomainsMixin, domain: str | None, threshold: float) -> Query:
    domain = model.config.active_domain if domain is None else domain
    if domain is None:
        raise ValueError("This model has no domain. Pass labels, or call model.add_domain first.")
    vectors, names = model.domain_vectors(domain), model.domains[domain]
    order = sorted(range(len(names)), key=names.__getitem__)
    return Query([names[row] for row in order], vectors[order], [threshold] * len(names))


def make_queries(
    model: DomainsMixin, count: int, labels: Any, domain: str | None, threshold: float
) -> list[Query]:
    """One query for each of `count` texts."""
    if labels is None:
        return [_query_of_domain(model, domain, threshold)] * count
    if domain is not None:
        raise ValueError("Give labels or a domain, not both.")
    if isinstance(labels, Iterable) and not isinstance(labels, str | bytes | Mapping):
        labels = list(labels)
        if labels and all(isinstance(item, list | tuple | set | Mapping) for item in labels):
            if len(labels) != count:
                raise ValueError(f"There are {count} texts but {len(labels)} lists of labels.")
            return [_query_of_labels(model, item, threshold) for item in labels]
    return [_query_of_labels(model, labels, threshold)] * count
