"""The spans that a batch of windows offers, and the scorer that proposes some of them."""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional

from configuration_zero import ZeroConfig

# However low the threshold, a window proposes at most 64 spans and 2 more for each word.
_BASE_PROPOSALS, _PROPOSALS_PER_WORD = 64, 2


def take(values: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
    """`values[row, indices[row]]` for each row."""
    rows = torch.arange(len(values), device=values.device)
    return values[rows.view(-1, *[1] * (indices.dim() - 1)), indices]


@dataclass
class Spans:
    """Spans of words, each field `[batch, spans]`. `mask` is false for padding."""

    first_word: torch.Tensor
    last_word: torch.Tensor
    first_token: torch.Tensor
    last_token: torch.Tensor
    mask: torch.Tensor

    @classmethod
    def enumerate(
        cls, words: torch.Tensor, owned_tokens: torch.Tensor, config: ZeroConfig
    ) -> "Spans":
        """Every run of words within the length limits that its window owns."""
        batch, count, _ = words.shape
        widths = torch.arange(config.max_span_words, device=words.device)
        first_word = torch.arange(count, device=words.device).repeat_interleave(len(widths))
        last_word = first_word + widths.repeat(count)
        in_range = last_word < count
        first_word, last_word = first_word[in_range], last_word[in_range]
        first_token, last_token = words[:, first_word, 0], words[:, last_word, 1]
        middle = (first_token + last_token + 1) // 2
        mask = (
            (last_token >= 0)
            & (last_token - first_token < config.window_overlap)
            & (middle >= owned_tokens[:, :1])
            & (middle < owned_tokens[:, 1:])
        )
        return cls(
            first_word.expand(batch, -1),
            last_word.expand(batch, -1),
            first_token * mask,
            last_token * mask,
            mask,
        )

    def select(self, chosen: torch.Tensor) -> tuple["Spans", torch.Tensor]:
        """The chosen spans packed to the left, and the columns that they came from."""
        chosen = chosen & self.mask
        count = max(1, int(chosen.sum(dim=1).max()))
        columns = torch.argsort(~chosen, dim=1, stable=True)[:, :count]
        fields = (self.first_word, self.last_word, self.first_token, self.last_token, chosen)
        return Spans(*(take(field, columns) for field in fields)), columns

    def part(self, rows: torch.Tensor | slice, columns: slice) -> "Spans":
        return Spans(*(field[rows, columns] for field in vars(self).values()))


def best_of_each_row(
    logits: torch.Tensor, eligible: torch.Tensor, counts: torch.Tensor
) -> torch.Tensor:
    """A mask of each row's `counts[row]` highest eligible logits."""
    order = logits.masked_fill(~eligible, -torch.inf).argsort(dim=1, descending=True, stable=True)
    return eligible & (order.argsort(dim=1) < counts[:, None])


def likely_spans(
    logits: torch.Tensor, spans: Spans, words: torch.Tensor, threshold: float
) -> torch.Tensor:
    limit = _BASE_PROPOSALS + _PROPOSALS_PER_WORD * (words[..., 0] >= 0).sum(dim=1)
    return best_of_each_row(logits, spans.mask & (logits.sigmoid() >= threshold), limit)


class Proposer(nn.Module):
    """Scores whether a span is an entity of any type, from its two ends and its width."""

    def __init__(self, config: ZeroConfig) -> None:
        super().__init__()
        hidden_size, size = config.encoder_config.hidden_size, config.proposer_size
        self.start = nn.Linear(hidden_size, size)
        self.end = nn.Linear(hidden_size, size)
        self.width = nn.Embedding(config.max_span_words, size)
        self.cut_token = nn.Embedding(4, size)
        self.score = nn.Linear(size, 1)

    def forward(self, states: torch.Tensor, words: torch.Tensor, spans: Spans) -> torch.Tensor:
        first, last, starts_inside, ends_inside = words.clamp(min=0).unbind(dim=-1)
        starts = self.start(take(states, first)) + self.cut_token(starts_inside)
        ends = self.end(take(states, last)) + self.cut_token(2 + ends_inside)
        # All rows list the same runs of words: [batch, words, size] -> [batch, spans, size]
        first_word, last_word = spans.first_word[0], spans.last_word[0]
        features = starts.index_select(1, first_word) + ends.index_select(1, last_word)
        features = functional.gelu(features + self.width(last_word - first_word))
        return self.score(features).squeeze(-1).float()
