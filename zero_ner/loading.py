"""From the name of a model to a model or a pipeline."""

import os
from pathlib import Path

import torch
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id
from safetensors import SafetensorError
from transformers import PreTrainedConfig

from configuration_zero import ZeroConfig
from modeling_zero import ZeroForTokenClassification
from pipeline_zero import ZeroPipeline
from zero_ner.bundled import load_bundled


def model_type_of(name: str | os.PathLike) -> str | None:
    """The `model_type` of a folder or a Hub id, or a clear error if it is neither."""
    if Path(name).is_dir() and not Path(name, "config.json").is_file():
        raise FileNotFoundError(f"The folder {name} holds no model: it has no config.json.")
    try:
        if not Path(name).is_dir():
            validate_repo_id(str(name))
    except HFValidationError:
        raise FileNotFoundError(f"There is no model folder {name}.") from None
    try:
        return PreTrainedConfig.get_config_dict(name)[0].get("model_type")
    except OSError as error:
        if Path(name).is_dir():
            raise
        raise OSError(
            f"{name} is not a folder, and could not be fetched from the Hugging Face Hub. "
            "Check the name, the connection and, for a private model, your login."
        ) from error


def load_model(name: str | os.PathLike | None) -> ZeroForTokenClassification:
    """The installed code is used, so none from the folder or the Hub is run."""
    if name is None:
        return load_bundled()
    if (model_type := model_type_of(name)) != ZeroConfig.model_type:
        raise ValueError(f"{name} is a {model_type} model, not a ZERO model.")
    try:
        return ZeroForTokenClassification.from_pretrained(name)
    except SafetensorError as error:
        raise ValueError(f"The weights in {name} are damaged: {error}.") from error


def pipeline(
    model: str | os.PathLike | ZeroForTokenClassification | None = None,
    *,
    device: int | str | torch.device | None = None,
    dtype: str | torch.dtype | None = None,
) -> ZeroPipeline:
    """A tagger on the bundled model, or on a folder, a Hub id or a loaded model."""
    precision = getattr(torch, dtype, dtype) if isinstance(dtype, str) else dtype
    if precision not in (None, torch.float32, torch.bfloat16, torch.float16):
        raise ValueError(f"Unknown dtype {dtype!r}. Use float32, bfloat16 or float16.")
    if not isinstance(model, ZeroForTokenClassification):
        model = load_model(model)
    if precision is not None:
        model.to(precision)
    return ZeroPipeline(model, model.text_tokenizer, task="token-classification", device=device)  # type: ignore[arg-type]
