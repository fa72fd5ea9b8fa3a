"""What `zero-ner train` on one narrow label gains, and what it costs the model's other labels."""

import argparse
import random
import tempfile

import zero_ner
from label_embeddings.crossner import CROSSNER_DOMAINS
from pipeline_zero import ZeroPipeline
from zero_ner.crossner_data import load_split
from zero_ner.evaluation import evaluate_records
from zero_ner.fine_tuning import fine_tune, parse_training_flags
from zero_ner.records import Entity, Record

_LABEL = "valve code"
_ROWS = 60
_SENTENCES_PER_DOMAIN = 100
# People, cities and order numbers stay unmarked, as in data that was labelled for one purpose.
_TEMPLATES = (
    "{person} replaced {code} at the {city} plant.",
    "{code} is leaking again, so {person} raised order {order}.",
    "Close {code} before the crew from {city} arrives.",
    "Order {order} covers a new seal for {code}.",
    "Pressure fell after {code} stuck open in {city}.",
    "Ask {person} whether {code} passed its test.",
)
_PEOPLE = ("Orla Venn", "Ivo Marsh", "Mara Holt", "Tomas Reyes", "Aiko Sato")
_CITIES = ("Lyon", "Leeds", "Porto", "Denver", "Osaka")


def narrow_record(rng: random.Random) -> Record:
    code = f"{rng.choice(('XV', 'PRV', 'HV', 'CV'))}-{rng.randrange(100, 9999)}"
    text = rng.choice(_TEMPLATES).format(
        person=rng.choice(_PEOPLE),
        city=rng.choice(_CITIES),
        order=f"WO-{rng.randrange(1000, 9999)}",
        code=code,
    )
    return Record(text, [Entity(text.index(code), text.index(code) + len(code), _LABEL)])


def report(stage: str, ner: ZeroPipeline, narrow: list[Record], data_dir: str | None) -> None:
    broad = [
        evaluate_records(ner, load_split(name, "dev", data_dir)[:_SENTENCES_PER_DOMAIN], labels)
        for name, labels in CROSSNER_DOMAINS.items()
    ]
    own = evaluate_records(ner, narrow)["micro_f1"]
    others = sum(scores["micro_f1"] for scores in broad) / len(broad)
    print(f"{stage}: {_LABEL} {100 * own:.1f}, CrossNER dev sample {100 * others:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the trainer.")
    parser.add_argument("--data_dir", help="a copy of CrossNER's ner_data (default: download)")
    arguments, flags = parser.parse_known_args()

    rng = random.Random(0)
    training, unseen = ([narrow_record(rng) for _ in range(_ROWS)] for _ in range(2))
    ner = zero_ner.pipeline()
    report("Before", ner, unseen, arguments.data_dir)
    with tempfile.TemporaryDirectory() as folder:
        fine_tune(ner.model, parse_training_flags(flags, folder), training, None, None, "valves")
        report("After", zero_ner.pipeline(folder), unseen, arguments.data_dir)


if __name__ == "__main__":
    main()
