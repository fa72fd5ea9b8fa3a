import json
import shutil

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification

import zero_ner
from tests import tiny
from tests.helpers import ROOT, assert_same, run_without_project
from tests.tiny import SENTENCE

STRANGER = """
import json, sys
import transformers

model = transformers.AutoModel.from_pretrained("moved", trust_remote_code=True)
model.add_domain("menu", ["dish"])
model.set_domain("menu")
model.save_pretrained("again")
ner = transformers.pipeline("token-classification", model="again", trust_remote_code=True)
text = sys.argv[1]
print(json.dumps([ner(text, labels=["ship"], threshold=0), ner(text, threshold=0)]))
"""


@pytest.mark.parametrize("auto_class", [AutoModel, AutoModelForTokenClassification])
def test_a_saved_model_comes_back_whole(any_model, auto_class, tmp_path):
    any_model.config.score_bias = 0.25
    any_model.add_domain("menu", ["dish"], vectors=torch.ones(1, 32))
    any_model.save_pretrained(tmp_path)
    loaded, report = auto_class.from_pretrained(tmp_path, output_loading_info=True)
    assert type(loaded) is zero_ner.ZeroForTokenClassification
    assert not any(report.values())
    torch.testing.assert_close(loaded.state_dict(), any_model.state_dict(), rtol=0, atol=0)
    assert loaded.domains == any_model.domains
    found = zero_ner.pipeline(loaded)(SENTENCE, threshold=0)
    assert_same(found, zero_ner.pipeline(any_model)(SENTENCE, threshold=0))


def test_a_folder_works_offline_without_this_project(tmp_path):
    encoder = tiny.save_encoder("roberta", tmp_path / "encoder")
    ner = zero_ner.pipeline(tiny.new_model(encoder))
    expected = [ner(SENTENCE, labels=[label], threshold=0) for label in ("ship", "dish")]
    ner.model.save_pretrained(tmp_path / "saved")
    shutil.rmtree(encoder)
    (tmp_path / "saved").rename(tmp_path / "moved")
    found = json.loads(run_without_project(STRANGER, tmp_path, SENTENCE).stdout)
    for pair in zip(found, expected, strict=True):
        assert_same(*pair)


def test_the_sample_of_format_version_1_opens():
    folder = ROOT / "tests" / "samples" / "model-v1"
    ner = zero_ner.pipeline(folder)
    assert ner.model.domains == {"travel": ["person", "city"], "given": ["dish"]}
    for domain, expected in json.loads((folder.parent / "model-v1.json").read_text()).items():
        assert_same(ner(SENTENCE, domain=domain, threshold=0), expected)


def edited_copy(folder, copy, edit):
    shutil.copytree(folder, copy)
    config = json.loads((copy / "config.json").read_text())
    edit(config)
    (copy / "config.json").write_text(json.dumps(config))
    return copy


def test_a_newer_format_is_refused(model_folder, tmp_path):
    assert AutoConfig.from_pretrained(model_folder).format_version == 1
    newer = edited_copy(model_folder, tmp_path / "newer", lambda c: c.update(format_version=2))
    with pytest.raises(ValueError, match="format version 2"):
        zero_ner.pipeline(newer)


def test_names_are_never_paired_with_other_vectors(model, model_folder, tmp_path):
    swapped = edited_copy(
        model_folder, tmp_path / "x", lambda c: c["domains"][0]["labels"].reverse()
    )
    with pytest.raises(ValueError, match="other domains"):
        zero_ner.pipeline(swapped)
    state = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    model.add_domain("travel", ["dish", "ship"])
    with pytest.raises(ValueError, match="other domains"):
        model.load_state_dict(state)


def test_pickled_weights_are_not_loaded(model, tmp_path):
    model.save_pretrained(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(OSError, match="safetensors"):
        zero_ner.pipeline(tmp_path)


def test_the_weights_are_as_readable_as_the_other_files(model, tmp_path):
    model.save_pretrained(tmp_path)
    assert len({file.stat().st_mode for file in tmp_path.iterdir()}) == 1
