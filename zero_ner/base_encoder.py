"""The pretrained encoder that the bundled weights belong to."""

import hashlib
from pathlib import Path

from huggingface_hub import hf_hub_download

BASE_ID = "FacebookAI/roberta-base"
BASE_REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
_WEIGHTS_SHA256 = "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def download_base() -> Path:
    """The encoder's folder in the Hub's cache. A pinned file that is cached needs no network."""
    try:
        *_, weights = (Path(hf_hub_download(BASE_ID, f, revision=BASE_REVISION)) for f in _FILES)
    except OSError as error:
        raise OSError(
            f"Could not download {BASE_ID} from the Hugging Face Hub, which the bundled model "
            "needs once (500 MB). Check the connection, or use a folder from `zero-ner export`."
        ) from error
    with weights.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != _WEIGHTS_SHA256:
            raise OSError(
                f"{weights.resolve()} is not the encoder that the bundled model was trained on. "
                "Delete it, and it will be downloaded again."
            )
    return weights.parent
