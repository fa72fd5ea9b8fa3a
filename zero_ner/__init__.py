"""Zero-shot named-entity recognition. Importing this package registers the Auto classes."""

from modeling_zero import ZeroForTokenClassification
from zero_ner.loading import pipeline

__all__ = ["ZeroForTokenClassification", "pipeline"]
