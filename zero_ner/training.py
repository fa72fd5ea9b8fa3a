"""`Trainer` for ZERO models: it learns from records and is scored through the pipeline."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from transformers import Trainer, TrainingArguments
from transformers.trainer_utils import get_last_checkpoint

from loss_zero import Targets
from modeling_zero import ZeroForTokenClassification
from zero_ner.evaluation import predict_entities, score_predictions
from zero_ner.features import Collator, Lesson, build_dataset, count_unreachable, lesson_of
from zero_ner.loading import pipeline
from zero_ner.records import Record

logger = logging.getLogger(__name__)


def warn_of_unreachable(records: Sequence[Record], model: ZeroForTokenClassification) -> int:
    if count := count_unreachable(records, model.text_tokenizer, model.config):
        logger.warning(
            "%d training entities cannot be learnt: they have more than %d words, or start or "
            "end inside a word.",
            count,
            model.config.max_span_words,
        )
    return count


@dataclass
class ZeroTrainingArguments(TrainingArguments):
    head_learning_rate: float = field(
        default=1e-3, metadata={"help": "The learning rate of the layers that are not pretrained."}
    )
    freeze_encoder: bool = field(default=False, metadata={"help": "Train the heads alone."})

    def __post_init__(self) -> None:
        # Without this, transformers refuses bf16 and runs several CPU processes as separate jobs.
        self.use_cpu = self.use_cpu or not torch.accelerator.is_available()
        self.remove_unused_columns = False
        super().__post_init__()


class ZeroTrainer(Trainer):
    """Trains on lessons, and evaluates on records against the model's active domain."""

    args: ZeroTrainingArguments
    model: Any
    eval_dataset: Any

    def __init__(
        self,
        model: ZeroForTokenClassification,
        args: ZeroTrainingArguments,
        lessons: Sequence[Lesson],
        eval_records: Sequence[Record] | None = None,
        source_domains: Sequence[str] = (),
    ) -> None:
        """The lessons' labels are those of the active domain and of `source_domains`."""
        model.encoder.requires_grad_(not args.freeze_encoder)
        # Label vectors are made of these, and must mean the same after training as during it.
        model.get_input_embeddings().requires_grad_(False)
        vectors: dict[str, torch.Tensor] = {}
        for domain in filter(None, (*source_domains, model.config.active_domain)):
            vectors.update(zip(model.domains[domain], model.domain_vectors(domain), strict=True))
        self._labels, tokenizer, config = list(vectors), model.text_tokenizer, model.config
        dataset = build_dataset(lessons, self._labels, tokenizer, config)
        if lessons and not len(dataset):
            raise ValueError("The records hold no text to learn from.")
        collator = Collator(torch.stack([*vectors.values()]).cpu(), tokenizer.pad_token_id)
        super().__init__(model, args, collator, dataset, eval_records)

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(model)
        if is_new:
            heads = {self.model.none_embedding, *self.model.proposer.parameters()}
            if self.model.config.readout == "boundary":
                heads.update(self.model.fcn.parameters())
            for group in list(optimizer.param_groups):
                moved = [parameter for parameter in group["params"] if parameter in heads]
                group["params"] = [p for p in group["params"] if p not in heads]
                rate = self.args.head_learning_rate
                optimizer.add_param_group({**group, "params": moved, "lr": rate})
        return optimizer

    def train_and_save(self) -> dict[str, Any]:
        """`resume_from_checkpoint` is a checkpoint, or a folder whose latest one is taken."""
        checkpoint = self.args.resume_from_checkpoint
        if checkpoint and not Path(checkpoint, "trainer_state.json").is_file():
            checkpoint = get_last_checkpoint(checkpoint) if Path(checkpoint).is_dir() else None
            if checkpoint is None:
                raise ValueError(f"There is no checkpoint in {self.args.resume_from_checkpoint}.")
        metrics = self.train(resume_from_checkpoint=checkpoint).metrics
        self.save_model()
        self.save_state()
        return {**metrics, "world_size": self.args.world_size}

    def report(self, split: str, metrics: dict[str, Any]) -> None:
        self.log_metrics(split, metrics)
        self.save_metrics(split, metrics)

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: Any = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        scores = self.score(self.eval_dataset if eval_dataset is None else eval_dataset)
        for label, measures in scores.pop("per_label").items():
            scores.update({f"{label}_{name}": value for name, value in measures.items()})
        metrics = {f"{metric_key_prefix}_{name}": value for name, value in scores.items()}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, metrics
        )
        return metrics

    def score(self, records: Sequence[Record]) -> dict[str, Any]:
        """Each process takes every n-th record, so none is padded in or counted twice."""
        model, rank, world_size = self.model.eval(), self.args.process_index, self.args.world_size
        shard = records[rank::world_size]
        predicted = predict_entities(
            pipeline(model, device=model.device),
            shard,
            batch_size=self.args.per_device_eval_batch_size,
            progress_bar=rank == 0 and not self.args.disable_tqdm,
        )
        pairs = gather_object(list(zip(predicted, shard, strict=True)))
        losses = gather_object(self._window_losses(shard))
        scores = score_predictions([pair[0] for pair in pairs], [pair[1] for pair in pairs], model)
        return {"loss": sum(losses) / max(len(losses), 1), **scores}

    @torch.no_grad()
    def _window_losses(self, records: Sequence[Record]) -> list[float]:
        model = self.model
        labels = model.domains[model.config.active_domain]
        lessons = [lesson_of(record, labels, exhaustive=False) for record in records]
        rows = build_dataset(lessons, self._labels, model.text_tokenizer, model.config).to_list()
        losses, size = [], self.args.per_device_eval_batch_size
        for start in range(0, len(rows), size):
            batch: dict[str, Any] = self._prepare_inputs(
                self.data_collator(rows[start : start + size])
            )
            targets = Targets(**batch.pop("targets"))
            losses += model.row_losses(**batch, targets=targets).tolist()
        return losses
