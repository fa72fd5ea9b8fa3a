"""What the data says of its types: which exclude each other, and which names have them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from recipe.passages import SETTINGS, Mention, Passage, Source

# Two types that are each this common and never share a mention are taken to exclude each other.
_COMMON_COUNT = 5


class Taxonomy:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.families: dict[str, set[str]] = defaultdict(set)
        self.everyday_counts: Counter[str] = Counter()
        self._companions: dict[str, set[str]] = defaultdict(set)
        self._types_of_name: dict[str, Counter[str]] = defaultdict(Counter)
        for source in sources:
            for passage in source.passages:
                for mention in passage.mentions:
                    self._note(passage.text[mention.start : mention.end], mention, source)
        self._near_families = {
            family: {family} for known in self.families.values() for family in known
        }
        for one, other in SETTINGS["overlapping_families"]:
            self._near_families.setdefault(one, {one}).add(other)
            self._near_families.setdefault(other, {other}).add(one)

    def _note(self, name: str, mention: Mention, source: Source) -> None:
        for type_name in mention.types:
            self.families[type_name].add(mention.family)
            self._companions[type_name].update(mention.types)
        if source.exhaustive:
            self.everyday_counts.update(mention.types)
        self._types_of_name[name.lower()].update(
            tier[0] for tier in mention.tiers if len(tier) == 1
        )

    def in_other_family(self, type_name: str, mention: Mention) -> bool:
        families = self.families.get(type_name)
        return bool(families) and not self._near_families[mention.family] & (families or set())

    def excludes(self, type_name: str, mention: Mention) -> bool:
        """Whether a common type never comes with the mention's most specific common type."""
        common = [n for n in mention.types[:-1] if self.everyday_counts[n] >= _COMMON_COUNT]
        return (
            bool(common)
            and self.everyday_counts[type_name] >= _COMMON_COUNT
            and type_name not in self._companions[common[0]]
        )

    def sharpen(self, passage: Passage) -> Passage:
        """Settle a choice such as `city|country` where other sources label the same name."""
        mentions = []
        for mention in passage.mentions:
            seen = self._types_of_name[passage.text[mention.start : mention.end].lower()]
            choices = mention.tiers[0]
            if len(choices) > 1 and any(seen[name] for name in choices):
                settled = (max(choices, key=lambda name: seen[name]),)
                mention = mention._replace(tiers=(settled, *mention.tiers[1:]))
            elif "country" in choices and len(choices) > 1:
                # Countries are few, and the other sources name nearly all of them.
                rest = tuple(name for name in choices if name != "country")
                is_adjective = seen["nationality"] or seen["miscellaneous"]
                tiers = (
                    (("nationality",), ("group",)) if is_adjective else (rest, *mention.tiers[1:])
                )
                mention = mention._replace(tiers=tiers)
            mentions.append(mention)
        return Passage(passage.text, mentions)
