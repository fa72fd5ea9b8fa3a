"""The two ways to read a span's vector out of the encoder: `cloze` and `boundary`."""

from typing import Any

import torch
from transformers import DynamicCache, PreTrainedModel, PreTrainedTokenizerBase

from configuration_zero import ZeroConfig
from processing_zero import tokenize
from spans_zero import Spans, take

# Without a comma after it, the mask is read as the end of the text.
_BEFORE_MASK, _AFTER_MASK = " and other", ","
# Attention is quadratic in the spans of one pass, so they go in groups.
_MARKERS_PER_PASS = 48
_TOKENS_WORTH_A_PASS = 160
_LUKE_ENTITIES_PER_PASS = 128
_LUKE_MASK_ENTITY = 2


def marker_ids(tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """The tokens that follow a span in its marker. The mask is the last but one."""
    before = tokenize(tokenizer, _BEFORE_MASK)[0]
    comma = tokenize(tokenizer, _BEFORE_MASK + _AFTER_MASK)[0][-1]
    return [*before, tokenizer.mask_token_id, comma]


def _marker_lengths(spans: Spans, suffix_length: int) -> torch.Tensor:
    return (spans.last_token - spans.first_token + 1 + suffix_length) * spans.mask


def _rows_of_like_width(widths: torch.Tensor) -> list[torch.Tensor]:
    """Rows differ widely in their markers, so they share a pass only where padding costs less."""
    ordered, rows = widths.sort(descending=True, stable=True)
    remaining = ordered[ordered > 0].tolist()
    passes, start = [], 0
    for index, width in enumerate(remaining):
        if (remaining[start] - width) * (len(remaining) - index) > _TOKENS_WORTH_A_PASS:
            passes.append(rows[start:index])
            start = index
    return [*passes, rows[start : len(remaining)]] if remaining else []


def _lay_out_markers(
    input_ids: torch.Tensor, spans: Spans, suffix: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
    """Each row's markers end to end: token ids, positions, marker numbers and mask columns."""
    copied = spans.last_token - spans.first_token + 1
    lengths = _marker_lengths(spans, len(suffix))
    ends = lengths.cumsum(dim=1)
    columns = torch.arange(int(ends.max()), device=ends.device).expand(len(ends), -1)
    # [batch, columns]; padding gets a number past the last marker's
    marker = torch.searchsorted(ends, columns.contiguous(), right=True)
    owner = marker.clamp(max=ends.shape[1] - 1)
    step = columns - take(ends - lengths, owner)
    # A marker takes the positions of its span, which tells it where in the sentence it stands.
    positions = take(spans.first_token, owner) + step
    suffix_step = step - take(copied, owner)
    token_ids = torch.where(
        suffix_step < 0,
        take(input_ids, positions.clamp(max=input_ids.shape[1] - 1)),
        suffix[suffix_step.clamp(0, len(suffix) - 1)],
    )
    return token_ids, positions, marker, (ends - 2).clamp(min=0)


def _visible_tokens(
    attention_mask: torch.Tensor, spans: Spans, marker: torch.Tensor, suffix_length: int
) -> torch.Tensor:
    """What each marker token attends to: `[batch, columns, sentence + columns]`."""
    span_end = take(spans.last_token, marker.clamp(max=spans.mask.shape[1] - 1))
    past_span = torch.arange(attention_mask.shape[1], device=marker.device) - span_end[..., None]
    # The mask would copy a sentence token that has the same position, so those are hidden.
    displaced = (past_span > 0) & (past_span <= suffix_length)
    sentence = attention_mask[:, None].bool() & ~displaced
    return torch.cat([sentence, marker[:, :, None] == marker[:, None]], dim=-1)


def read_markers(
    encoder: PreTrainedModel,
    config: ZeroConfig,
    input_ids: torch.Tensor,
    attention_mask: torch.Tensor,
    sentence: DynamicCache,
    spans: Spans,
) -> torch.Tensor:
    """The mask's state in "<span> and other <mask>," for each span: `[batch, spans, hidden]`.

    A marker attends to the sentence's cached keys and values and to itself, and to nothing else.
    """
    layers: list[Any] = sentence.layers
    dtype = layers[0].keys.dtype
    suffix = torch.tensor(config.marker_ids, device=input_ids.device)
    groups = []
    for start in range(0, spans.mask.shape[1], _MARKERS_PER_PASS):
        group = spans.part(slice(None), slice(start, start + _MARKERS_PER_PASS))
        states = layers[0].keys.new_zeros(*group.mask.shape, config.encoder_config.hidden_size)
        for rows in _rows_of_like_width(_marker_lengths(group, len(suffix)).sum(dim=1)):
            marked = group.part(rows, slice(None))
            token_ids, positions, marker, mask_columns = _lay_out_markers(
                input_ids[rows], marked, suffix
            )
            sees = _visible_tokens(attention_mask[rows], marked, marker, len(suffix))
            cache = DynamicCache()
            for index, layer in enumerate(layers):
                cache.update(layer.keys[rows], layer.values[rows], index)
            hidden = encoder(
                input_ids=token_ids,
                attention_mask=torch.zeros_like(sees, dtype=dtype).masked_fill(
                    ~sees, torch.finfo(dtype).min
                )[:, None],
                position_ids=positions.clamp(max=config.max_tokens - 1) + config.first_position,
                cache=cache,
            ).last_hidden_state
            states = states.to(hidden.dtype).index_copy(0, rows, take(hidden, mask_columns))
        groups.append(states)
    return torch.cat(groups, dim=1)


def read_boundaries(
    encoder: PreTrainedModel,
    input_ids: torch.Tensor,
    attention_mask: torch.Tensor,
    states: torch.Tensor,
    spans: Spans,
) -> torch.Tensor:
    """The first and last token's states, and LUKE's entity state: `[batch, spans, features]`."""
    if encoder.config.model_type != "luke":
        return _ends_of(states, spans)

    groups = []
    for start in range(0, spans.mask.shape[1], _LUKE_ENTITIES_PER_PASS):
        group = spans.part(slice(None), slice(start, start + _LUKE_ENTITIES_PER_PASS))
        longest = int((group.last_token - group.first_token).max()) + 1
        positions = group.first_token[..., None] + torch.arange(longest, device=input_ids.device)
        output = encoder(
            input_ids=input_ids,
            attention_mask=attention_mask,
            entity_ids=group.mask * _LUKE_MASK_ENTITY,
            entity_attention_mask=group.mask.long(),
            entity_position_ids=positions.masked_fill(positions > group.last_token[..., None], -1),
        )
        ends = _ends_of(output.last_hidden_state, group)
        groups.append(torch.cat([ends, output.entity_last_hidden_state], dim=-1))
    return torch.cat(groups, dim=1)


def _ends_of(states: torch.Tensor, spans: Spans) -> torch.Tensor:
    return torch.cat([take(states, spans.first_token), take(states, spans.last_token)], dim=-1)
