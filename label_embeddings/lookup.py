"""From labels to the mean vectors of their words."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import torch

from label_embeddings.downloads import cached_download
from label_embeddings.vector_files import read_vectors
from labels_zero import label_wordings, label_words

logger = logging.getLogger(__name__)

VECTOR_URLS = {
    "glove": "https://nlp.stanford.edu/data/glove.6B.zip",
    "numberbatch": "https://conceptnet.s3.amazonaws.com/downloads/2019/numberbatch/"
    "numberbatch-en-19.08.txt.gz",
}


def look_up(
    wordings: Iterable[str], source: str, vectors_file: str | os.PathLike | None
) -> dict[str, torch.Tensor]:
    """A vector for each wording that has a known word, from one pass over the file."""
    if source not in VECTOR_URLS:
        raise ValueError(f"Unknown word vectors {source!r}. Use {' or '.join(VECTOR_URLS)}.")
    if vectors_file is None:
        advice = "Fetch the file another way, and give its path as vectors_file."
        vectors_file = cached_download(VECTOR_URLS[source], source, advice)
    words_of = {wording: label_words(wording) for wording in wordings}
    wanted = {key for words in words_of.values() for key in ("_".join(words), *words)}
    rows = read_vectors(Path(vectors_file), wanted)
    known = {word: vector for word, vector in rows.items() if vector.any()}

    vectors = {}
    for wording, words in words_of.items():
        # Numberbatch has entries for whole phrases, such as `programming_language`.
        keys = ["_".join(words)] if "_".join(words) in known else words
        if parts := [known[key] for key in keys if key in known]:
            vectors[wording] = torch.from_numpy(np.mean(parts, axis=0))
            if unknown := [key for key in keys if key not in known]:
                logger.warning("The label %r is read without its unknown %s.", wording, unknown)
    return vectors


def stack(wordings: Mapping[str, str], vectors: Mapping[str, torch.Tensor]) -> torch.Tensor:
    if unknown := [name for name, wording in wordings.items() if wording not in vectors]:
        raise ValueError(
            f"The word vectors know no word of {', '.join(map(repr, unknown))}. Give other words: "
            f"{{{unknown[0]!r}: 'some words'}} in place of the list of labels, or "
            f"--label_words '{unknown[0]}=some words' in run_crossner.py."
        )
    return torch.stack([vectors[wording] for wording in wordings.values()])


def embed(
    labels: Iterable[str] | Mapping[str, str],
    source: str = "glove",
    *,
    vectors_file: str | os.PathLike | None = None,
) -> torch.Tensor:
    """One row for each distinct label, from `glove` or `numberbatch`.

    `labels` may map a label to other words. Without `vectors_file`, the official file is fetched.
    """
    wordings = label_wordings(labels)
    return stack(wordings, look_up(wordings.values(), source, vectors_file))
