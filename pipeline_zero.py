"""Texts and labels in, entities out."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from transformers import Pipeline
from transformers.utils.logging import tqdm

from decoding_zero import Candidate, best_first, keep_compatible
from processing_zero import Window, batch_windows, make_windows
from queries_zero import Query, checked_threshold, make_queries

_DEFAULT_BATCH_SIZE = 8


@dataclass(frozen=True)
class Options:
    """The keyword arguments of a call. docs/python.md explains each one."""

    labels: Any = None
    domain: str | None = None
    threshold: float = 0.5
    flat_ner: bool = True
    multi_label: bool = False
    other: str | None = None
    batch_size: int = _DEFAULT_BATCH_SIZE
    progress_bar: bool = False

    def __post_init__(self) -> None:
        checked_threshold(self.threshold)
        if not isinstance(self.batch_size, int) or self.batch_size < 1:
            raise ValueError(f"The batch size must be 1 or more, not {self.batch_size!r}.")
        if self.other is not None and not (isinstance(self.other, str) and self.other.strip()):
            raise ValueError(f"`other` must be a name for entities, not {self.other!r}.")


@contextmanager
def _without_dropout(model: torch.nn.Module) -> Iterator[None]:
    training = [module for module in model.modules() if module.training]
    for module in training:
        module.training = False
    try:
        yield
    finally:
        for module in training:
            module.training = True


class ZeroPipeline(Pipeline):
    """Finds entities of any types in texts of any length."""

    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor: Any = False
    _load_feature_extractor: Any = False

    model: Any

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        # Callers of the stock pipeline pass this to get whole entities, which is all there is here.
        options.pop("aggregation_strategy", None)
        if unknown := sorted(options.keys() - Options.__dataclass_fields__.keys()):
            known = ", ".join(Options.__dataclass_fields__)
            raise TypeError(f"Unknown option {unknown[0]!r}. The options are: {known}.")
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def __call__(self, texts: str | Iterable[str], **options: Any) -> list:  # type: ignore[override]
        """The entities of a text, or a list of them for each of several texts."""
        given, defaults = self._sanitize_parameters(**options)[1], dict(self._forward_params)
        if given.keys() & {"labels", "domain"}:
            defaults.update(labels=None, domain=None)
        if self._batch_size is not None:
            defaults["batch_size"] = self._batch_size
        settings = Options(**{**defaults, **given})
        if isinstance(texts, str):
            return self._tag([texts], settings)[0]
        if not isinstance(texts, Iterable) or isinstance(texts, bytes | Mapping):
            raise TypeError(f"Give a text or a list of texts, not {type(texts).__name__}.")
        return self._tag(list(texts), settings)

    def _tag(self, texts: list[str], options: Options) -> list[list[dict[str, Any]]]:
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(f"Text {index} is {type(text).__name__}, not a string.")
        queries = make_queries(
            self.model, len(texts), options.labels, options.domain, options.threshold
        )
        windows = [(i, window) for i, text in enumerate(texts) for window in self.preprocess(text)]
        # Windows of like length share a batch, which saves padding.
        windows.sort(key=lambda pair: -len(pair[1].input_ids))
        found: list[list[Candidate]] = [[] for _ in texts]
        starts = range(0, len(windows), options.batch_size)
        if options.progress_bar:
            starts = tqdm(starts, desc="Tagging", unit="batch")
        with torch.no_grad(), _without_dropout(self.model):
            for start in starts:
                indices, batch = zip(*windows[start : start + options.batch_size], strict=True)
                asked = [queries[index] for index in indices]
                for index, row in zip(indices, self._forward(batch, asked, options), strict=True):
                    found[index] += row
        return [self.postprocess(*pair, options) for pair in zip(found, texts, strict=True)]

    def preprocess(self, text: str) -> list[Window]:  # type: ignore[override]
        return make_windows(text, self.model.text_tokenizer, self.model.config)

    def _forward(  # type: ignore[override]
        self, windows: tuple[Window, ...], queries: list[Query], options: Options
    ) -> Iterator[list[Candidate]]:
        """For each window, the labelled spans that pass their thresholds."""
        model = self.model
        batch = batch_windows(windows, model.config.encoder_config.pad_token_id)
        inputs = {name: tensor.to(model.device) for name, tensor in batch.items()}
        reading = model.read_spans(**inputs)
        for row, (window, query) in enumerate(zip(windows, queries, strict=True)):
            real = reading.spans.mask[row]
            proposals = reading.proposals[row, real]
            logits = model.label_logits(reading.vectors[row, real], query.vectors)
            # In double precision, sure spans still differ and can be ranked.
            scores = model.score_logits(logits, proposals).cpu().double().sigmoid()
            starts = [
                window.word_offsets[w][0] for w in reading.spans.first_word[row, real].tolist()
            ]
            ends = [window.word_offsets[w][1] for w in reading.spans.last_word[row, real].tolist()]

            passed = scores > scores.new_tensor(query.thresholds)
            if not options.multi_label:
                best = (scores * passed).argmax(dim=1, keepdim=True)
                passed &= best == torch.arange(len(query.labels))
            hits = zip(passed.nonzero().tolist(), scores[passed].tolist(), strict=True)
            found = [Candidate(starts[s], ends[s], query.labels[n], p) for (s, n), p in hits]
            if options.other is not None:
                likelihoods = proposals.cpu().double().sigmoid() * ~passed.any(dim=1)
                found += [
                    Candidate(starts[span], ends[span], options.other, score, is_other=True)
                    for span, score in enumerate(likelihoods.tolist())
                    if score > options.threshold
                ]
            yield found

    def postprocess(  # type: ignore[override]
        self, candidates: list[Candidate], text: str, options: Options
    ) -> list[dict[str, Any]]:
        kept = keep_compatible(
            best_first(candidates), flat=options.flat_ner, multi_label=options.multi_label
        )
        return [
            {
                "entity_group": entity.label,
                "score": entity.score,
                "word": text[entity.start : entity.end],
                "start": entity.start,
                "end": entity.end,
            }
            for entity in kept
        ]
