import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from safetensors.torch import load_file

from tests.tiny import RECORDS, as_results

ROOT = Path(__file__).parent.parent


def spans(entities):
    return [(e["start"], e["end"], e["entity_group"]) for e in entities]


def words(entities):
    return [(e["word"], e["entity_group"]) for e in entities]


def assert_same(found, expected):
    assert expected
    assert spans(found) == spans(expected)
    assert [e["score"] for e in found] == pytest.approx([e["score"] for e in expected], rel=1e-3)


def weights_of(folder):
    return load_file(Path(folder, "model.safetensors"))


def write_jsonl(path, records=RECORDS):
    lines = [json.dumps({"text": r.text, "entities": as_results(r)}) + "\n" for r in records]
    path.write_text("".join(lines))
    return path


def run_python(*arguments, cwd=ROOT, check=True, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert not (check and done.returncode), done.stderr
    return done


def run_without_project(script, folder, *arguments):
    """Offline and with an empty cache. `-S` leaves out the hook of the editable install."""
    guard = "import importlib.util; assert not importlib.util.find_spec('modeling_zero')\n"
    return run_python(
        *("-S", "-c", guard + script, *arguments),
        cwd=folder,
        PYTHONPATH=sysconfig.get_path("purelib"),
        HF_HOME=folder / "empty-cache",
        HF_HUB_OFFLINE=1,
    )
