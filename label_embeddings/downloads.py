"""Files that are fetched from their publishers once, into the Hugging Face cache."""

from http.client import HTTPException
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path, is_offline_mode
from torch.hub import download_url_to_file


def cached_download(url: str, folder: str, advice: str) -> Path:
    """`advice` tells the user what to do if the file is out of reach."""
    path = cached_assets_path("zero-ner", subfolder=folder) / url.rpartition("/")[2]
    with FileLock(f"{path}.lock"):
        if path.exists():
            return path
        if is_offline_mode():
            raise OSError(f"{url} is not cached, and offline mode is on. {advice}")
        try:
            download_url_to_file(url, str(path))
        except (OSError, HTTPException) as error:
            raise OSError(f"Could not download {url} ({error}). {advice}") from error
    return path
