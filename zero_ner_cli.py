"""The `zero-ner` command line. It is outside the package, whose import loads torch."""

import argparse
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

_LABELLED_FILE = "labelled records, as JSON Lines or CoNLL; - reads standard input"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See {self.prog} --help.\n")


def _add_labels(parser: argparse.ArgumentParser, *, domain: bool) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--labels", metavar='"A,B C"', help="entity types, with commas between")
    choice.add_argument(
        "--labels-file", metavar="FILE", help="one label a line, or JSON that maps labels to words"
    )
    if domain:
        choice.add_argument("--domain", metavar="NAME", help="a label set stored in the model")


def _add_reading(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--column", metavar="NAME", help="the JSON field that holds the text")
    parser.add_argument("--input-format", choices=formats, help="default: by the extension")
    parser.add_argument("--encoding", help="default: UTF-8, UTF-16 or Windows-1252, as it fits")


def _add_threshold(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threshold", type=float, default=0.5, help="the score to exceed (default: %(default)s)"
    )


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="zero-ner", description="Find entities of any types that you name.")
    parser.add_argument("--version", action="version", version=version("zero-ner"))
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, allow_abbrev=False
        )
        command.add_argument("--model", help="a folder or a Hub id (default: the bundled model)")
        return command

    tag = add_command("tag", "Find entities in text.")
    tag.add_argument(
        "files", nargs="*", metavar="FILE", help=".txt, .jsonl or .conll; - reads standard input"
    )
    tag.add_argument("--text", action="append", default=[], help="a text to tag")
    _add_labels(tag, domain=True)
    _add_threshold(tag)
    tag.add_argument("--lines", action="store_true", help="each line of plain text is a record")
    _add_reading(tag, ("text", "jsonl", "conll"))
    tag.add_argument("--output", metavar="FILE", help="default: standard output")
    tag.add_argument(
        "--format",
        choices=("jsonl", "conll", "text"),
        help="of the output (default: by its extension; text on a terminal; else jsonl)",
    )

    evaluate = add_command("evaluate", "Score a model on labelled records.")
    evaluate.add_argument("file", metavar="FILE", help=_LABELLED_FILE)
    _add_labels(evaluate, domain=True)
    _add_threshold(evaluate)
    _add_reading(evaluate, ("jsonl", "conll"))
    evaluate.add_argument("--json", action="store_true", help="print the scores as JSON")

    train = add_command(
        "train",
        "Fine-tune a model on labelled records.",
        "It also takes --head_learning_rate, --freeze_encoder and any flag of transformers' "
        "TrainingArguments, such as --num_train_epochs and --learning_rate.",
    )
    train.add_argument("file", metavar="FILE", help=_LABELLED_FILE)
    train.add_argument("--output", required=True, metavar="FOLDER", help="where the model goes")
    train.add_argument("--eval", metavar="FILE", help="labelled records to score the result on")
    _add_labels(train, domain=False)
    train.add_argument(
        "--domain", default="custom", metavar="NAME", help="the name to store the labels under"
    )
    _add_reading(train, ("jsonl", "conll"))

    export = add_command("export", "Write a complete model folder, which loads offline.")
    export.add_argument("folder", metavar="FOLDER", help="a new or empty folder")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    parser = build_parser()
    arguments, extras = parser.parse_known_args(argv)
    if arguments.command == "train":
        arguments.training_flags = extras
    elif arguments.command == "tag" and not any(e.startswith("-") and e != "-" for e in extras):
        arguments.files += extras  # files that come after an option
    elif extras:
        parser.error(f"unrecognized arguments: {' '.join(map(repr, extras))}")

    from zero_ner.commands import run

    run(arguments)


if __name__ == "__main__":
    main()
