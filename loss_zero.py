"""What the model is taught about each span."""

from dataclasses import dataclass

import torch
from torch.nn import functional

from spans_zero import Spans, best_of_each_row, take

# The ranks of a label that is false of an entity, and of one that may or may not be true of it.
FALSE, UNKNOWN = 0, -1

# How much "the next best answer, had this label not been asked for" counts beside the best one.
_FALLBACK_WEIGHT = 0.4
# In partly labelled text, an unlabelled span this likely is taken for an entity nobody asked about.
_UNLABELLED_ENTITY_PROBABILITY = 0.3
_MIN_WRONG_SPANS = 2


@dataclass
class Targets:
    """The gold entities of a batch. Each row has a label set of its own."""

    gold_spans: torch.Tensor  # [batch, golds, 2]: first and last word, -1 for padding
    gold_ranks: torch.Tensor  # [batch, golds, labels]: 1 for the best label, then 2..; or as above
    label_vectors: torch.Tensor  # [batch, labels, size]
    label_mask: torch.Tensor  # [batch, labels]: false for padding
    complete_labels: torch.Tensor  # [batch, labels]: every mention of this label is marked
    exhaustive: torch.Tensor  # [batch]: every entity of any type is marked

    def _ends(self, spans: Spans) -> tuple[torch.Tensor, ...]:
        """Word indices that broadcast to `[batch, spans, golds]`."""
        gold_first, gold_last = self.gold_spans[:, None].unbind(dim=-1)
        return spans.first_word[..., None], spans.last_word[..., None], gold_first, gold_last

    def matches(self, spans: Spans) -> torch.Tensor:
        first, last, gold_first, gold_last = self._ends(spans)
        return (first == gold_first) & (last == gold_last) & spans.mask[..., None]

    def touches(self, spans: Spans) -> torch.Tensor:
        first, last, gold_first, gold_last = self._ends(spans)
        return ((first <= gold_last) & (last >= gold_first)).any(dim=-1)


def spans_to_type(proposals: torch.Tensor, spans: Spans, targets: Targets) -> torch.Tensor:
    """The gold spans and the likeliest wrong ones, which are what the typer meets in use."""
    is_gold = targets.matches(spans).any(dim=-1)
    wrong_count = _MIN_WRONG_SPANS + is_gold.sum(dim=1) // 4
    return is_gold | best_of_each_row(proposals.detach(), spans.mask & ~is_gold, wrong_count)


def proposal_loss(proposals: torch.Tensor, spans: Spans, targets: Targets) -> torch.Tensor:
    """Each row's binary cross-entropy, summed over its spans."""
    is_gold = targets.matches(spans).any(dim=-1)
    known = (
        targets.exhaustive[:, None]
        | targets.touches(spans)
        | (proposals.sigmoid() < _UNLABELLED_ENTITY_PROBABILITY)
    )
    losses = functional.binary_cross_entropy_with_logits(
        proposals, is_gold.float(), reduction="none"
    )
    return (losses * (known & spans.mask)).sum(dim=1)


def typing_loss(logits: torch.Tensor, spans: Spans, targets: Targets) -> torch.Tensor:
    """Each row's cross-entropy over Eq. (1), summed over its spans. Column 0 is "none".

    Any label of the best rank is right. Those are then hidden, and the span must fall back on its
    next rank and at last on "none". That keeps wrong labels below "none", whichever are asked for.
    """
    matches = targets.matches(spans)
    ranks = take(targets.gold_ranks, matches.int().argmax(dim=-1))  # [batch, spans, labels]
    ranks = ranks * matches.any(dim=-1, keepdim=True)
    offered = torch.where(
        targets.touches(spans)[..., None],
        targets.label_mask[:, None],
        targets.complete_labels[:, None],
    )
    hidden = ~offered | (ranks == UNKNOWN)

    loss, weight = logits.new_zeros(spans.mask.shape), spans.mask.float()
    for rank in range(1, max(int(ranks.max()), 0) + 2):
        right = ranks == rank
        has_label = right.any(dim=-1, keepdim=True)
        answers = torch.cat([~has_label, right], dim=-1)
        visible = logits.masked_fill(functional.pad(hidden, (1, 0)), -torch.inf)
        right_share = visible.masked_fill(~answers, -torch.inf).logsumexp(dim=-1)
        loss = loss + weight * (visible.logsumexp(dim=-1) - right_share)
        weight = _FALLBACK_WEIGHT * has_label.squeeze(-1)
        hidden = hidden | right
    return loss.sum(dim=1)
