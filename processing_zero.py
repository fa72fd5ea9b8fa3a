"""Text to words, words to windows of tokens, and windows to tensors."""

import re
import threading
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from transformers import PreTrainedTokenizerBase

from configuration_zero import ZeroConfig

Offsets = tuple[int, int]
# First token, last token, and whether the word starts and ends inside a token, as both do in `).`
WordTokens = tuple[int, int, bool, bool]

_CJK_NAMES = ("CJK ", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "HANGUL", "IDEOGRAPHIC")
_INVISIBLE_SPACES = "\u200b\ufeff"
_WORD = re.compile(r"w[wm]*|[sm]m*")
# A fast tokenizer changes its own settings on each call, which fails if another thread is in it.
_TOKENIZER_LOCK = threading.Lock()


@lru_cache(maxsize=8192)
def _character_kind(character: str) -> str:
    """`w` is part of a word, `s` stands alone, `m` joins what it follows, and space separates."""
    category = unicodedata.category(character)
    if category[0] == "Z" or category in ("Cc", "Cs") or character in _INVISIBLE_SPACES:
        return " "
    if category[0] == "M" or category == "Cf":
        return "m"
    if category[0] in "LN" and not unicodedata.name(character, "").startswith(_CJK_NAMES):
        return "w"
    return "s"


def split_words(text: str) -> list[Offsets]:
    """Runs of letters and digits are words, and so is each symbol and each CJK character."""
    kinds = "".join(map(_character_kind, text))
    return [match.span() for match in _WORD.finditer(kinds)]


def tokenize(tokenizer: PreTrainedTokenizerBase, text: str) -> tuple[list[int], list[Offsets]]:
    """Token ids and their offsets. Text that spells a special token stays text."""
    with _TOKENIZER_LOCK:
        encoding = tokenizer(
            text,
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        special = set(tokenizer.all_special_tokens)
        token_ids: list[int] = []
        offsets: list[Offsets] = []
        for token, (start, end) in zip(encoding.input_ids, encoding.offset_mapping, strict=True):
            # SentencePiece vocabularies list `</s>` as an ordinary piece too, and still produce it.
            if text[start:end] in special:
                token_ids += map(tokenizer.convert_tokens_to_ids, text[start:end])  # type: ignore[arg-type]
                offsets += [(position, position + 1) for position in range(start, end)]
            else:
                token_ids.append(token)
                offsets.append((start, end))
    return token_ids, offsets


def align_words(words: Sequence[Offsets], tokens: Sequence[Offsets]) -> dict[int, WordTokens]:
    """The tokens of each word, by the word's index. A word that has no token is left out."""
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    aligned = {}
    for index, (start, end) in enumerate(words):
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if first <= last:
            starts_inside = index > 0 and starts[first] < words[index - 1][1]
            ends_inside = index + 1 < len(words) and ends[last] > words[index + 1][0]
            aligned[index] = (first, last, starts_inside, ends_inside)
    return aligned


def _respace(text: str, words: Sequence[Offsets]) -> tuple[str, list[Offsets]]:
    """The text as the encoder reads it, so that tabs, CRLF and Unicode forms change no result."""
    pieces: list[str] = []
    offsets, length, previous_end = [], 0, 0
    for start, end in words:
        gap = text[previous_end:start]
        if not pieces:
            separator = " "
        elif "\n" in gap or "\r" in gap:
            separator = "\n "
        else:
            separator = " " if gap else ""
        piece = separator + unicodedata.normalize("NFC", text[start:end])
        pieces.append(piece)
        offsets.append((length + len(separator), length + len(piece)))
        length, previous_end = length + len(piece), end
    return "".join(pieces), offsets


@dataclass
class Window:
    """A stretch of a text that fits the encoder. Token indices count within `input_ids`."""

    input_ids: list[int]
    words: list[WordTokens]
    word_offsets: list[Offsets]
    # Where windows overlap, a span belongs to the one whose range holds its middle token.
    owned_tokens: tuple[int, int]


def make_windows(text: str, tokenizer: PreTrainedTokenizerBase, config: ZeroConfig) -> list[Window]:
    """Cover a text so that each span of up to `window_overlap` tokens is whole in its owner."""
    config.check_windows()
    word_offsets = split_words(text)
    respaced, respaced_offsets = _respace(text, word_offsets)
    token_ids, token_offsets = tokenize(tokenizer, respaced)
    aligned = align_words(respaced_offsets, token_offsets)
    word_offsets, words = [word_offsets[index] for index in aligned], list(aligned.values())
    firsts, lasts = [word[0] for word in words], [word[1] for word in words]

    size, overlap = config.window_tokens, config.window_overlap
    windows = []
    for start in range(0, max(len(token_ids) - overlap, 1), size - overlap):
        end, shift = start + size, 1 - start
        inside = slice(bisect_left(firsts, start), bisect_left(lasts, end))
        if not words[inside]:
            continue
        owned_start = start + overlap // 2 if start else 0
        owned_end = end - overlap + overlap // 2 if end < len(token_ids) else end
        windows.append(
            Window(
                input_ids=[tokenizer.cls_token_id, *token_ids[start:end], tokenizer.sep_token_id],
                words=[(a + shift, b + shift, left, right) for a, b, left, right in words[inside]],
                word_offsets=word_offsets[inside],
                owned_tokens=(owned_start + shift, owned_end + shift),
            )
        )
    return windows


def pad_rows(rows: Sequence[Sequence], fill: int, *trailing: int) -> torch.Tensor:
    """Stack rows of unequal length as `[rows, longest, *trailing]`, never with zero columns."""
    padded = torch.full((len(rows), max(1, *map(len, rows)), *trailing), fill)
    for index, row in enumerate(rows):
        if row:
            padded[index, : len(row)] = torch.tensor(row)
    return padded


def batch_windows(windows: Sequence[Window], pad_token_id: int) -> dict[str, torch.Tensor]:
    return {
        "input_ids": pad_rows([window.input_ids for window in windows], pad_token_id),
        "attention_mask": pad_rows([[1] * len(window.input_ids) for window in windows], 0),
        "words": pad_rows([window.words for window in windows], -1, 4),
        "owned_tokens": torch.tensor([window.owned_tokens for window in windows]),
    }
