"""Train LoRA weights and heads on the base encoder. A stopped run resumes from its checkpoint."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import save_file
from transformers import HfArgumentParser, Trainer, TrainingArguments, set_seed
from transformers.trainer_utils import get_last_checkpoint

from modeling_zero import ZeroForTokenClassification
from recipe.lessons import make_lessons
from zero_ner.base_encoder import BaseEncoder
from zero_ner.features import Collator, build_dataset
from zero_ner.hardware import has_fast_bf16

BASE = BaseEncoder(
    name="FacebookAI/roberta-base",
    revision="e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    weights_sha256="5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
)
_LORA_RANK = 16
# The FCN starts as the masked-LM head, whose knowledge a high rate would erase.
_LEARNING_RATES = {"encoder": 4e-4, "proposer": 1.5e-3, "none_embedding": 1.5e-3, "fcn": 1e-4}


@dataclass
class RecipeArguments:
    data_dir: str = field(metadata={"help": "The folder that holds one folder for each corpus."})
    output_dir: str = field(metadata={"help": "Where checkpoints and the result go."})
    passages: int = field(default=20_000, metadata={"help": "How many passages to train on."})
    seed: int = 0


def lora_model(bf16: bool) -> ZeroForTokenClassification:
    model = ZeroForTokenClassification.from_encoder(BASE.download())
    lora = LoraConfig(r=_LORA_RANK, lora_alpha=_LORA_RANK, target_modules="all-linear")
    inject_adapter_in_model(lora, model.encoder)
    for module in model.modules():
        # One pass over the data does not overfit, and dropout costs a fifth of the time.
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        if isinstance(module, LoraLayer) and bf16:
            module.base_layer.bfloat16()
    # On a CPU, the fused attention's backward pass is slower than the plain one.
    model.encoder.set_attn_implementation("eager")
    return model


def optimizer_for(model: ZeroForTokenClassification) -> torch.optim.Optimizer:
    trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
    groups = [
        {"params": [p for name, p in trained.items() if name.startswith(part)], "lr": rate}
        for part, rate in _LEARNING_RATES.items()
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)


def main() -> None:
    (recipe,) = HfArgumentParser(RecipeArguments).parse_args_into_dataclasses()  # type: ignore[arg-type]
    set_seed(recipe.seed)
    output, bf16 = Path(recipe.output_dir), has_fast_bf16()
    output.mkdir(parents=True, exist_ok=True)
    model = lora_model(bf16)
    lessons, drawn = make_lessons(Path(recipe.data_dir), recipe.passages, recipe.seed)
    labels = sorted({label for lesson in lessons for label in lesson.labels})
    arguments = TrainingArguments(
        output_dir=recipe.output_dir,
        seed=recipe.seed,
        num_train_epochs=1,
        per_device_train_batch_size=12,
        train_sampling_strategy="group_by_length",
        warmup_steps=50,
        bf16=bf16,
        use_cpu=not torch.cuda.is_available(),
        logging_steps=25,
        save_steps=100,
        save_total_limit=1,
        remove_unused_columns=False,
        report_to="none",
    )
    Trainer(
        model,
        arguments,
        Collator(model.embed_labels(labels), model.config.encoder_config.pad_token_id),
        build_dataset(lessons, labels, model.text_tokenizer, model.config),
        optimizers=(optimizer_for(model), None),
    ).train(resume_from_checkpoint=get_last_checkpoint(output))

    trained = {name: p.detach() for name, p in model.named_parameters() if p.requires_grad}
    save_file(trained, output / "trained.safetensors")
    manifest = {"seed": recipe.seed, "passages": drawn, "distinct_labels": len(labels)}
    (output / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


if __name__ == "__main__":
    main()
