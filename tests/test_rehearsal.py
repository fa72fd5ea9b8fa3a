import pytest
import torch

from loss_zero import UNKNOWN
from tests.helpers import weights_of
from tests.tiny import RECORDS, record_of
from zero_ner.features import Gold, lesson_of
from zero_ner.fine_tuning import fine_tune, parse_training_flags
from zero_ner.records import Entity
from zero_ner.rehearsal import with_rehearsal


@pytest.fixture
def general_model(model):
    model.add_domain("general", ["person", "location", "date"])
    return model


def test_earlier_answers_fill_only_what_the_user_left_open(general_model, monkeypatch):
    general_model.add_domain("own", {"PER": "person", "valve": "valve"})
    general_model.set_domain("own")
    record = record_of("Ivo shut [XV-2|valve] in Lyon")
    answers = [Entity(0, 3, "person"), Entity(9, 11, "location"), Entity(17, 21, "location")]
    monkeypatch.setattr("zero_ner.rehearsal.predict_entities", lambda *_, **__: [answers])
    plain = lesson_of(record, ["PER", "valve"], exhaustive=False)
    (lesson,) = with_rehearsal([plain], general_model, torch.device("cpu"), progress_bar=False)
    assert lesson.golds == [
        Gold(9, 13, {"valve": 1, "location": UNKNOWN, "date": UNKNOWN}),
        Gold(17, 21, {"location": 1, "date": UNKNOWN}),
    ]
    assert lesson.labels == ["PER", "valve", "location", "date"]
    assert lesson.complete_labels == ["PER", "valve"]


@pytest.mark.parametrize("domain", ["custom", "general"])
def test_fine_tuning_stores_only_the_users_labels(general_model, tmp_path, domain):
    training = parse_training_flags(["--max_steps", "2", "--bf16", "false"], str(tmp_path))
    fine_tune(general_model, training, RECORDS, None, None, domain)
    assert general_model.domains[domain] == ["city", "person"]
    assert all(tensor.isfinite().all() for tensor in weights_of(tmp_path).values())
