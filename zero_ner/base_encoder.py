"""The pretrained encoder that a set of LoRA weights belongs to."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download

_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


@dataclass(frozen=True)
class BaseEncoder:
    name: str
    revision: str
    weights_sha256: str

    def download(self) -> Path:
        """Its folder in the Hub's cache. A pinned file that is cached needs no network."""
        try:
            *_, weights = (
                Path(hf_hub_download(self.name, file, revision=self.revision)) for file in _FILES
            )
        except OSError as error:
            raise OSError(
                f"Could not download {self.name} from the Hugging Face Hub, which the bundled "
                "model needs once. Check the connection, or use a folder from `zero-ner export`."
            ) from error
        with weights.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.weights_sha256:
                raise OSError(
                    f"{weights.resolve()} is not the encoder that the bundled model was trained "
                    "on. Delete it, and it will be downloaded again."
                )
        return weights.parent
