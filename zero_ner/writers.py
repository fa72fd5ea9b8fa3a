"""Where results go, and in which format. Nothing that the user has is overwritten by halves."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from zero_ner.conll import format_conll
from zero_ner.jsonl import format_jsonl
from zero_ner.readers import FORMAT_OF_EXTENSION
from zero_ner.records import Record
from zero_ner.terminal import format_highlighted, printable

Formatter = Callable[[Record, Sequence[dict]], str]


def choose_formatter(output_format: str | None, output: str | None) -> Formatter:
    to_terminal = output is None and sys.stdout.isatty()
    if output_format is None and output is None:
        output_format = "text" if to_terminal else "jsonl"
    if output_format is None and output is not None:
        extension = Path(output).suffix.lower()
        output_format = FORMAT_OF_EXTENSION.get(extension) if extension else "jsonl"
    if output_format == "jsonl":
        return format_jsonl
    if output_format == "conll":
        return lambda record, entities: printable(format_conll(record, entities))
    if output_format == "text":
        return partial(format_highlighted, colour=to_terminal and not os.environ.get("NO_COLOR"))
    raise ValueError(
        f"{output} has no known extension. Use .jsonl, .conll or .txt, or pass --format."
    )


def check_output_file(output: str, inputs: Iterable[str]) -> None:
    path = Path(output)
    if path.is_dir():
        raise ValueError(f"The output {output} is a folder. Name a file.")
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs):
        raise ValueError(f"The output {output} is also an input. Name another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ValueError(f"There is no permission to write {output}.")


def check_output_folder(output: str) -> None:
    path = Path(output)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ValueError(f"{output} already exists. Name a new or empty folder.")


def write_output(pieces: Iterable[str], output: str | None) -> None:
    """Write UTF-8, whatever the locale. A file appears only once it is whole."""
    encoded = (piece.encode() for piece in pieces)
    if output is None:
        sys.stdout.buffer.writelines(encoded)
        sys.stdout.buffer.flush()
        return
    path = Path(output)
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        path.write_bytes(b"".join(encoded))
        return
    path = path.resolve()
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(encoded)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
