import json
import random
import socket
from collections import Counter

import pytest

import run_crossner
import zero_ner
from label_embeddings.crossner import CROSSNER_DOMAINS
from labels_zero import label_words
from tests.helpers import run_python
from tests.tiny import RECORDS, as_results, record_of
from zero_ner import crossner_data
from zero_ner.conll import format_conll


@pytest.fixture
def data_dir(tmp_path):
    content = "".join(format_conll(record, as_results(record)) for record in RECORDS[:5])
    for domain, label in (("music", "band"), ("science", "university")):
        (tmp_path / "data" / domain).mkdir(parents=True)
        for split in ("train", "dev", "test"):
            (tmp_path / "data" / domain / f"{split}.txt").write_text(content.replace("city", label))
    return tmp_path / "data"


@pytest.fixture
def vectors_file(tmp_path):
    wordings = [w for name in ("music", "science") for w in CROSSNER_DOMAINS[name].values()]
    vocabulary = sorted({word for wording in wordings for word in label_words(wording)})
    rng = random.Random(0)
    rows = [f"{word} {rng.random()} {rng.random()} {rng.random()}\n" for word in vocabulary]
    (tmp_path / "vectors.txt").write_text("".join(rows))
    return tmp_path / "vectors.txt"


@pytest.fixture
def flags(data_dir, encoder_folder, tmp_path):
    def flags(**changes):
        settings = {
            "model_name_or_path": encoder_folder("roberta", dropout=0.0),
            "source_domain": "music",
            "target_domain": "science",
            "data_dir": data_dir,
            "output_dir": tmp_path / "out",
            "do_train": True,
            "do_eval": True,
            "max_steps": 3,
            **changes,
        }
        return [str(part) for name, value in settings.items() for part in (f"--{name}", value)]

    return flags


def results(folder, split):
    return json.loads((folder / f"{split}_results.json").read_text())


def test_word_vectors_train_a_boundary_model(flags, vectors_file, tmp_path, cli, data_dir):
    run_crossner.main(flags(label_embeddings="glove", vectors_file=vectors_file, shots=1))
    model = zero_ner.pipeline(tmp_path / "out").model
    assert (model.config.readout, model.config.active_domain) == ("boundary", "science")
    assert model.label_embeddings.shape == (17, 3)
    trained, scored = results(tmp_path / "out", "train"), results(tmp_path / "out", "eval")
    assert (trained["world_size"], trained["train_samples"]) == (1, 6)
    assert scored["eval_university_support"] == 4
    assert {"eval_micro_f1", "eval_macro_f1", "eval_unreachable_entities"} < scored.keys()
    done = cli("evaluate", data_dir / "science/dev.txt", "--model", tmp_path / "out", "--json")
    assert json.loads(done.out)["micro_f1"] == scored["eval_micro_f1"]


def test_a_label_without_a_vector_can_be_given_other_words(flags, vectors_file, tmp_path):
    vectors_file.write_text(vectors_file.read_text().replace("miscellaneous", "other"))
    settings = {"label_embeddings": "numberbatch", "vectors_file": vectors_file}
    with pytest.raises(ValueError, match="no word of 'misc'"):
        run_crossner.main(flags(**settings))
    run_crossner.main(flags(**settings, label_words="misc=other"))
    assert "misc" in zero_ner.pipeline(tmp_path / "out").model.domains["science"]


def test_settings_may_be_a_json_file(data_dir, model_folder, tmp_path):
    settings = {"model_name_or_path": model_folder, "data_dir": data_dir, "output_dir": tmp_path}
    file = tmp_path / "run.json"
    file.write_text(
        json.dumps({**settings, "target_domain": "music", "do_predict": True}, default=str)
    )
    run_crossner.main([str(file)])
    assert results(tmp_path, "predict")["predict_band_support"] == 4


def test_two_processes_evaluate_as_one_does(flags, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    run_python(
        *("-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2),
        *("--main_process_ip", "127.0.0.1", "--main_process_port", port, "run_crossner.py"),
        *flags(
            source_domain="science",
            use_cpu=True,
            max_steps=200,
            learning_rate=3e-3,
            head_learning_rate=1e-2,
            per_device_train_batch_size=2,
        ),
        OMP_NUM_THREADS=1,
    )
    two, one = tmp_path / "out", tmp_path / "one"
    assert results(two, "train")["world_size"] == 2
    assert set(zero_ner.pipeline(two).model.domains) == set(CROSSNER_DOMAINS)
    run_crossner.main(flags(model_name_or_path=two, output_dir=one, do_train=False))
    assert results(one, "eval")["eval_micro_f1"] > 0
    expected = {**results(two, "eval"), "epoch": 0}
    assert results(one, "eval") == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target_domain": "law"}, "Unknown domain 'law'.*music, science"),
        ({"shots": -1}, "--shots must be 0 or more"),
        ({"do_train": False, "do_eval": False}, "nothing to do"),
        ({"vectors_file": "v.txt"}, "needs --label_embeddings"),
        ({"label_words": "nonsense"}, "LABEL=WORDS"),
    ],
)
def test_bad_settings_are_named(flags, changes, message):
    with pytest.raises(ValueError, match=message):
        run_crossner.main(flags(**changes))


def test_crossner_is_downloaded_once(file_server, data_dir, monkeypatch):
    monkeypatch.setattr(crossner_data, "_URL", file_server.url)
    (data_dir / "music").rename(file_server.folder / "music")
    first = crossner_data.load_split("music", "dev", None)
    (file_server.folder / "music" / "dev.txt").unlink()
    assert first == crossner_data.load_split("music", "dev", None)
    assert [record.text for record in first] == [record.text for record in RECORDS[:5]]


def test_shots_fill_each_labels_quota():
    marked = [f"[{i}|common]" for i in range(20)] + ["[a|rare] [b|common]", "nothing"]
    records = [record_of(text) for text in marked]
    drawn = crossner_data.draw_shots(records, 3, seed=1)
    assert Counter(e.label for record in drawn for e in record.entities) == {"common": 3, "rare": 1}
    assert drawn == crossner_data.draw_shots(records, 3, seed=1)
    assert drawn != crossner_data.draw_shots(records, 3, seed=2)
