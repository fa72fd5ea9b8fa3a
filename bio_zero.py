"""Per-token BIO tags, for callers that pass only a tokenizer's output."""

from collections.abc import Sequence

import torch
from transformers import PreTrainedTokenizerBase

from decoding_zero import Candidate, best_first, keep_compatible
from loss_zero import Targets
from processing_zero import WordTokens, align_words, pad_rows, split_words
from spans_zero import Spans

_THRESHOLD = 0.5
_IGNORED_TAG = -100
_SMALLEST_PROBABILITY = 1e-9


def _row_words(token_ids: Sequence[int], tokenizer: PreTrainedTokenizerBase) -> list[WordTokens]:
    framing = (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id)
    columns = [column for column, token in enumerate(token_ids) if token not in framing]
    pieces = [token_ids[column] for column in columns]
    text, offsets = "", []
    for count in range(1, len(pieces) + 1):
        start = len(text)
        text = str(tokenizer.decode(pieces[:count], clean_up_tokenization_spaces=False))
        # A character may take several byte pieces, and then each of them covers it.
        offsets.append((min(start, len(text) - 1), len(text)))
    words = align_words(split_words(text), offsets).values()
    return [(columns[first], columns[last], left, right) for first, last, left, right in words]


def words_of_tokens(input_ids: torch.Tensor, tokenizer: PreTrainedTokenizerBase) -> torch.Tensor:
    """Recover the words of text that is already tokenized: `[batch, words, 4]`."""
    rows = [_row_words(row, tokenizer) for row in input_ids.tolist()]
    return pad_rows(rows, -1, 4).to(input_ids.device)


def targets_of_tags(tags: torch.Tensor, words: torch.Tensor, vectors: torch.Tensor) -> Targets:
    """Read the tag id on each word's first token. A word tagged -100 goes with the one before."""
    batch, count = len(tags), len(vectors)
    invalid = (tags != _IGNORED_TAG) & ((tags < 0) | (tags > 2 * count))
    if invalid.any():
        row, column = invalid.nonzero()[0].tolist()
        raise ValueError(f"Row {row} has the tag id {int(tags[row, column])}, not in id2label.")
    rows = []
    for row_tags, firsts in zip(tags.tolist(), words[..., 0].tolist(), strict=True):
        golds: list[list[int]] = []
        for word, tag in enumerate(row_tags[first] for first in firsts if first >= 0):
            label, inside = divmod(tag - 1, 2)
            follows = bool(golds) and golds[-1][1] == word - 1
            if follows and (tag == _IGNORED_TAG or (inside and label == golds[-1][2])):
                golds[-1][1] = word
            elif tag > 0:
                golds.append([word, word, label])
        rows.append(golds)
    padded = pad_rows(rows, -1, 3).to(tags.device)
    every_label = torch.ones(batch, count, dtype=torch.bool, device=tags.device)
    return Targets(
        gold_spans=padded[..., :2],
        gold_ranks=(padded[..., 2:] == torch.arange(count, device=tags.device)).long(),
        label_vectors=vectors.expand(batch, -1, -1),
        label_mask=every_label,
        complete_labels=every_label,
        exhaustive=every_label[:, 0],
    )


def tag_logits(scores: torch.Tensor, spans: Spans, length: int) -> torch.Tensor:
    """Logits `[batch, tokens, tags]` whose softmax puts each entity's score on its tags."""
    batch, _, count = scores.shape
    probabilities = torch.zeros(batch, length, 1 + 2 * count)
    best_scores, best_labels = scores.max(dim=-1)
    fields = (spans.first_token, spans.last_token + 1, best_labels, best_scores)
    for row in range(batch):
        found = spans.mask[row] & (best_scores[row] > _THRESHOLD)
        values = zip(*(field[row, found].tolist() for field in fields), strict=True)
        candidates = [Candidate(start, end, str(n), score) for start, end, n, score in values]
        for start, end, number, score, _ in keep_compatible(best_first(candidates)):
            probabilities[row, start, 1 + 2 * int(number)] = score
            probabilities[row, start + 1 : end, 2 + 2 * int(number)] = score
    probabilities[..., 0] = 1 - probabilities.sum(dim=-1)
    return probabilities.clamp(min=_SMALLEST_PROBABILITY).log().to(scores.device)
