import math

import pytest
import torch
import transformers

from loss_zero import UNKNOWN, Targets, typing_loss
from modeling_zero import ZeroForTokenClassification
from processing_zero import batch_windows, make_windows
from spans_zero import Spans
from tests import tiny
from tests.tiny import SENTENCE


def batch_of(model, *texts):
    windows = [w for text in texts for w in make_windows(text, model.tokenizer, model.config)]
    return batch_windows(windows, model.tokenizer.pad_token_id)


def test_equation_one_against_values_worked_by_hand(encoder_folder):
    model = ZeroForTokenClassification.from_encoder(
        encoder_folder("roberta"), readout="boundary", label_source="glove", label_size=2
    )
    model.add_domain("pair", ["a", "b"], vectors=[[1.0, 0.0], [0.0, 2.0]])
    span = torch.zeros(1, 64)
    span[0, :2] = torch.tensor([1.0, 2.0])
    with torch.no_grad():
        model.fcn.weight.zero_()
        model.fcn.weight[:, :2] = torch.tensor([[1.0, 0.5], [-1.0, 0.5]])
        model.fcn.bias.copy_(torch.tensor([0.0, 0.5]))
        model.none_embedding.copy_(torch.tensor([0.5, -2.0]))
        logits = model.label_logits(model.fcn(span), model.label_embeddings)
    # FCN(span) = (2, 0.5), so the products are 0, 2 and 1, and e^0 + e^2 + e^1 = 11.1073.
    assert logits.tolist() == [[0.0, 2.0, 1.0]]
    assert logits.softmax(-1)[0].tolist() == pytest.approx([0.09003, 0.66524, 0.24473], abs=1e-5)
    # A proposal at even odds halves each label's odds against "none": e^2 / 2 and e^1 / 2.
    scores = model.score_logits(logits, torch.zeros(1)).sigmoid()
    assert scores[0].tolist() == pytest.approx([0.78699, 0.57612], abs=1e-5)


def test_typing_loss_against_values_worked_by_hand():
    zero, yes = torch.zeros(1, 1, dtype=torch.long), torch.ones(1, 3, dtype=torch.bool)
    targets = Targets(
        torch.zeros(1, 1, 2), torch.tensor([[[1, 0, UNKNOWN]]]), None, yes, yes, yes[:, 0]
    )
    logits = torch.tensor([[[1.0, 6.0, 3.0, 100.0]]]).log()
    loss = typing_loss(logits, Spans(zero, zero, zero, zero, yes[:, :1]), targets)
    # The right label has 6 of 10. With it hidden, "none" has 1 of 4.
    assert loss.item() == pytest.approx(-math.log(0.6) - 0.4 * math.log(0.25))


@pytest.mark.parametrize("kind", ["roberta", "bert", "xlm-roberta"])
@torch.no_grad()
def test_cached_markers_equal_a_whole_pass_of_the_masked_lm(encoder_folder, kind):
    model = tiny.new_model(encoder_folder(kind))
    batch = batch_of(model, "We met Mara Holt in Port Said and so it rained")
    reading = model.read_spans(**batch)
    span = 17
    first, last = int(reading.spans.first_token[0, span]), int(reading.spans.last_token[0, span])
    sentence, suffix = batch["input_ids"][0].tolist(), model.config.marker_ids
    marker = sentence[first : last + 1] + suffix
    positions = [*range(len(sentence)), *range(first, first + len(marker))]
    mask = torch.zeros(len(positions), len(positions))
    mask[: len(sentence), len(sentence) :] = -torch.inf
    mask[len(sentence) :, last + 1 : min(last + 1 + len(suffix), len(sentence))] = -torch.inf
    masked_lm = transformers.AutoModelForMaskedLM.from_pretrained(encoder_folder(kind))
    expected = masked_lm(
        input_ids=torch.tensor([sentence + marker]),
        position_ids=torch.tensor([positions]) + model.config.first_position,
        attention_mask=mask[None, None],
    ).logits[0, -2]
    found = model.get_input_embeddings().weight @ reading.vectors[0, span]
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_luke_reads_its_entity_tokens(encoder_folder):
    model = tiny.new_model(encoder_folder("luke"), readout="boundary")
    before = model.read_spans(**batch_of(model, SENTENCE)).vectors
    model.encoder.entity_embeddings.entity_embeddings.weight[2] += 1
    assert not torch.allclose(before, model.read_spans(**batch_of(model, SENTENCE)).vectors)


def test_set_domain_swaps_the_buffer_and_the_tags(model):
    travel = model.label_embeddings.clone()
    model.add_domain("menu", ["dish", "main course", "ship"])
    assert torch.equal(model.label_embeddings, travel)
    model.set_domain("menu")
    assert dict(model.named_buffers())["label_embeddings"].shape == (3, 32)
    assert "label_embeddings" in model.state_dict()
    assert [model.config.id2label[i] for i in (0, 3, 4)] == ["O", "B-main course", "I-main course"]
    model.set_domain("travel")
    assert torch.equal(model.label_embeddings, travel)


def test_bad_domains_are_named(model):
    with pytest.raises(ValueError, match=r"Unknown domain 'law'.*travel"):
        model.set_domain("law")
    with pytest.raises(ValueError, match="size 32 for each of 2"):
        model.add_domain("menu", ["dish", "ship"], vectors=torch.zeros(2, 5))
    assert model.domains == {"travel": ["person", "city"]}


def test_a_word_vector_model_says_how_to_supply_new_labels(encoder_folder):
    model = ZeroForTokenClassification.from_encoder(
        encoder_folder("bert"), readout="boundary", label_source="glove", label_size=4
    )
    with pytest.raises(ValueError, match=r"label_embeddings\.embed\(labels, 'glove'\)"):
        model.add_domain("menu", ["dish"])


def test_labels_that_share_first_pieces_get_different_vectors(model):
    payor, payee, spaced, snake, camel = model.embed_labels(
        ["payor", "payee", "port city", "port_city", "PortCity"]
    )
    assert not torch.allclose(payor, payee)
    assert torch.equal(spaced, snake)
    assert torch.equal(spaced, camel)


def test_a_tokenizer_output_alone_gives_bio_logits_and_a_loss(any_model):
    inputs = any_model.tokenizer([SENTENCE, "Ivo"], padding=True, return_tensors="pt")
    tags = torch.zeros_like(inputs["input_ids"])
    tags[:, 1] = 1
    output = any_model(**inputs, labels=tags)
    assert output.logits.shape == (*tags.shape, 5)
    assert output.loss.isfinite()
    tags[1, 1] = 99
    with pytest.raises(ValueError, match="Row 1 has the tag id 99"):
        any_model(**inputs, labels=tags)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("luke", {}, "boundary readout only"),
        ("bert", {"readout": "mean"}, "Unknown readout"),
        ("bert", {"label_source": "glove"}, "Use the boundary readout"),
        *(
            ("bert", {"window_size": 32, "window_overlap": overlap}, "from 1 to 29")
            for overlap in (31, 32, -1)
        ),
    ],
)
def test_impossible_settings_are_refused(encoder_folder, kind, settings, message):
    with pytest.raises(ValueError, match=message):
        ZeroForTokenClassification.from_encoder(encoder_folder(kind), **settings)
