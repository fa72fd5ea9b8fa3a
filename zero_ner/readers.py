"""Input files to records, and the choice of a reader for each."""

from pathlib import Path

from zero_ner.conll import read_conll
from zero_ner.jsonl import read_jsonl
from zero_ner.records import Record
from zero_ner.text_files import display_name, read_text

FORMAT_OF_EXTENSION = {
    **dict.fromkeys(("", ".txt", ".text", ".md"), "text"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), "conll"),
}


def _format_of(path: str, labelled: bool) -> str:
    extension = Path(path).suffix.lower()
    if extension not in FORMAT_OF_EXTENSION:
        raise ValueError(
            f"{path}: {extension} is not a known kind of file. Use .txt, .jsonl or .conll, or "
            "name the format with --input-format."
        )
    input_format = FORMAT_OF_EXTENSION[extension]
    # Plain text has no labels, and CoNLL data is often published as .txt.
    return "conll" if labelled and input_format == "text" else input_format


def read_plain(content: str, name: str, *, lines: bool) -> list[Record]:
    if not lines:
        return [Record(content, source=name)]
    texts = content.removesuffix("\n").split("\n") if content else []
    return [Record(text, source=f"{name}:{number}") for number, text in enumerate(texts, start=1)]


def read_records(
    path: str,
    *,
    labelled: bool,
    input_format: str | None = None,
    encoding: str | None = None,
    column: str | None = None,
    lines: bool = False,
) -> list[Record]:
    """A file's records. Their entities are read and checked only if `labelled`."""
    input_format, name = input_format or _format_of(path, labelled), display_name(path)
    if column is not None and input_format != "jsonl":
        raise ValueError(f"--column is for JSON Lines, and {name} is read as {input_format}.")
    content = read_text(path, encoding)
    if input_format == "text":
        return read_plain(content, name, lines=lines)
    if input_format == "jsonl":
        records = list(read_jsonl(content, name, labelled=labelled, column=column or "text"))
    else:
        records = list(read_conll(content, name, labelled=labelled))
    if labelled and not records:
        raise ValueError(f"{name} holds no records.")
    return records
