import random

from loss_zero import FALSE
from recipe.lessons import LessonMaker
from recipe.passages import SETTINGS, Mention, parse_passage, parse_tiers, read_everyday
from recipe.taxonomy import Taxonomy
from tests.helpers import ROOT


def test_markup_becomes_text_and_mentions():
    passage = parse_passage(r"Hi.\nFly to [Lyon]{city|town, location !country} now")
    assert passage.text == "Hi.\nFly to Lyon now"
    assert passage.mentions == [Mention(11, 15, (("city", "town"), ("location",)), "country")]


def test_the_everyday_text_has_no_broken_markup():
    passages = read_everyday().passages
    assert len(passages) > 1000
    assert [passage.text for passage in passages if set(passage.text) & set("[]{}")] == []


def test_a_lesson_ranks_types_from_specific_to_general():
    source = read_everyday()
    maker = LessonMaker(Taxonomy([source]), random.Random(0))
    lesson = maker.lesson(parse_passage("Add [dill]{herb, plant, food !spice}."), source)
    (gold,) = lesson.golds
    assert [gold.ranks[label] for label in ("herb", "plant", "food", "spice")] == [1, 2, 3, FALSE]


def test_no_benchmark_is_trained_on():
    held_out = {"slurp", "bc5cdr", "ncbi_disease", "wnut17", "conll2003", "crossner"}
    assert not held_out & SETTINGS["corpora"].keys()


def test_the_demos_labels_are_never_trained_on():
    mentions = [mention for passage in read_everyday().passages for mention in passage.mentions]
    trained = {name for mention in mentions for name in (*mention.types, mention.near_miss)}
    for table in SETTINGS["types"].values():
        trained.update(n for types in table.values() for tier in parse_tiers(types) for n in tier)
    trained.update(name for names in SETTINGS["synonyms"].values() for name in names)
    assert "city" in trained
    assert not trained.intersection((ROOT / "examples" / "labels.txt").read_text().splitlines())
