"""ZERO: spans are typed by their dot product with label vectors, so any label can be asked for."""

import os
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForTokenClassification,
    AutoTokenizer,
    DynamicCache,
    PreTrainedModel,
)
from transformers import initialization as init
from transformers.modeling_outputs import TokenClassifierOutput

from bio_zero import tag_logits, targets_of_tags, words_of_tokens
from configuration_zero import ZeroConfig
from domains_zero import DomainsMixin
from loss_zero import Targets, proposal_loss, spans_to_type, typing_loss

# The Hub's loader copies only the modules that this file imports.
from pipeline_zero import ZeroPipeline  # noqa: F401
from readouts_zero import marker_ids, read_boundaries, read_markers
from saving_zero import point_to_saved_code, save_code, share_weights_like_config
from spans_zero import Proposer, Spans, likely_spans, take

_DOWNLOAD_OPTIONS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")
# Few spans are entities, and a proposer that starts out knowing so trains steadily.
_INITIAL_PROPOSAL_LOGIT = -4.0


@dataclass
class SpanReading:
    """What the model makes of a batch before it has seen any label."""

    spans: Spans
    proposals: torch.Tensor  # [batch, spans]: the logit that the span is an entity of any type
    vectors: torch.Tensor  # [batch, spans, label size]: FCN(span)


