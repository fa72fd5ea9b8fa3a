"""Calibrate the result of `recipe.train`, and write it into the package as the bundled model."""

import argparse
import json
import random
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import load_file, save_file

from label_embeddings.crossner import CROSSNER_DOMAINS
from recipe.calibration import DevSet, calibrate, read_texts
from recipe.passages import read_everyday, read_rows
from recipe.train import BASE
from zero_ner.bundled import SETTINGS_FILE, WEIGHTS_FILE, assemble
from zero_ner.crossner_data import load_split
from zero_ner.records import join_tokens, labels_of

_HELD_OUT_CORPORA = ("slurp", "bc5cdr", "wnut17")
_SENTENCES_PER_SET = 300
_PASSAGES_FOR_MEAN = 600
# On the dev sets, typing less likely spans took half as many markers again and gained nothing.
_PROPOSAL_THRESHOLD = 0.2


def dev_sets(corpora: Path, crossner: str | None) -> list[DevSet]:
    sets = [
        DevSet(load_split(name, "dev", crossner), words) for name, words in CROSSNER_DOMAINS.items()
    ]
    for name in _HELD_OUT_CORPORA:
        rows = read_rows(corpora / name / "dev.jsonl.gz")
        records = [join_tokens(row["tokens"], row["spans"]) for row in rows]
        sets.append(DevSet(records, {label: label for label in labels_of(records)}))
    rng = random.Random(0)
    return [DevSet(rng.sample(dev.records, _SENTENCES_PER_SET), dev.wordings) for dev in sets]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run_dir", type=Path, required=True, help="recipe.train's output_dir")
    parser.add_argument("--data_dir", type=Path, required=True, help="as for recipe.train")
    parser.add_argument("--crossner_dir", help="a copy of CrossNER's ner_data (default: download)")
    arguments = parser.parse_args()

    trained = load_file(arguments.run_dir / "trained.safetensors")
    weights = {name.removesuffix(".default.weight"): t.half() for name, t in trained.items()}
    model = assemble(BASE, weights, {})
    passages = random.Random(0).sample(read_everyday().passages, _PASSAGES_FOR_MEAN)
    reading = read_texts(model, [passage.text for passage in passages])
    mean_span = reading.vectors[reading.proposals > 0].mean(dim=0)
    chosen = calibrate(model, mean_span, dev_sets(arguments.data_dir, arguments.crossner_dir))

    # The FCN ends in this bias, so centring costs nothing when tagging.
    weights["fcn.norm.bias"] = weights["fcn.norm.bias"].float() - chosen.centring * mean_span
    save_file(weights, WEIGHTS_FILE)
    manifest = json.loads((arguments.run_dir / "manifest.json").read_text(encoding="utf-8"))
    settings = {
        "base": asdict(BASE),
        "config": {
            "proposal_threshold": _PROPOSAL_THRESHOLD,
            "proposal_weight": chosen.proposal_weight,
            "score_bias": chosen.score_bias,
        },
        "training": {**manifest, "centring": chosen.centring},
    }
    SETTINGS_FILE.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
