"""What a saved folder needs so that it loads anywhere, even where zero-ner is not installed."""

import re
import shutil
from pathlib import Path

from configuration_zero import ZeroConfig

_MODEL_CLASS = "modeling_zero.ZeroForTokenClassification"
_SIBLING_IMPORT = re.compile(r"^from \.?(\w+_zero) import", re.MULTILINE)


def point_to_saved_code(config: ZeroConfig) -> None:
    config.auto_map = {
        "AutoConfig": "configuration_zero.ZeroConfig",
        "AutoModel": _MODEL_CLASS,
        "AutoModelForTokenClassification": _MODEL_CLASS,
    }
    config.custom_pipelines = {
        "token-classification": {
            "impl": "pipeline_zero.ZeroPipeline",
            "pt": ["AutoModelForTokenClassification"],
        }
    }


def save_code(folder: Path) -> None:
    """Copy the model's modules. The Hub's loader follows relative imports only."""
    pending, saved = {"modeling_zero"}, set()
    while pending:
        module = pending.pop()
        source = Path(__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
        relative = _SIBLING_IMPORT.sub(r"from .\1 import", source)
        (folder / f"{module}.py").write_text(relative, encoding="utf-8")
        saved.add(module)
        pending |= set(_SIBLING_IMPORT.findall(source)) - saved


def share_weights_like_config(folder: Path) -> None:
    """safetensors ignores the umask, so a service's account could read all but the weights."""
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)