class ZeroForTokenClassification(DomainsMixin, PreTrainedModel):
    config: ZeroConfig
    config_class = ZeroConfig
    accepts_loss_kwargs = False
    _supports_sdpa = True

    def __init__(self, config: ZeroConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        self.encoder = encoder or AutoModel.from_config(
            config.encoder_config, add_pooling_layer=False
        )
        self.proposer = Proposer(config)
        self.fcn = _build_fcn(config)
        self.none_embedding = nn.Parameter(torch.empty(config.label_size))
        self._register_domain_buffers()
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if module is self:
            init.normal_(self.none_embedding, std=0.02)
            init.constant_(self.proposer.score.bias, _INITIAL_PROPOSAL_LOGIT)

    def label_logits(self, span_vectors: torch.Tensor, label_vectors: torch.Tensor) -> torch.Tensor:
        """Eq. (1) is their softmax: FCN(span) · [none; labels], `[..., spans, 1 + labels]`."""
        none = self.none_embedding.expand(*label_vectors.shape[:-2], 1, -1)
        classes = torch.cat([none.float(), label_vectors.float()], dim=-2)
        # Scores are small differences between large products, which half precision rounds away.
        with torch.autocast(span_vectors.device.type, enabled=False):
            return span_vectors.float() @ classes.transpose(-1, -2)

    def score_logits(self, logits: torch.Tensor, proposals: torch.Tensor) -> torch.Tensor:
        """The log-odds of each label's score: against "none", so no other label changes it."""
        margins = logits[..., 1:] - logits[..., :1]
        doubt = functional.logsigmoid(proposals)[..., None]
        return margins + self.config.score_bias + self.config.proposal_weight * doubt

    def read_spans(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        words: torch.Tensor,
        owned_tokens: torch.Tensor,
    ) -> SpanReading:
        """Propose spans and read their vectors."""
        spans = Spans.enumerate(words, owned_tokens, self.config)
        proposals, read = self._propose(input_ids, attention_mask, words, spans)
        likely = likely_spans(proposals, spans, words, self.config.proposal_threshold)
        chosen, columns = spans.select(likely)
        return SpanReading(chosen, take(proposals, columns), read(chosen))

    def row_losses(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        words: torch.Tensor,
        owned_tokens: torch.Tensor,
        targets: Targets,
    ) -> torch.Tensor:
        spans = Spans.enumerate(words, owned_tokens, self.config)
        proposals, read = self._propose(input_ids, attention_mask, words, spans)
        chosen, _ = spans.select(spans_to_type(proposals, spans, targets))
        logits = self.label_logits(read(chosen), targets.label_vectors)
        # Scores add this bias, so training must know of it or it would end up counted twice.
        logits = torch.cat([logits[..., :1], logits[..., 1:] + self.config.score_bias], dim=-1)
        return proposal_loss(proposals, spans, targets) + typing_loss(logits, chosen, targets)

    def _propose(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        words: torch.Tensor,
        spans: Spans,
    ) -> tuple[torch.Tensor, Callable[[Spans], torch.Tensor]]:
        """Each span's proposal logit, and a function that gives FCN(span) for the chosen ones."""
        is_cloze, cache = self.config.readout == "cloze", DynamicCache()
        states = self.encoder(
            input_ids=input_ids,
            attention_mask=attention_mask,
            **({"cache": cache} if is_cloze else {}),
        ).last_hidden_state

        def read(chosen: Spans) -> torch.Tensor:
            tokens = (input_ids, attention_mask)
            if is_cloze:
                return self.fcn(read_markers(self.encoder, self.config, *tokens, cache, chosen))
            return self.fcn(read_boundaries(self.encoder, *tokens, states, chosen))

        return self.proposer(states, words, spans), read

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        token_type_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        *,
        words: torch.Tensor | None = None,
        owned_tokens: torch.Tensor | None = None,
        targets: dict[str, torch.Tensor] | None = None,
        return_dict: bool | None = None,
    ) -> TokenClassifierOutput | tuple:
        """BIO logits for the active domain, and a loss if `labels` holds BIO tag ids.

        The trainer passes `words`, `owned_tokens` and `targets`, and gets the loss alone.
        """
        if input_ids.shape[1] > self.config.max_tokens:
            raise ValueError(
                f"The input has {input_ids.shape[1]} tokens and the encoder takes "
                f"{self.config.max_tokens}. The token-classification pipeline reads any length."
            )
        if attention_mask is None:
            attention_mask = (input_ids != self.config.encoder_config.pad_token_id).long()
        if words is None:
            words = words_of_tokens(input_ids, self.text_tokenizer)
        if owned_tokens is None:
            owned_tokens = input_ids.new_tensor([[0, input_ids.shape[1]]] * len(input_ids))
        batch = (input_ids, attention_mask, words, owned_tokens)
        if targets is not None:
            return TokenClassifierOutput(loss=self.row_losses(*batch, Targets(**targets)).mean())

        if self.config.active_domain is None:
            raise ValueError("This model has no domain yet. Call add_domain first.")
        loss = None
        if labels is not None:
            tag_targets = targets_of_tags(labels, words, self.label_embeddings)
            loss = self.row_losses(*batch, tag_targets).mean()
        with torch.no_grad():
            reading = self.read_spans(*batch)
            logits = self.label_logits(reading.vectors, self.label_embeddings)
            scores = self.score_logits(logits, reading.proposals).sigmoid()
        logits = tag_logits(scores, reading.spans, input_ids.shape[1])
        output = TokenClassifierOutput(loss=loss, logits=logits)
        return output.to_tuple() if return_dict is False else output

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    @classmethod
    def from_encoder(
        cls, encoder: str | os.PathLike, **settings: Any
    ) -> "ZeroForTokenClassification":
        """An untrained model on a pretrained encoder. `settings` are those of `ZeroConfig`."""
        encoder_config = AutoConfig.from_pretrained(encoder)
        overlap = min(ZeroConfig.window_overlap, encoder_config.max_position_embeddings // 4)
        config = ZeroConfig(
            encoder_config=encoder_config, **{"window_overlap": overlap, **settings}
        )
        tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
        options: dict[str, Any] = {"use_safetensors": True, "dtype": torch.float32}
        if config.readout == "cloze":
            masked_lm = AutoModelForMaskedLM.from_pretrained(encoder, **options)
            base = masked_lm.base_model
            config.marker_ids = marker_ids(tokenizer)
        else:
            base = AutoModel.from_pretrained(encoder, add_pooling_layer=False, **options)
        config.encoder_config = base.config
        model = cls(config, base)
        model.tokenizer = tokenizer
        if config.readout == "cloze":
            model._start_from_masked_lm(masked_lm)
        return model.eval()

    @torch.no_grad()
    def _start_from_masked_lm(self, masked_lm: Any) -> None:
        if masked_lm.config.model_type == "bert":
            transform = masked_lm.cls.predictions.transform
            dense, norm = transform.dense, transform.LayerNorm
        else:
            dense, norm = masked_lm.lm_head.dense, masked_lm.lm_head.layer_norm
        self.fcn.get_submodule("dense").load_state_dict(dense.state_dict())
        self.fcn.get_submodule("norm").load_state_dict(norm.state_dict())
        self.none_embedding.copy_(self.embed_labels(["thing"])[0])

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, and also loads the tokenizer, which new labels need."""
        download_options = {key: kwargs[key] for key in _DOWNLOAD_OPTIONS if key in kwargs}
        kwargs["use_safetensors"] = True
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        model._check_domain_digest(model.domain_digest)
        model.tokenizer = AutoTokenizer.from_pretrained(
            pretrained_model_name_or_path, config=model.config.encoder_config, **download_options
        )
        return loaded

    def save_pretrained(  # type: ignore[override]
        self, save_directory: str | os.PathLike, is_main_process: bool = True, **kwargs: Any
    ) -> None:
        """Write a complete folder: weights, domains, tokenizer and code."""
        tokenizer, folder = self.text_tokenizer, Path(save_directory)
        push = kwargs.pop("push_to_hub", False)
        repo_id, private = kwargs.pop("repo_id", folder.name), kwargs.pop("private", None)
        folder.mkdir(parents=True, exist_ok=True)
        self._refresh_domains()
        point_to_saved_code(self.config)
        super().save_pretrained(folder, is_main_process, **kwargs)
        if is_main_process:
            tokenizer.save_pretrained(folder)
            save_code(folder)
            share_weights_like_config(folder)
        if is_main_process and push:
            # transformers would upload before the code is in the folder.
            self.push_to_hub(repo_id, private=private, token=kwargs.get("token"))


def _build_fcn(config: ZeroConfig) -> nn.Module:
    """The paper's FCN. For `cloze` it has the layers of the masked-LM head that it starts from."""
    encoder = config.encoder_config
    if config.readout == "boundary":
        states = 3 if encoder.model_type == "luke" else 2
        return nn.Linear(states * encoder.hidden_size, config.label_size)
    return nn.Sequential(
        OrderedDict(
            dense=nn.Linear(encoder.hidden_size, config.label_size),
            activation=nn.GELU(),
            norm=nn.LayerNorm(config.label_size, eps=encoder.layer_norm_eps),
        )
    )


# The copy in a saved folder is imported as part of a package, and must not register again.
if not __package__:
    AutoConfig.register(ZeroConfig.model_type, ZeroConfig)
    AutoModel.register(ZeroConfig, ZeroForTokenClassification)
    AutoModelForTokenClassification.register(ZeroConfig, ZeroForTokenClassification)
