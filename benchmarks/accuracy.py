"""Zero-shot F1 on CrossNER through the public pipeline, with the speed and peak memory."""

import argparse
import resource
import sys
import time
from statistics import fmean

import torch

import zero_ner
from label_embeddings.crossner import CROSSNER_DOMAINS
from zero_ner.crossner_data import load_split
from zero_ner.evaluation import predict_entities, score_predictions


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--data_dir", help="a copy of CrossNER's ner_data (default: download)")
    parser.add_argument("--model", help="default: the bundled model")
    parser.add_argument("--dtype", help="default: float32")
    arguments = parser.parse_args()

    ner = zero_ner.pipeline(arguments.model, dtype=arguments.dtype)
    measures = ("micro_precision", "micro_recall", "micro_f1", "macro_f1")
    rows, sentences, unreachable, seconds = [], 0, 0, 0.0
    print("| Domain | Precision | Recall | Micro F1 | Macro F1 |\n" + "| --- " * 5 + "|")
    for domain, plain_names in CROSSNER_DOMAINS.items():
        records = load_split(domain, arguments.split, arguments.data_dir)
        start = time.perf_counter()
        predicted = predict_entities(ner, records, labels=plain_names)
        seconds += time.perf_counter() - start
        scores = score_predictions(predicted, records, ner.model)
        sentences += len(records)
        unreachable += scores["unreachable_entities"]
        rows.append([100 * scores[measure] for measure in measures])
        print(f"| {domain} |", *(f"{value:.1f} |" for value in rows[-1]), flush=True)
    print("| Mean |", *(f"{fmean(column):.1f} |" for column in zip(*rows, strict=True)))
    print(f"\nUnreachable entities, counted as misses: {unreachable}")
    print(f"{sentences / seconds:.1f} sentences a second on {torch.get_num_threads()} threads")
    print(f"Peak memory: {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main()
