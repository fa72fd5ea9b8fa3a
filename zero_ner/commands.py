"""What each `zero-ner` command does. Input is checked before the model is loaded."""

import json
import logging
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import Any

from transformers.utils.logging import set_tqdm_hook

from queries_zero import checked_threshold
from zero_ner.errors import one_line_errors
from zero_ner.label_files import Labels, read_labels, split_labels
from zero_ner.loading import load_model, pipeline
from zero_ner.readers import read_plain, read_records
from zero_ner.records import Record
from zero_ner.terminal import format_scores
from zero_ner.text_files import STDIN
from zero_ner.writers import check_output_file, check_output_folder, choose_formatter, write_output

logger = logging.getLogger(__name__)

_SECONDS_BEFORE_PROGRESS_BAR = 2


def _given_labels(arguments: Namespace) -> Labels | None:
    if arguments.labels is not None:
        return split_labels(arguments.labels)
    return None if arguments.labels_file is None else read_labels(arguments.labels_file)


def _read(path: str, arguments: Namespace, *, labelled: bool) -> list[Record]:
    return read_records(
        path,
        labelled=labelled,
        input_format=arguments.input_format,
        encoding=arguments.encoding,
        column=arguments.column,
        lines=not labelled and arguments.lines,
    )


def tag(arguments: Namespace) -> None:
    labels, threshold = _given_labels(arguments), checked_threshold(arguments.threshold)
    formatter = choose_formatter(arguments.format, arguments.output)
    files = arguments.files
    if not files and not arguments.text:
        if sys.stdin.isatty():
            raise ValueError("There is nothing to tag. Give a file, --text, or text in a pipe.")
        files = [STDIN]
    records = [
        r for text in arguments.text for r in read_plain(text, "text", lines=arguments.lines)
    ]
    records += [record for path in files for record in _read(path, arguments, labelled=False)]
    if arguments.output is not None:
        check_output_file(arguments.output, [*files, *filter(None, [arguments.labels_file])])
    results = pipeline(arguments.model)(
        [record.text for record in records],
        labels=labels,
        domain=arguments.domain,
        threshold=threshold,
        progress_bar=True,
    )
    write_output(map(formatter, records, results), arguments.output)


def evaluate(arguments: Namespace) -> None:
    from zero_ner.evaluation import evaluate_records

    labels, threshold = _given_labels(arguments), checked_threshold(arguments.threshold)
    records = _read(arguments.file, arguments, labelled=True)
    ner = pipeline(arguments.model)
    scores = evaluate_records(ner, records, labels, arguments.domain, threshold)
    report = json.dumps(scores, indent=2) + "\n" if arguments.json else format_scores(scores)
    write_output([report], None)


def train(arguments: Namespace) -> None:
    from zero_ner.fine_tuning import fine_tune, parse_training_flags

    labels = _given_labels(arguments)
    records = _read(arguments.file, arguments, labelled=True)
    eval_records = _read(arguments.eval, arguments, labelled=True) if arguments.eval else None
    training = parse_training_flags(arguments.training_flags, arguments.output)
    if not training.resume_from_checkpoint:
        check_output_folder(arguments.output)
    model = load_model(arguments.model)
    with redirect_stdout(sys.stderr):  # Trainer prints its logs
        scores = fine_tune(model, training, records, eval_records, labels, arguments.domain)
    if training.should_save:
        logger.info("Saved the model in %s.", arguments.output)
        if scores:
            write_output([format_scores(scores)], None)


def export(arguments: Namespace) -> None:
    check_output_folder(arguments.folder)
    load_model(arguments.model).save_pretrained(arguments.folder)
    logger.info("Saved the model in %s.", arguments.folder)


def _bar_for_long_work(make_bar: Any, args: tuple, options: dict[str, Any]) -> Any:
    return make_bar(*args, **{"delay": _SECONDS_BEFORE_PROGRESS_BAR, **options})


def run(arguments: Namespace) -> None:
    set_tqdm_hook(_bar_for_long_work)
    # The Hub's client warns of each retry, and the failure is then reported in one line.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("zero_ner").setLevel(logging.INFO)
    commands = {"tag": tag, "evaluate": evaluate, "train": train, "export": export}
    with one_line_errors("zero-ner"):
        commands[arguments.command](arguments)
