"""Tokenized sentences, spaced again as people write them."""

from collections.abc import Sequence

_TREEBANK_FORMS = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")"}
_JOINS_LEFT = {",", ".", ";", ":", "!", "?", ")", "]", "%", "'", "'s", "n't", "'re", "'m", "'ve"}
_JOINS_RIGHT = {"(", "[", "$", "£", "#"}
_JOINS_BOTH = {"-", "/"}


def natural_spacing(tokens: Sequence[str]) -> tuple[list[str], list[str]]:
    """The tokens in their everyday forms, and the gap before each."""
    tokens = [_TREEBANK_FORMS.get(token, token) for token in tokens]
    gaps, joins_right, in_quote, previous = [], False, False, ""
    for token in tokens:
        is_quote = token == '"'
        joins_left = token in _JOINS_LEFT | _JOINS_BOTH or (is_quote and in_quote)
        is_possessive = (previous, token) == ("'", "s")
        gaps.append("" if joins_left or joins_right or is_possessive else " ")
        joins_right = token in _JOINS_RIGHT | _JOINS_BOTH or (is_quote and not in_quote)
        in_quote, previous = in_quote != is_quote, token
    return tokens, gaps
