"""`zero-ner train`: all of a model's layers learn from a user's records."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from transformers import HfArgumentParser

from modeling_zero import ZeroForTokenClassification
from queries_zero import parse_labels
from zero_ner.bundled import GENERAL_DOMAIN
from zero_ner.evaluation import stored_wordings
from zero_ner.features import lesson_of
from zero_ner.hardware import has_fast_bf16
from zero_ner.label_files import Labels
from zero_ner.records import Record, labels_of
from zero_ner.rehearsal import with_rehearsal
from zero_ner.training import ZeroTrainer, ZeroTrainingArguments, warn_of_unreachable

# Higher rates cost the labels that are not being taught: see benchmarks/forgetting.py.
_DEFAULTS = {
    "learning_rate": 1e-5,
    "head_learning_rate": 3e-5,
    "num_train_epochs": 5,
    "warmup_steps": 0.1,
    "save_total_limit": 1,
    "report_to": "none",
}


class _FlagParser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See zero-ner train --help.")


def parse_training_flags(flags: Sequence[str], output: str) -> ZeroTrainingArguments:
    parser = _FlagParser(ZeroTrainingArguments, allow_abbrev=False)  # type: ignore[arg-type]
    parser.set_defaults(**_DEFAULTS, output_dir=output, bf16=None)
    settings = vars(parser.parse_args(flags))
    if settings["output_dir"] != output:
        raise ValueError("Name the folder with --output alone, not --output_dir.")
    if settings["bf16"] is None:
        settings["bf16"] = has_fast_bf16(settings["use_cpu"]) and not settings["fp16"]
    return ZeroTrainingArguments(**settings)


def _store_labels(
    model: ZeroForTokenClassification, domain: str, found: list[str], given: Labels | None
) -> None:
    wordings = stored_wordings(model, found)
    if given is not None:
        wordings.update(parse_labels(given, threshold=0.5)[0])
    if not wordings:
        raise ValueError("The records hold no entities. Name the labels to learn with --labels.")
    # A model on word vectors cannot embed labels, but can go on learning those of a domain.
    if model.config.label_source == "encoder" or wordings.keys() - model.domains.get(domain, ()):
        model.add_domain(domain, wordings)
    model.set_domain(domain)


def fine_tune(
    model: ZeroForTokenClassification,
    training: ZeroTrainingArguments,
    records: Sequence[Record],
    eval_records: Sequence[Record] | None,
    labels: Labels | None,
    domain: str,
) -> dict[str, Any] | None:
    """Train, save with `domain` active, and return the scores on `eval_records`."""
    _store_labels(model, domain, labels_of([*records, *(eval_records or ())]), labels)
    warn_of_unreachable(records, model)
    # Users mark only the types that they care for, so other entities must not be unlearnt.
    lessons = [lesson_of(record, model.domains[domain], exhaustive=False) for record in records]
    rehearsed = [GENERAL_DOMAIN] if GENERAL_DOMAIN in model.domains else []
    if rehearsed:
        lessons = with_rehearsal(lessons, model, training.device, not training.disable_tqdm)
    trainer = ZeroTrainer(model, training, lessons, eval_records, rehearsed)
    trainer.train_and_save()
    # Checkpoints are three times the model's size, and only serve a run that was stopped.
    if training.should_save and training.save_total_limit == 1:
        for checkpoint in Path(str(training.output_dir)).glob("checkpoint-*"):
            shutil.rmtree(checkpoint)
    return trainer.score(eval_records) if eval_records else None
