"""Labels as users type them on the command line or keep them in a file."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from queries_zero import parse_labels
from zero_ner.text_files import read_text

Labels = list[str] | Mapping[str, object]


def _checked(labels: Any) -> Any:
    """Bad labels are refused here, before the model is loaded."""
    parse_labels(labels, threshold=0.5)
    return labels


def split_labels(text: str) -> list[str]:
    labels = [part.strip().strip("\"'\u201c\u201d").strip() for part in re.split(r"[,;\t\n]", text)]
    return _checked([label for label in labels if label])


def read_labels(path: str) -> Labels:
    """A .json file holds a list or a mapping, as in Python. Any other has one label a line."""
    content = read_text(path)
    try:
        if Path(path).suffix.lower() == ".json" or content.lstrip().startswith(("[", "{")):
            return _checked(json.loads(content))
        return split_labels(content)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None
