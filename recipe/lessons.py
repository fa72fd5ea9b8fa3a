"""The mix of lessons that the bundled model trains on: which passages, asked about which labels."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from loss_zero import FALSE, UNKNOWN
from recipe.passages import SETTINGS, Mention, Passage, Source, read_corpus, read_everyday
from recipe.taxonomy import Taxonomy
from zero_ner.features import Gold, Lesson

_EVERYDAY_SHARE = 22  # beside the shares in corpora.toml
_MAX_CORPUS_REPEATS = 2
_FOREIGN_LABELS = 32
_LOWER_CASE_SHARE = 0.1
_JOINED_SHARE = 0.2
_SYNONYM_SHARE = 0.3
_LEFTOVER_SHARE = 0.3
_LEFTOVER_LABEL = "miscellaneous"
_USUAL_FAMILIES = ("person", "organization", "location")


def _draw(passages: Sequence[Passage], count: int, rng: random.Random) -> list[Passage]:
    """Draw passages, favouring those with rare types. None repeats until all have been drawn."""
    counts = Counter(m.tiers for passage in passages for m in passage.mentions)
    commonest = max(counts.values())

    def priority(passage: Passage) -> float:
        rarest = min((counts[m.tiers] for m in passage.mentions), default=2 * commonest)
        return rng.expovariate(1) * rarest

    repeats, rest = divmod(count, len(passages))
    return list(passages) * repeats + sorted(passages, key=priority)[:rest]


def _join(passages: Sequence[Passage], rng: random.Random) -> Iterator[Passage]:
    """Join some passages to the next, so that the model also meets longer text."""
    text, mentions = "", list[Mention]()
    for passage in passages:
        shift = len(text)
        mentions += [m._replace(start=m.start + shift, end=m.end + shift) for m in passage.mentions]
        text += passage.text
        if rng.random() < _JOINED_SHARE:
            text += rng.choice(("\n", " ", " "))
        else:
            yield Passage(text, mentions)
            text, mentions = "", []
    if text:
        yield Passage(text, mentions)


class LessonMaker:
    def __init__(self, taxonomy: Taxonomy, rng: random.Random) -> None:
        self._taxonomy, self._rng = taxonomy, rng
        self._foreign = sorted(taxonomy.everyday_counts)
        self._foreign_weights = list(accumulate(taxonomy.everyday_counts[n] for n in self._foreign))

    def lesson(self, passage: Passage, source: Source) -> Lesson:
        rng = self._rng
        own = [name for mention in passage.mentions for name in mention.types]
        near_misses = [mention.near_miss for mention in passage.mentions if mention.near_miss]
        foreign = rng.choices(self._foreign, cum_weights=self._foreign_weights, k=_FOREIGN_LABELS)
        with_leftover = source.has_names and rng.random() < _LEFTOVER_SHARE
        leftover = [_LEFTOVER_LABEL] if with_leftover else []
        labels = list(dict.fromkeys(own + near_misses + source.rival_types + foreign + leftover))
        wording = {label: self._wording(label, labels) for label in labels}

        golds = []
        for mention in passage.mentions:
            ranks = self._ranks(mention, labels, source)
            if with_leftover:
                is_leftover = mention.family not in _USUAL_FAMILIES
                ranks[_LEFTOVER_LABEL] = len(mention.tiers) + 1 if is_leftover else FALSE
            golds.append(Gold(mention.start, mention.end, {wording[n]: ranks[n] for n in ranks}))
        complete = labels if source.exhaustive else source.complete_types & set(labels)
        text = passage.text
        if rng.random() < _LOWER_CASE_SHARE and len(text.lower()) == len(text):
            text = text.lower()
        return Lesson(
            text, golds, list(wording.values()), {wording[n] for n in complete}, source.exhaustive
        )

    def _wording(self, label: str, labels: Sequence[str]) -> str:
        synonyms = [name for name in SETTINGS["synonyms"].get(label, ()) if name not in labels]
        use_synonym = synonyms and self._rng.random() < _SYNONYM_SHARE
        return self._rng.choice(synonyms) if use_synonym else label

    def _ranks(self, mention: Mention, labels: Sequence[str], source: Source) -> dict[str, int]:
        taxonomy, ranks = self._taxonomy, {}
        rivals = set(source.rival_types)
        # A corpus's bare "person" may well be a writer, unless all writers are marked as such.
        is_specific = len(mention.tiers) > 1
        for label in labels:
            is_false = (
                label == mention.near_miss
                or (label in rivals and (is_specific or label in source.complete_types))
                or taxonomy.in_other_family(label, mention)
                or (source.exhaustive and taxonomy.excludes(label, mention))
            )
            ranks[label] = FALSE if is_false else UNKNOWN
        rank = 0
        for tier in mention.tiers:
            new = [name for name in tier if ranks[name] <= FALSE]
            rank += bool(new)
            ranks.update(dict.fromkeys(new, rank))
        return ranks


def make_lessons(data_dir: Path, passages: int, seed: int) -> tuple[list[Lesson], dict[str, int]]:
    """About `passages` passages as lessons, and how many came from each source."""
    rng = random.Random(seed)
    sources = [read_everyday(), *(read_corpus(data_dir, name, rng) for name in SETTINGS["corpora"])]
    shares = [_EVERYDAY_SHARE, *(corpus["share"] for corpus in SETTINGS["corpora"].values())]
    taxonomy = Taxonomy(sources)
    maker, lessons, drawn_counts = LessonMaker(taxonomy, rng), [], {}
    for source, share in zip(sources, shares, strict=True):
        count = round(passages * share / sum(shares))
        if not source.exhaustive:
            count = min(count, _MAX_CORPUS_REPEATS * len(source.passages))
        drawn = [taxonomy.sharpen(passage) for passage in _draw(source.passages, count, rng)]
        rng.shuffle(drawn)
        lessons += [maker.lesson(passage, source) for passage in _join(drawn, rng)]
        drawn_counts[source.name] = count
    return lessons, drawn_counts
