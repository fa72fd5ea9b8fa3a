"""Word vectors in the text format that GloVe and Numberbatch share: a word and its numbers."""

import gzip
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

_ENGLISH_PREFIX = b"/c/en/"
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def _lines(path: Path) -> Iterator[bytes]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            # GloVe's archive holds several sizes, and the paper uses the largest.
            largest = max(archive.infolist(), key=lambda member: member.file_size)
            with archive.open(largest) as member:
                yield from member
    else:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield from file


def _parse(numbers: bytes, size: int, place: str) -> np.ndarray:
    try:
        vector = np.array(numbers.split(), dtype=np.float32)
    except ValueError:
        raise ValueError(f"{place}: expected a word and then numbers.") from None
    if len(vector) != size or not np.isfinite(vector).all():
        raise ValueError(f"{place}: expected {size} finite numbers, as on the first row.")
    return vector


def read_vectors(path: Path, words: Collection[str]) -> dict[str, np.ndarray]:
    """The vectors of those `words` that the file has. Other rows are not parsed."""
    wanted, found, size = {word.encode() for word in words}, {}, 0
    try:
        for number, line in enumerate(_lines(path), start=1):
            word, *rest = line.removeprefix(_BYTE_ORDER_MARK).split(maxsplit=1) or [b""]
            is_header = not size and word.isdigit() and rest and rest[0].strip().isdigit()
            if is_header or not rest:
                continue
            place, word = f"{path}, line {number}", word.removeprefix(_ENGLISH_PREFIX)
            size = size or len(_parse(rest[0], len(rest[0].split()), place))
            if word in wanted:
                found[word.decode()] = _parse(rest[0], size, place)
                wanted.remove(word)
            if not wanted:
                break
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{path} is damaged or incomplete: {error}.") from error
    if not size:
        raise ValueError(f"{path} holds no word vectors.")
    return found
