"""The training sources, read as passages whose mentions carry types from specific to general."""

import gzip
import json
import random
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from recipe.spacing import natural_spacing
from zero_ner.records import join_tokens

SETTINGS = tomllib.loads(Path(__file__).with_name("corpora.toml").read_text(encoding="utf-8"))

_MENTION = re.compile(r"\[([^\]]+)\]\{([^}!]+?)\s*(?:!([^}]+))?\}")
_NATURAL_SHARE = 0.6
_MAX_TOKENS = 80

# Each tier holds types of which at least one is true. The last tier is the family.
Tiers = tuple[tuple[str, ...], ...]


class Mention(NamedTuple):
    start: int
    end: int
    tiers: Tiers
    near_miss: str | None = None

    @property
    def family(self) -> str:
        return self.tiers[-1][0]

    @property
    def types(self) -> list[str]:
        return [name for tier in self.tiers for name in tier]


@dataclass
class Passage:
    text: str
    mentions: list[Mention]


@dataclass
class Source:
    name: str
    passages: list[Passage]
    # The types that the labellers chose between, and those of which they marked every mention.
    rival_types: list[str]
    complete_types: set[str]
    exhaustive: bool = False
    has_names: bool = False


def parse_tiers(types: str) -> Tiers:
    return tuple(tuple(tier.strip().split("|")) for tier in types.split(","))


def parse_passage(line: str) -> Passage:
    line, text, mentions, position = line.replace("\\n", "\n"), "", [], 0
    for match in _MENTION.finditer(line):
        text += line[position : match.start()]
        end = len(text) + len(match[1])
        mentions.append(Mention(len(text), end, parse_tiers(match[2]), match[3]))
        text, position = text + match[1], match.end()
    return Passage(text + line[position:], mentions)


def read_everyday() -> Source:
    files = sorted(Path(__file__).with_name("everyday").glob("*.txt"))
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    passages = [parse_passage(line) for line in lines if line.strip()]
    return Source("everyday", passages, [], set(), exhaustive=True)


def _passage_of_row(row: dict, tiers_of: dict[str, Tiers], rng: random.Random) -> Passage:
    tokens, gaps = row["tokens"], None
    if rng.random() < _NATURAL_SHARE:
        tokens, gaps = natural_spacing(tokens)
    record = join_tokens(tokens, row["spans"], gaps)
    best: dict[tuple[int, int], Tiers] = {}
    for start, end, label in record.entities:
        tiers = tiers_of.get(label) or tiers_of.get(label.replace("-", "_", 1))
        if tiers and len(tiers) > len(best.get((start, end), ())):
            best[start, end] = tiers
    return Passage(record.text, [Mention(*span, tiers) for span, tiers in best.items()])


def read_rows(file: Path) -> list[dict]:
    """One `{"tokens": [...], "spans": [[start, end, label], ...]}` for each sentence."""
    return [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]


def read_corpus(data_dir: Path, name: str, rng: random.Random) -> Source:
    """All splits of a corpus: none of these corpora is used to measure the model."""
    settings = SETTINGS["corpora"][name]
    table = SETTINGS["types"][settings.get("types", name)]
    tiers_of = {label: parse_tiers(types) for label, types in table.items()}
    files = sorted((data_dir / name).glob("*.jsonl.gz"))
    if not files:
        raise FileNotFoundError(f"{data_dir / name} holds no .jsonl.gz file.")
    rows = [row for file in files for row in read_rows(file)]
    passages = [
        _passage_of_row(row, tiers_of, rng) for row in rows if len(row["tokens"]) <= _MAX_TOKENS
    ]
    used = {mention.tiers for passage in passages for mention in passage.mentions}
    types = {name for tiers in used for tier in tiers for name in tier}
    # A corpus that marks every hotel need not mark every building.
    general = {name for tiers in used for tier in (tiers[1:] or tiers) for name in tier}
    complete = {"all": types, "specific": types - general, "none": set()}[settings["complete"]]
    return Source(name, passages, sorted(types), complete, has_names=settings.get("names", False))
