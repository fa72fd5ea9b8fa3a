"""A random model at threshold 0 tags every word, so these tests never compare empty lists."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
import torch
import transformers

import zero_ner
from tests.helpers import assert_same, spans
from tests.tiny import LABELS, SENTENCE


def test_results_are_plain_sorted_slices(any_model):
    text = "Call O'Dea  &  SØN , Ltd."
    ner = zero_ner.pipeline(any_model)
    found = ner(text, labels=["Big City", "person"], threshold=0)
    assert isinstance(ner, transformers.Pipeline)
    assert found == json.loads(json.dumps(found)) != []
    assert spans(found) == sorted(spans(found))
    for entity in found:
        assert list(entity) == ["entity_group", "score", "word", "start", "end"]
        assert entity["word"] == text[entity["start"] : entity["end"]]
        assert entity["entity_group"] in ("Big City", "person")


def test_label_order_and_repeats_change_nothing(ner):
    labels = ["person", "city", "City"]
    expected = ner(SENTENCE, labels=[*labels, "city"], threshold=0)
    for order in permutations(labels):
        assert ner(SENTENCE, labels=order, threshold=0) == expected != []


def test_other_labels_do_not_change_a_score(ner):
    options = {"threshold": 0, "flat_ner": False, "multi_label": True}
    few = ner("Lyon", labels=LABELS, **options)
    many = ner("Lyon", labels=LABELS + [f"alloy {i}" for i in range(60)], **options)
    assert len(many) == 62
    assert_same([entity for entity in many if entity["entity_group"] in LABELS], few)


@pytest.mark.parametrize("batch_size", [1, 2, 8])
def test_batch_neighbours_change_nothing(any_model, batch_size):
    ner = zero_ner.pipeline(any_model)
    texts = ["Ok.", SENTENCE, "We met Ivo " * 50]
    together = ner(texts, threshold=0, batch_size=batch_size)
    for text, found in zip(texts[:2], together, strict=False):
        assert_same(found, ner(text, threshold=0))


def test_each_text_may_have_its_own_labels(ner):
    texts, labels = [SENTENCE, "Take 5 mg of zinc."], [LABELS, ["dose"]]
    for text, own, found in zip(texts, labels, ner(texts, labels=labels, threshold=0), strict=True):
        assert_same(found, ner(text, labels=own, threshold=0))


def test_nothing_found_has_one_shape(ner):
    first, found, last = ner(["", SENTENCE, " \t\n"], threshold=0)
    assert_same(found, ner(SENTENCE, threshold=0))
    assert first == last == ner("") == ner([]) == []
    assert ner(["Hmm.", SENTENCE], threshold=1) == [[], []]


def test_a_long_text_is_read_to_its_end(ner):
    ner.model.config.max_span_words = 1
    text = "It rained. " * 300 + SENTENCE
    found = ner(text, threshold=0)
    assert "".join(entity["word"] for entity in found) == text.replace(" ", "")


def test_labels_in_a_call_change_no_state(ner):
    before = {name: tensor.clone() for name, tensor in ner.model.state_dict().items()}
    ner(SENTENCE, labels=["dish"])
    torch.testing.assert_close(ner.model.state_dict(), before, rtol=0, atol=0)
    assert_same(ner(SENTENCE, threshold=0), ner(SENTENCE, labels=LABELS, threshold=0))


def test_a_domain_can_be_named_in_a_call(ner):
    ner.model.add_domain("menu", ["dish"])
    assert_same(
        ner(SENTENCE, domain="menu", threshold=0), ner(SENTENCE, labels=["dish"], threshold=0)
    )
    assert ner.model.config.active_domain == "travel"


def test_a_label_may_have_a_description_and_a_threshold(ner):
    labels = {"LOC": {"description": "city", "threshold": 0}, "PER": "person"}
    expected = [{**e, "entity_group": "LOC"} for e in ner(SENTENCE, labels=["city"], threshold=0)]
    assert_same(ner(SENTENCE, labels=labels, threshold=1), expected)


def test_other_names_what_fits_no_label(ner):
    found = ner(SENTENCE, labels={"city": {"threshold": 1}}, threshold=0, other="rest")
    assert {entity["entity_group"] for entity in found} == {"rest"}


def test_prediction_never_uses_dropout(ner):
    expected = ner(SENTENCE, threshold=0)
    ner.model.train()
    assert ner(SENTENCE, threshold=0) == expected
    assert ner.model.training


def test_bfloat16_gives_plain_values(any_model):
    found = zero_ner.pipeline(any_model, dtype="bfloat16")(SENTENCE, threshold=0)
    assert json.loads(json.dumps(found)) == found != []


def test_threads_share_a_pipeline(ner):
    def call(index):
        return ner("We met Ivo. " * (1 + index % 3), labels=[f"kind {index}"], threshold=0)

    with ThreadPoolExecutor(8) as pool:
        for index, found in enumerate(list(pool.map(call, range(32)))):
            assert_same(found, call(index))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"labels": []}, ValueError, "empty"),
        ({"labels": [" "]}, ValueError, "blank"),
        ({"labels": "city"}, TypeError, "as a list"),
        ({"labels": ["x" * 1001]}, ValueError, "more than 1000"),
        ({"labels": [["city"], ["dish"]]}, ValueError, "1 texts but 2"),
        ({"labels": ["city"], "domain": "travel"}, ValueError, "not both"),
        ({"domain": "law"}, ValueError, "Unknown domain 'law'"),
        ({"threshold": 50}, ValueError, "from 0 to 1"),
        ({"batch_size": 0}, ValueError, "1 or more"),
        ({"lables": ["city"]}, TypeError, "Unknown option 'lables'"),
    ],
)
def test_bad_options_are_named(ner, options, error, message):
    with pytest.raises(error, match=message):
        ner(SENTENCE, **options)


def test_a_missing_value_among_the_texts_is_named(ner):
    with pytest.raises(TypeError, match="Text 1 is NoneType"):
        ner([SENTENCE, None])


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_a_batch_without_proposals_finds_nothing(any_model, dtype):
    any_model.config.proposal_threshold = 1.0
    assert zero_ner.pipeline(any_model, dtype=dtype)([SENTENCE], threshold=0) == [[]]
