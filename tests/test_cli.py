import io
import json
import socket
import sys

import pytest
import torch

import zero_ner
from tests.helpers import assert_same, run_python, weights_of, write_jsonl
from tests.tiny import SENTENCE, new_model


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tag(cli, model_folder):
    return lambda *arguments: cli("tag", "--model", model_folder, "--threshold", 0, *arguments)


def records_of(output):
    return [json.loads(line) for line in output.splitlines()]


def test_help_does_not_import_torch():
    done = run_python("-X", "importtime", "-m", "zero_ner_cli", "tag", "--help")
    assert "--labels" in done.stdout
    assert "argparse" in done.stderr
    assert "torch" not in done.stderr


def test_a_pipe_gets_the_pipelines_results(tag, ner):
    done = tag("--text", SENTENCE, "--labels", "port city, ship")
    (record,) = records_of(done.out)
    assert (record["source"], record["text"], done.err) == ("text", SENTENCE, "")
    assert_same(record["entities"], ner(SENTENCE, labels=["port city", "ship"], threshold=0))


def test_a_terminal_gets_highlighted_text(tag, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "m[Lyon | city]\x1b[0m\n" in tag("--text", "Lyon", "--labels", "city").out


def test_inputs_keep_their_order_and_fields(tag, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("Ivo\n\nLyon\n")
    (tmp_path / "b.jsonl").write_text('{"id": 7, "text": "x", "source": "web", "entities": 1}')
    (tmp_path / "c.conll").write_text("Port B-city\nSaid\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"piped")))
    records = records_of(tag("a.txt", "b.jsonl", "--lines", "c.conll", "-").out)
    assert [(record["source"], record["text"]) for record in records] == [
        ("a.txt:1", "Ivo"),
        ("a.txt:2", ""),
        ("a.txt:3", "Lyon"),
        ("web", "x"),
        ("c.conll:1", "Port Said"),
        ("stdin:1", "piped"),
    ]
    assert records[3]["id"] == 7
    assert records[3]["entities"][0]["word"] == "x"


@pytest.mark.parametrize("output", ["out.jsonl", "out.conll"])
def test_tagged_records_can_be_evaluated(tag, cli, model_folder, tmp_path, output):
    write_jsonl(tmp_path / "in.jsonl")
    assert tag("in.jsonl", "--output", output).out == ""
    done = cli("evaluate", output, "--model", model_folder, "--threshold", 0, "--json")
    scores = json.loads(done.out)
    assert scores["micro_f1"] == scores["macro_f1"] == 1.0


def test_evaluate_scores_only_the_labels_asked_for(cli, model_folder, tmp_path, caplog):
    file = write_jsonl(tmp_path / "in.jsonl")
    done = cli("evaluate", file, "--model", model_folder, "--labels", "city")
    assert [line.split()[0] for line in done.out.splitlines()] == [
        "label",
        "city",
        "micro",
        "macro",
    ]
    assert "['person']" in caplog.text


def test_evaluate_says_that_codes_need_words(cli, model_folder, tmp_path, caplog):
    (tmp_path / "a.conll").write_text("Ivo B-PER\nleft O\nLyon B-city\n")
    assert cli("evaluate", "a.conll", "--model", model_folder, "--threshold", 1).code == 0
    assert "No entity of ['PER']" in caplog.text


def test_train_learns_the_records(cli, encoder_folder, tmp_path):
    encoder = encoder_folder("roberta", dropout=0.0)
    new_model(encoder, proposal_threshold=0.05).save_pretrained("old")
    file = write_jsonl(tmp_path / "in.jsonl")
    (tmp_path / "labels.json").write_text('{"city": "town"}')
    flags = ["--max_steps", 200, "--learning_rate", 3e-3, "--head_learning_rate", 1e-2]
    done = cli(
        *("train", file, "--model", "old", "--output", "new", "--eval", file),
        *("--labels-file", "labels.json", "--bf16", "false", *flags),
    )
    assert done.out.startswith("label")
    assert json.loads(cli("evaluate", file, "--model", "new", "--json").out)["micro_f1"] == 1.0
    config = zero_ner.pipeline("new").model.config
    assert (config.active_domain, config.domains[-1]["wordings"]) == ("custom", ["town", "person"])
    assert not list((tmp_path / "new").glob("checkpoint-*"))


def test_export_copies_the_model(cli, model_folder):
    assert cli("export", "copy", "--model", model_folder).code == 0
    torch.testing.assert_close(weights_of("copy"), weights_of(model_folder))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "missing.txt"], "missing.txt: No such file"),
        (["tag", "--text", "x", "--domain", "law"], "Unknown domain 'law'"),
        (["tag", "--text", "x", "--labels", " , "], "labels is empty"),
        (["tag", "--text", "x", "--labels", ""], "labels is empty"),
        (["tag", "--text", "x", "--labels", "a", "--domain", "travel"], "not allowed with"),
        (["tag", "--text", "x", "--lables", "a"], "unrecognized arguments: '--lables'"),
        (["tag", "--text", "x", "--model", "./no/such/model"], "no model folder"),
        (["tag", "--text", "x", "--model", "."], "no config.json"),
        (["tag", "bad.jsonl"], "bad.jsonl, line 2: not valid JSON"),
        (["tag", "bad.jsonl", "--column", "body"], "'text' would be overwritten"),
        (["tag", "in.jsonl", "--output", "./in.jsonl"], "also an input"),
        (["tag", "in.jsonl", "--output", "out.xlsx"], "no known extension"),
        (["evaluate", "in.jsonl", "--labels", "dish"], "None of the labels"),
        (["evaluate", "in.jsonl", "--domain", "law"], "Unknown domain 'law'"),
        (["train", "in.jsonl", "--output", "."], "already exists"),
        (["train", "in.jsonl", "--output", "new", "--epochs", "3"], "--epochs"),
        (
            ["train", "in.jsonl", "--output", "new", "--resume_from_checkpoint", "."],
            "no checkpoint",
        ),
        (["export", "in.jsonl"], "already exists"),
    ],
)
def test_bad_input_gives_one_line(cli, model_folder, tmp_path, arguments, message):
    write_jsonl(tmp_path / "in.jsonl")
    (tmp_path / "bad.jsonl").write_text('{"text": "x", "body": "y"}\n{oops\n')
    done = cli(arguments[0], "--model", model_folder, *arguments[1:])
    assert done.code != 0
    assert done.out == ""
    assert message in done.err
    assert done.err.count("\n") == 1


@pytest.mark.parametrize("model", [[], ["--model", "someone/model"]], ids=["bundled", "named"])
def test_an_unreachable_hub_gives_one_line(tmp_path, model):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        done = run_python(
            *("-m", "zero_ner_cli", "tag", "--text", "x", *model),
            check=False,
            HF_ENDPOINT=f"http://127.0.0.1:{not_listening.getsockname()[1]}",
            HF_HUB_CACHE=tmp_path,
            HF_HUB_OFFLINE=0,
        )
    assert done.returncode == 1
    assert "Hugging Face Hub" in done.stderr
    assert done.stderr.count("\n") == 1
