import pytest

from zero_ner.metric import score_entities
from zero_ner.records import Entity


def test_scores_against_values_worked_by_hand():
    gold = [[Entity(0, 4, "city"), Entity(5, 9, "city")], [Entity(0, 3, "micro avg")], []]
    predicted = [[Entity(0, 4, "city"), Entity(5, 8, "city")], [], [Entity(0, 4, "city")]]
    scores = score_entities(predicted, gold)
    assert scores["per_label"] == {
        "city": pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4, "support": 2}),
        "micro avg": {"precision": 0, "recall": 0, "f1": 0, "support": 1},
    }
    assert (scores["micro_f1"], scores["macro_f1"]) == pytest.approx((1 / 3, 0.2))


def test_nested_entities_and_wrong_labels_each_count():
    gold = [[Entity(0, 9, "city"), Entity(0, 15, "hotel")]]
    scores = score_entities([[Entity(0, 9, "city"), Entity(0, 15, "city")]], gold)
    assert scores["micro_precision"] == scores["micro_recall"] == 0.5


def test_no_entities_at_all_score_zero():
    assert score_entities([[]], [[]])["micro_f1"] == 0
