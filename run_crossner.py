"""Train ZERO on one CrossNER domain and score it on another. See docs/crossner.md.

accelerate launch run_crossner.py --model_name_or_path FacebookAI/roberta-base \
    --source_domain music --target_domain science --do_train --do_eval --output_dir runs/science
"""

import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from transformers import HfArgumentParser, set_seed

from zero_ner.crossner_data import draw_shots, load_split
from zero_ner.crossner_model import ModelArguments, build_model
from zero_ner.errors import one_line_errors
from zero_ner.features import lesson_of
from zero_ner.records import Record, labels_of
from zero_ner.training import ZeroTrainer, ZeroTrainingArguments, warn_of_unreachable


@dataclass
class DataArguments:
    target_domain: str = field(metadata={"help": "The domain to score."})
    source_domain: str | None = field(default=None, metadata={"help": "The domain to train on."})
    data_dir: str | None = field(
        default=None, metadata={"help": "Holds <domain>/{train,dev,test}.txt. Default: download."}
    )
    shots: int = field(
        default=0, metadata={"help": "Also train on this many target sentences for each label."}
    )
    max_train_samples: int | None = field(
        default=None, metadata={"help": "Use only the first sentences of the source domain."}
    )
    max_eval_samples: int | None = field(
        default=None, metadata={"help": "Score only the first sentences of the target domain."}
    )

    def __post_init__(self) -> None:
        for flag, least in (("shots", 0), ("max_train_samples", 1), ("max_eval_samples", 1)):
            if getattr(self, flag) is not None and getattr(self, flag) < least:
                raise ValueError(f"--{flag} must be {least} or more.")


@dataclass
class RunArguments(ZeroTrainingArguments):
    # A domain has 100 or 200 training sentences, and three epochs leave new heads untrained.
    num_train_epochs: float = field(default=10.0, metadata={"help": "Passes over the data."})


def parse_arguments(argv: Sequence[str]) -> tuple[ModelArguments, DataArguments, RunArguments]:
    parser: Any = HfArgumentParser((ModelArguments, DataArguments, RunArguments))  # type: ignore[arg-type]
    if len(argv) == 1 and argv[0].endswith(".json"):
        return parser.parse_json_file(argv[0])
    return parser.parse_args_into_dataclasses(list(argv))


def load_data(data: DataArguments, run: RunArguments) -> dict[str, list[Record]]:
    """The sentences that the run needs, under `source`, `shots`, `eval` and `predict`."""
    if not (run.do_train or run.do_eval or run.do_predict):
        raise ValueError("There is nothing to do. Pass --do_train, --do_eval or --do_predict.")
    if run.do_train and data.source_domain is None and not data.shots:
        raise ValueError("--do_train needs --source_domain or --shots.")
    if data.shots and (not run.do_train or data.source_domain == data.target_domain):
        raise ValueError("--shots needs --do_train, and a target domain other than the source.")
    parts: dict[str, list[Record]] = {"source": [], "shots": [], "eval": [], "predict": []}
    if run.do_train and data.source_domain is not None:
        records = load_split(data.source_domain, "train", data.data_dir)
        parts["source"] = records[: data.max_train_samples]
    if data.shots:
        records = load_split(data.target_domain, "train", data.data_dir)
        parts["shots"] = draw_shots(records, data.shots, run.data_seed or run.seed)
    parts["eval"] = load_split(data.target_domain, "dev", data.data_dir)
    if run.do_predict:
        parts["predict"] = load_split(data.target_domain, "test", data.data_dir)
    return parts


def main(argv: Sequence[str]) -> None:
    model_arguments, data, run = parse_arguments(argv)
    source, target = data.source_domain or data.target_domain, data.target_domain
    with run.main_process_first():
        parts = load_data(data, run)
        domains = {source: labels_of(parts["source"])} if parts["source"] else {}
        target_records = parts["shots"] + parts["eval"] + parts["predict"]
        domains[target] = sorted({*domains.get(target, ()), *labels_of(target_records)})
        set_seed(run.seed)
        model = build_model(model_arguments, domains)
    model.set_domain(target)

    lessons = [
        lesson_of(record, model.domains[domain], exhaustive=True)
        for part, domain in (("source", source), ("shots", target))
        for record in parts[part]
    ]
    dev = parts["eval"][: data.max_eval_samples]
    trainer = ZeroTrainer(model, run, lessons, dev, source_domains=list(domains))
    if run.do_train:
        metrics = {
            "train_samples": len(lessons),
            "train_shot_samples": len(parts["shots"]),
            "train_unreachable_entities": warn_of_unreachable(
                parts["source"] + parts["shots"], model
            ),
        }
        trainer.report("train", {**trainer.train_and_save(), **metrics})
    if run.do_eval:
        trainer.report("eval", {**trainer.evaluate(), "eval_samples": len(dev)})
    if run.do_predict:
        test = parts["predict"][: data.max_eval_samples]
        scores = trainer.evaluate(test, metric_key_prefix="predict")
        trainer.report("predict", {**scores, "predict_samples": len(test)})
    if run.push_to_hub:
        trainer.push_to_hub()


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    with one_line_errors("run_crossner.py"):
        main(sys.argv[1:])
