"""CrossNER's sentences, from its repository or a local copy, and few-shot draws from them."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from label_embeddings.crossner import CROSSNER_DOMAINS
from label_embeddings.downloads import cached_download
from zero_ner.readers import read_records
from zero_ner.records import Record

_COMMIT = "2e7ba2a7798c961e3f29fbc51252c5a8d40224bf"
_URL = f"https://raw.githubusercontent.com/zliucr/CrossNER/{_COMMIT}/ner_data"
_PUBLISHED_DOMAINS = (*CROSSNER_DOMAINS, "conll2003")


def load_split(domain: str, split: str, data_dir: str | None) -> list[Record]:
    """`data_dir` holds `<domain>/<split>.txt`, for CrossNER's domains or any others."""
    domains: Sequence[str] = _PUBLISHED_DOMAINS
    if data_dir is not None:
        domains = sorted(path.name for path in Path(data_dir).iterdir() if path.is_dir())
    if domain not in domains:
        known = ", ".join(domains) or "none"
        raise ValueError(f"Unknown domain {domain!r}. {data_dir or 'CrossNER'} has: {known}.")
    if data_dir is not None:
        path = Path(data_dir, domain, f"{split}.txt")
    else:
        advice = "Give a copy of CrossNER's ner_data folder as --data_dir."
        path = cached_download(
            f"{_URL}/{domain}/{split}.txt", f"crossner-{_COMMIT}-{domain}", advice
        )
    return read_records(str(path), labelled=True, input_format="conll")


def draw_shots(records: Sequence[Record], shots: int, seed: int) -> list[Record]:
    """Whole sentences, drawn until each label is in `shots` of them or has no more to give."""
    counts: Counter[str] = Counter()
    totals = Counter(label for r in records for label in {entity.label for entity in r.entities})
    remaining, drawn = random.Random(seed).sample(records, len(records)), []
    # Rare labels go first, since their sentences also fill the quotas of common ones.
    for label in sorted(totals, key=lambda name: (totals[name], name)):
        for record in [r for r in remaining if any(e.label == label for e in r.entities)]:
            if counts[label] >= shots:
                break
            remaining.remove(record)
            drawn.append(record)
            counts.update({entity.label for entity in record.entities})
    return drawn
