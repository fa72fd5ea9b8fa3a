"""Keeps a model's other labels alive while it is fine-tuned on a few.

Taught only that each unmarked name is none of the user's labels, a model learns to answer "none"
to everything else. So it is also taught its own earlier answers for the general labels.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch

from loss_zero import UNKNOWN
from modeling_zero import ZeroForTokenClassification
from zero_ner.bundled import GENERAL_DOMAIN
from zero_ner.evaluation import predict_entities, stored_wordings
from zero_ner.features import Gold, Lesson
from zero_ner.loading import pipeline
from zero_ner.records import Entity, Record


def _with_answers(lesson: Lesson, answers: Sequence[Entity], labels: Sequence[str]) -> Lesson:
    unknown = dict.fromkeys(labels, UNKNOWN)
    marked = [gold._replace(ranks={**unknown, **gold.ranks}) for gold in lesson.golds]
    remembered = [
        Gold(start, end, {**unknown, label: 1})
        for start, end, label in answers
        if label in labels and not any(start < gold.end and end > gold.start for gold in marked)
    ]
    return replace(lesson, golds=marked + remembered, labels=[*lesson.labels, *labels])


def with_rehearsal(
    lessons: Sequence[Lesson],
    model: ZeroForTokenClassification,
    device: torch.device,
    progress_bar: bool,
) -> list[Lesson]:
    """The lessons, plus the general entities that the model finds outside the marked ones."""
    taught = stored_wordings(model, model.domains[str(model.config.active_domain)])
    labels = [n for n in model.domains[GENERAL_DOMAIN] if n not in {*taught, *taught.values()}]
    found = predict_entities(
        pipeline(model, device=device),
        [Record(lesson.text, []) for lesson in lessons],
        domain=GENERAL_DOMAIN,
        progress_bar=progress_bar,
    )
    return [_with_answers(*pair, labels) for pair in zip(lessons, found, strict=True)]
