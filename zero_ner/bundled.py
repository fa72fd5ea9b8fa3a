"""The model that comes with the package: LoRA weights and heads on a pretrained encoder."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from label_embeddings.crossner import CROSSNER_DOMAINS
from modeling_zero import ZeroForTokenClassification
from zero_ner.base_encoder import BaseEncoder

WEIGHTS_FILE = Path(__file__).with_name("weights") / "model.safetensors"
SETTINGS_FILE = WEIGHTS_FILE.with_name("model.json")
GENERAL_DOMAIN = "general"
_GENERAL_LABELS = ("person", "organization", "location", "product", "event", "date")


@torch.no_grad()
def assemble(
    base: BaseEncoder, weights: Mapping[str, torch.Tensor], config: Mapping[str, Any]
) -> ZeroForTokenClassification:
    """`X.lora_B @ X.lora_A` is added to the encoder's `X.weight`. Other tensors are the heads."""
    model = ZeroForTokenClassification.from_encoder(base.download(), **config)
    model.config.encoder_config.name_or_path = base.name
    for name, tensor in weights.items():
        module, _, kind = name.rpartition(".")
        if kind == "lora_A":
            weight = model.get_parameter(f"{module}.weight")
            weight.addmm_(weights[f"{module}.lora_B"].float(), tensor.float())
        elif kind != "lora_B":
            model.get_parameter(name).copy_(tensor)
    model.add_domain(GENERAL_DOMAIN, _GENERAL_LABELS)
    for name, labels in CROSSNER_DOMAINS.items():
        model.add_domain(name, labels)
    return model


def load_bundled() -> ZeroForTokenClassification:
    settings = json.loads(SETTINGS_FILE.read_text(encoding="utf-8"))
    return assemble(BaseEncoder(**settings["base"]), load_file(WEIGHTS_FILE), settings["config"])
