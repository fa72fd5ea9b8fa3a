"""Label names to words, and words to vectors in the encoder's output embeddings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import torch
from transformers import PreTrainedTokenizerBase

from processing_zero import split_words, tokenize

MAX_WORDING_LENGTH = 1000

_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# A noun phrase's head comes before the first of these: "unit of length", "person who sings".
_HEAD_ENDERS = frozenset(
    {"of", "in", "on", "at", "to", "for", "from", "with", "by", "such", "like", "that", "which"}
    | {"who", "where", "used"}
)
_FUNCTION_WORDS = _HEAD_ENDERS | {"a", "an", "the", "any", "or", "and", "as", "is", "are"}
_IRREGULAR_PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women"}

_HEAD_SHARE = 0.55
_PLURAL_SHARE = 0.75
_FUNCTION_WORD_WEIGHT = 0.1
_LATER_PIECE_WEIGHT = 0.25

PieceWeights = dict[int, float]


def label_wordings(labels: Iterable[str] | Mapping[str, str | None]) -> dict[str, str]:
    """Each distinct label with the words that stand for it: its name, unless it maps to others."""
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise TypeError(f'Give the labels as a list, such as ["person", "city"], not {labels!r}.')
    wordings = {}
    for name in labels:
        given = labels[name] if isinstance(labels, Mapping) else None
        wording = name if given is None else given
        if not isinstance(name, str) or not isinstance(wording, str):
            raise TypeError(f"A label and its wording must be strings, and {name!r} is not so.")
        if len(wording) > MAX_WORDING_LENGTH:
            raise ValueError(
                f"The label {name[:30]!r} has more than {MAX_WORDING_LENGTH} characters."
            )
        if not name.strip() or not split_words(wording):
            raise ValueError(f"The label {name!r} is blank. Name an entity type, such as 'city'.")
        wordings[str(name)] = str(wording)
    if not wordings:
        raise ValueError("The list of labels is empty. Name at least one entity type.")
    return wordings


def label_words(wording: str) -> list[str]:
    """The lower-case words of a label, which may be spaced, snake_case or CamelCase."""
    text = _CAMEL_CASE_JOINT.sub(" ", unicodedata.normalize("NFC", wording))
    text = re.sub(r"['\u2019]s\b", "", text)
    words = [text[start:end].lower() for start, end in split_words(text)]
    return [word for word in words if word[0].isalnum()] or words


def _plural(word: str) -> str:
    if word in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[word]
    if word.endswith(("ss", "x", "ch", "sh")):
        return word + "es"
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word if word.endswith("s") else word + "s"


def _head_index(words: Sequence[str]) -> int:
    end = next((i for i, word in enumerate(words) if i and word in _HEAD_ENDERS), len(words))
    return max((i for i in range(end) if words[i].isalpha()), default=end - 1)


def _pieces(word: str, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """The word in the case that the encoder knows best, so that `dna` reads as `DNA`."""
    spellings = (word, word.capitalize(), word.upper())
    pieces = min((tokenize(tokenizer, " " + spelling)[0] for spelling in spellings), key=len)
    return [piece for piece in pieces if piece != tokenizer.unk_token_id]


@lru_cache(maxsize=4096)
def _piece_weights(wording: str, tokenizer: PreTrainedTokenizerBase) -> PieceWeights:
    words = label_words(wording)
    head = _head_index(words)
    modifiers = {
        index: _FUNCTION_WORD_WEIGHT if word in _FUNCTION_WORDS else 1.0
        for index, word in enumerate(words)
        if index != head
    }
    modifier_share = (1 - _HEAD_SHARE) / max(sum(modifiers.values()), 1.0)
    parts = [(_pieces(words[i], tokenizer), w * modifier_share) for i, w in modifiers.items()]
    singular, plural = _pieces(words[head], tokenizer), _pieces(_plural(words[head]), tokenizer)
    # "and other" is followed by a plural, unless the noun has none that the encoder knows.
    if not plural or len(plural) > len(singular):
        plural = singular
    parts += [(plural, _HEAD_SHARE * _PLURAL_SHARE), (singular, _HEAD_SHARE * (1 - _PLURAL_SHARE))]

    weights: PieceWeights = defaultdict(float)
    for pieces, share in parts:
        for position, piece in enumerate(pieces):
            weight = _LATER_PIECE_WEIGHT if position else 1.0
            weights[piece] += share * weight / (1 + _LATER_PIECE_WEIGHT * (len(pieces) - 1))
    if not weights:
        raise ValueError(f"The encoder knows no word of the label {wording!r}. Reword it.")
    return weights


@torch.no_grad()
def embed_wordings(
    wordings: Iterable[str], tokenizer: PreTrainedTokenizerBase, embeddings: torch.Tensor
) -> torch.Tensor:
    """For each wording, a weighted mean of its pieces' embeddings: `[wordings, hidden]`."""
    vectors = []
    for wording in wordings:
        pieces = _piece_weights(wording, tokenizer)
        weights = torch.tensor(list(pieces.values()), device=embeddings.device)
        vectors.append((embeddings[list(pieces)] * weights[:, None]).sum(dim=0) / weights.sum())
    return torch.stack(vectors)
