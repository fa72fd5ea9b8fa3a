"""The real model. Its encoder is downloaded once."""

import json
from dataclasses import replace

import pytest

import zero_ner
from label_embeddings.crossner import CROSSNER_DOMAINS
from recipe.train import BASE
from tests.helpers import ROOT, assert_same, run_python, spans, words
from tests.tiny import LABELS, SENTENCE
from zero_ner.bundled import WEIGHTS_FILE

FOUND = [("Orla Venn", "person"), ("Tromsø", "city")]


@pytest.fixture(scope="module")
def bundled():
    return zero_ner.pipeline(device="cpu")


def test_it_finds_the_types_asked_for(bundled):
    assert spans(bundled(SENTENCE, labels=LABELS)) == [(0, 9, "person"), (19, 25, "city")]
    assert bundled(SENTENCE, labels=["disease"]) == []


def test_crossner_domains_come_ready(bundled):
    assert list(bundled.model.domains) == ["general", *CROSSNER_DOMAINS]
    found = bundled("She wrote the parser in Haskell.", domain="ai")
    assert ("Haskell", "programlang") in words(found)


def test_the_end_of_a_long_text_is_read(bundled):
    assert (9900, 9909, "person") in spans(bundled("It rained. " * 900 + SENTENCE, labels=LABELS))


@pytest.mark.parametrize("count", [189, 220, 222, 252])
def test_a_name_at_a_window_edge_comes_back_once(bundled, count):
    found = bundled("so " * count + SENTENCE, labels=["person"])
    assert spans(found) == [(3 * count, 3 * count + 9, "person")]


def test_a_synonym_lowers_no_score(bundled):
    before, after = (bundled(SENTENCE, labels=labels) for labels in (LABELS, [*LABELS, "town"]))
    assert [entity["word"] for entity in after] == ["Orla Venn", "Tromsø"]
    assert all(a["score"] >= b["score"] - 1e-6 for a, b in zip(after, before, strict=True))


def test_text_that_spells_special_tokens_is_text(bundled):
    assert words(bundled("Type <mask> or </s> here. " + SENTENCE, labels=LABELS)) == FOUND


@pytest.mark.parametrize("text", ["Thanks, Orla Venn!", "Thanks , Orla Venn !"])
def test_punctuation_may_touch_a_name(bundled, text):
    assert words(bundled(text, labels=LABELS)) == FOUND[:1]


def test_it_works_offline_once_cached(bundled):
    arguments = ("tag", "--text", SENTENCE, "--labels", ",".join(LABELS))
    done = run_python("-m", "zero_ner_cli", *arguments, HF_HUB_OFFLINE=1)
    assert done.stderr == ""
    assert_same(json.loads(done.stdout)["entities"], bundled(SENTENCE, labels=LABELS))


def test_the_readme_shows_what_the_demo_prints(cli):
    examples = ROOT / "examples"
    done = cli(
        *("tag", examples / "demo.txt", "--lines"),
        *("--labels-file", examples / "labels.txt", "--format", "text"),
    )
    assert " | " in done.out
    assert done.out in (ROOT / "README.md").read_text(encoding="utf-8")


def test_another_base_encoder_is_refused():
    with pytest.raises(OSError, match="not the encoder"):
        replace(BASE, weights_sha256="0" * 64).download()


def test_the_weights_are_small():
    assert WEIGHTS_FILE.stat().st_size <= 10_000_000
