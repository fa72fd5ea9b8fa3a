"""Label sets that are stored in a model, and the switch between them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedTokenizerBase

from configuration_zero import ZeroConfig
from labels_zero import embed_wordings, label_wordings


class DomainsMixin(nn.Module):
    """Names live in the config and vectors in buffers, with a digest that ties them together."""

    config: ZeroConfig
    encoder: Any
    tokenizer: PreTrainedTokenizerBase | None = None
    label_embeddings: torch.Tensor  # [labels of the active domain, size]
    domain_embeddings: torch.Tensor  # [labels of all domains in the config's order, size]
    domain_digest: torch.Tensor

    def _register_domain_buffers(self) -> None:
        size, rows = self.config.label_size, self._domain_rows()
        active = len(rows.get(self.config.active_domain, ()))
        self.register_buffer("label_embeddings", torch.zeros(active, size))
        self.register_buffer("domain_embeddings", torch.zeros(sum(map(len, rows.values())), size))
        self.register_buffer("domain_digest", self._digest_of_names())
        self.register_load_state_dict_pre_hook(_check_incoming_domains)

    @property
    def domains(self) -> dict[str, list[str]]:
        """The labels of each stored domain."""
        return {domain["name"]: list(domain["labels"]) for domain in self.config.domains}

    def add_domain(
        self, name: str, labels: Iterable[str] | Mapping[str, str], vectors: Any = None
    ) -> None:
        """Store a label set, or replace the one of that name. The first one becomes active.

        `labels` may map each label to the words that stand for it. `vectors` has one row a label.
        """
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"A domain needs a name, not {name!r}.")
        wordings = label_wordings(labels)
        domain = {
            "name": name,
            "labels": list(wordings),
            "wordings": list(wordings.values()),
            "vectors": "encoder" if vectors is None else "given",
        }
        if vectors is None:
            vectors = self.embed_labels(wordings.values())
        vectors = self._checked_vectors(vectors, len(wordings))
        kept = [other for other in self.config.domains if other["name"] != name]
        kept_vectors = [self.domain_vectors(other["name"]) for other in kept]
        self.domain_embeddings = torch.cat([*kept_vectors, vectors])
        self.config.domains = [*kept, domain]
        self.set_domain(self.config.active_domain or name)

    def set_domain(self, name: str) -> None:
        """Make a stored domain the active one: swaps `label_embeddings` and `id2label`."""
        self.label_embeddings = self.domain_vectors(name).clone()
        tags = ["O", *(f"{prefix}-{label}" for label in self.domains[name] for prefix in "BI")]
        self.config.active_domain = name
        self.config.id2label = dict(enumerate(tags))
        self.config.label2id = {tag: index for index, tag in enumerate(tags)}
        self.domain_digest = self._digest_of_names().to(self.label_embeddings.device)

    def domain_labels(self, name: str) -> list[str]:
        if name not in self.domains:
            known = ", ".join(sorted(self.domains)) or "none"
            raise ValueError(f"Unknown domain {name!r}. This model's domains are: {known}.")
        return self.domains[name]

    def domain_vectors(self, name: str) -> torch.Tensor:
        count = len(self.domain_labels(name))
        return self.domain_embeddings.narrow(0, self._domain_rows()[name].start, count)

    def embed_labels(self, wordings: Iterable[str]) -> torch.Tensor:
        """Vectors for labels, from the encoder's embeddings of their words."""
        if self.config.label_source != "encoder":
            source = self.config.label_source
            raise ValueError(
                f"This model needs {source} vectors for new labels. Store them as a domain with "
                f"model.add_domain(name, labels, vectors=label_embeddings.embed(labels, "
                f"{source!r})), or use one of its domains: {', '.join(sorted(self.domains))}."
            )
        embeddings = self.encoder.get_input_embeddings().weight
        return embed_wordings(wordings, self.text_tokenizer, embeddings)

    @property
    def text_tokenizer(self) -> PreTrainedTokenizerBase:
        if self.tokenizer is None:
            raise ValueError("This model was built without a tokenizer. Set model.tokenizer.")
        return self.tokenizer

    def _refresh_domains(self) -> None:
        """Training may have moved the embeddings that the vectors were made from."""
        for domain in self.config.domains:
            if domain["vectors"] == "encoder":
                vectors = self.embed_labels(domain["wordings"])
                self.domain_vectors(domain["name"]).copy_(vectors)
                if domain["name"] == self.config.active_domain:
                    self.label_embeddings.copy_(vectors)

    def _checked_vectors(self, vectors: Any, count: int) -> torch.Tensor:
        vectors = torch.as_tensor(vectors).detach().to(self.domain_embeddings)
        if vectors.shape != (count, self.config.label_size):
            raise ValueError(
                f"Expected one vector of size {self.config.label_size} for each of {count} "
                f"distinct labels, but got the shape {list(vectors.shape)}."
            )
        if not vectors.isfinite().all():
            raise ValueError("The label vectors hold NaN or infinite values.")
        return vectors

    def _domain_rows(self) -> dict[str | None, range]:
        rows: dict[str | None, range] = {}
        start = 0
        for name, labels in self.domains.items():
            rows[name] = range(start, start + len(labels))
            start += len(labels)
        return rows

    def _digest_of_names(self) -> torch.Tensor:
        names = json.dumps([self.config.domains, self.config.active_domain], sort_keys=True)
        return torch.tensor(list(hashlib.sha256(names.encode()).digest()), dtype=torch.uint8)

    def _check_domain_digest(self, digest: torch.Tensor) -> None:
        if digest.tolist() != self._digest_of_names().tolist():
            raise ValueError(
                "These weights were saved with other domains or another active domain, so their "
                "label vectors do not belong to this model's label names."
            )


def _check_incoming_domains(
    model: DomainsMixin, state_dict: dict[str, torch.Tensor], prefix: str, *_: Any
) -> None:
    if (digest := state_dict.get(prefix + "domain_digest")) is not None:
        model._check_domain_digest(digest)
