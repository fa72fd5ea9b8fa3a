"""Label vectors from GloVe and ConceptNet Numberbatch."""

from label_embeddings.lookup import embed

__all__ = ["embed"]
