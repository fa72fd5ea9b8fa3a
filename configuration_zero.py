"""The settings of a ZERO model, with its encoder's nested inside."""

from dataclasses import field
from typing import Any

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

FORMAT_VERSION = 1
READOUTS = ("cloze", "boundary")
ENCODER_TYPES = ("roberta", "bert", "xlm-roberta", "luke")
SPECIAL_TOKENS_PER_WINDOW = 2


class ZeroConfig(PreTrainedConfig):
    """Settings of `ZeroForTokenClassification`. docs/model.md explains each one."""

    model_type = "zero"
    sub_configs_defaults = {  # noqa: RUF012
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="roberta")
    }

    encoder_config: Any = None
    format_version: int = FORMAT_VERSION
    readout: str = "cloze"
    label_source: str = "encoder"
    label_size: int = 0  # 0 is the encoder's width
    marker_ids: list[int] | None = None
    max_span_words: int = 16
    window_size: int = 256
    window_overlap: int = 64
    proposer_size: int = 256
    proposal_threshold: float = 0.05
    proposal_weight: float = 1.0
    score_bias: float = 0.0
    domains: list[dict[str, Any]] = field(default_factory=list)
    active_domain: str | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model has format version {self.format_version}, and this code reads up to "
                f"version {FORMAT_VERSION}. Upgrade zero-ner."
            )
        super().__post_init__(**kwargs)
        self.label_size = self.label_size or self.encoder_config.hidden_size
        self.check_readout()
        self.check_windows()

    @property
    def first_position(self) -> int:
        """The position id of the first token: RoBERTa's family counts from after the padding id."""
        encoder = self.encoder_config
        return 0 if encoder.model_type == "bert" else encoder.pad_token_id + 1

    @property
    def max_tokens(self) -> int:
        return self.encoder_config.max_position_embeddings - self.first_position

    @property
    def window_tokens(self) -> int:
        """How many of a text's tokens one window holds."""
        return min(self.window_size, self.max_tokens) - SPECIAL_TOKENS_PER_WINDOW

    def check_readout(self) -> None:
        encoder_type = self.encoder_config.model_type
        if self.readout not in READOUTS:
            raise ValueError(f"Unknown readout {self.readout!r}. Use {' or '.join(READOUTS)}.")
        if encoder_type not in ENCODER_TYPES:
            raise ValueError(
                f"Encoders of type {encoder_type!r} are not supported. "
                f"Use one of: {', '.join(ENCODER_TYPES)}."
            )
        if self.readout == "cloze" and encoder_type == "luke":
            raise ValueError("LUKE works with the boundary readout only.")
        if self.readout == "cloze" and self.label_source != "encoder":
            raise ValueError(
                f"The cloze readout uses the encoder's own label vectors, not {self.label_source}. "
                "Use the boundary readout."
            )

    def check_windows(self) -> None:
        if not 1 <= self.window_overlap < self.window_tokens:
            raise ValueError(
                f"window_overlap must be from 1 to {self.window_tokens - 1} with this window_size, "
                f"not {self.window_overlap}."
            )
