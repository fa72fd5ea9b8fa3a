import math

import pytest
import torch
import transformers

import zero_ner
from tests import tiny
from tests.helpers import weights_of, words
from tests.tiny import LABELS, RECORDS, record_of
from zero_ner.features import build_dataset, count_unreachable, lesson_of
from zero_ner.records import Entity, Record, join_tokens
from zero_ner.training import ZeroTrainer, ZeroTrainingArguments


def trainer_for(model, folder, records=RECORDS, **settings):
    settings = {"max_steps": 4, "learning_rate": 1e-3, "disable_tqdm": True, **settings}
    arguments = ZeroTrainingArguments(str(folder), report_to="none", use_cpu=True, **settings)
    lessons = [lesson_of(record, LABELS, exhaustive=True) for record in records]
    return ZeroTrainer(model, arguments, lessons, records)


@pytest.mark.parametrize(("kind", "readout"), tiny.ARCHITECTURES)
def test_a_tiny_model_overfits(encoder_folder, kind, readout, tmp_path):
    encoder = encoder_folder(kind, dropout=0.0)
    model = tiny.new_model(encoder, readout=readout, proposal_threshold=0.05)
    trainer = trainer_for(
        model, tmp_path, max_steps=200, learning_rate=3e-3, head_learning_rate=1e-2
    )
    assert trainer.evaluate()["eval_micro_f1"] < 0.5
    trainer.train()
    assert trainer.evaluate()["eval_micro_f1"] == 1.0

    stock = transformers.TokenClassificationPipeline(
        model=model, tokenizer=model.tokenizer, aggregation_strategy="simple"
    )
    found = [(word.strip(), label) for word, label in words(stock(RECORDS[0].text))]
    assert found == [("Orla Venn", "person"), ("Lyon", "city")]


def test_gradient_accumulation_equals_a_larger_batch(encoder_folder, tmp_path):
    results = []
    for size, steps in ((6, 1), (2, 3)):
        model = tiny.new_model(encoder_folder("roberta", dropout=0.0))
        trainer_for(
            model,
            tmp_path,
            optim="sgd",
            max_grad_norm=0,
            per_device_train_batch_size=size,
            gradient_accumulation_steps=steps,
        ).train()
        results.append(model.state_dict())
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-4)


def test_resuming_ends_with_the_same_weights(encoder_folder, tmp_path):
    settings = {"per_device_train_batch_size": 2, "save_steps": 2}
    for folder, checkpoint in (("whole", None), ("resumed", str(tmp_path / "whole/checkpoint-2"))):
        model = tiny.new_model(encoder_folder("roberta"))
        trainer = trainer_for(
            model, tmp_path / folder, resume_from_checkpoint=checkpoint, **settings
        )
        trainer.train_and_save()
    assert not (tmp_path / "resumed/checkpoint-2").exists()
    torch.testing.assert_close(weights_of(tmp_path / "whole"), weights_of(tmp_path / "resumed"))
    assert zero_ner.pipeline(tmp_path / "whole/checkpoint-2")("Lyon", threshold=0)


def test_the_best_checkpoint_is_loaded_at_the_end(model, tmp_path, monkeypatch):
    trainer = trainer_for(
        model,
        tmp_path,
        max_steps=3,
        eval_strategy="steps",
        eval_steps=1,
        save_steps=1,
        load_best_model_at_end=True,
        metric_for_best_model="micro_f1",
    )
    script, score = iter([0.9, 0.2, 0.1]), trainer.score
    monkeypatch.setattr(trainer, "score", lambda rows: {**score(rows), "micro_f1": next(script)})
    trainer.train_and_save()
    losses = [entry["eval_loss"] for entry in trainer.state.log_history if "eval_loss" in entry]
    assert len(losses) == 3
    assert all(map(math.isfinite, losses))
    final, first, last = (weights_of(tmp_path / f) for f in ("", "checkpoint-1", "checkpoint-3"))
    torch.testing.assert_close(final, first, rtol=0, atol=0)
    assert not torch.equal(final["none_embedding"], last["none_embedding"])


@pytest.mark.parametrize("freeze", [True, False])
def test_only_what_should_learn_changes(model, tmp_path, freeze):
    before = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    trainer_for(model, tmp_path, freeze_encoder=freeze).train()
    changed = {n for n, tensor in model.state_dict().items() if not torch.equal(tensor, before[n])}
    heads = {"proposer", "fcn", "none_embedding"}
    assert {name.split(".")[0] for name in changed} == (heads if freeze else {"encoder", *heads})
    assert not any("word_embeddings" in name for name in changed)


def test_bf16_trains(any_model, tmp_path):
    trainer = trainer_for(any_model, tmp_path, bf16=True, max_steps=2)
    assert math.isfinite(trainer.train().training_loss)
    assert math.isfinite(trainer.evaluate()["eval_loss"])


def test_text_without_entities_trains(model, tmp_path):
    trainer = trainer_for(model, tmp_path, [record_of("Nothing much happened.")])
    assert 0 < trainer.train().training_loss < math.inf


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (join_tokens(["Visit", "\u200b", "", "Lyon", "soon"], [(3, 4, "city")]), [[1, 1]]),
        (Record("来週は札幌へ行く。", [Entity(3, 5, "city")]), [[3, 4]]),
    ],
)
def test_targets_sit_on_the_right_words(model, record, expected):
    lesson = lesson_of(record, LABELS, exhaustive=True)
    (row,) = build_dataset([lesson], LABELS, model.tokenizer, model.config)
    assert (row["gold_spans"], row["gold_ranks"]) == (expected, [[0, 1]])


def test_unreachable_entities_are_misses_and_are_reported(model, tmp_path):
    records = [record_of(f"[{'so ' * 16}so|city] and [Ly|city]on and [Ivo|person]")]
    assert count_unreachable(records, model.tokenizer, model.config) == 2
    metrics = trainer_for(model, tmp_path, records).evaluate()
    assert metrics["eval_unreachable_entities"] == metrics["eval_city_support"] == 2
    assert metrics["eval_city_recall"] == 0
