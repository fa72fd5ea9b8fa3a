"""Bytes from a file or standard input as text, however the user's editor saved them."""

import io
import sys
from pathlib import Path

import charset_normalizer

STDIN = "-"
# With every encoding to choose from, the library reads `Tromsø` as `Tromsř`.
_LIKELY_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def display_name(path: str) -> str:
    return "stdin" if path == STDIN else path


def read_text(path: str, encoding: str | None = None) -> str:
    """The text with no byte order mark, and with each line ending as a plain newline."""
    data = sys.stdin.buffer.read() if path == STDIN else Path(path).read_bytes()
    if encoding is None:
        match = charset_normalizer.from_bytes(
            data, cp_isolation=_LIKELY_ENCODINGS, preemptive_behaviour=False, threshold=100
        ).best()
        if match is None:
            raise ValueError(
                f"{display_name(path)} is not UTF-8, UTF-16 or Windows-1252 text. "
                "Name its encoding with --encoding."
            )
        encoding = match.encoding
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except LookupError:
        raise ValueError(f"Unknown encoding {encoding!r}.") from None
    except UnicodeError:
        raise ValueError(
            f"{display_name(path)} is not {encoding} text. Name its encoding with --encoding."
        ) from None
    if "\0" in text:
        raise ValueError(
            f"{display_name(path)} holds zero bytes, so it is a binary file or UTF-16 text. "
            "For the latter, pass --encoding utf-16-le."
        )
    return text.removeprefix("\ufeff")
