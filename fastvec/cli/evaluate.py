"""Score vectors on files of analogy questions or of rated word pairs."""

import argparse

from fastvec.cli import output, stored
from fastvec.corpus import TextFiles


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stored.add_input(parser)
    parser.add_argument(
        "sets",
        nargs="+",
        help="files or folders: four words a line under ': section' lines, or two words and a rating",
    )
    parser.add_argument(
        "--restrict-vocab",
        type=int,
        default=300000,
        metavar="N",
        help="use only the first N words (default: 300000)",
    )
    parser.add_argument("--case-sensitive", action="store_true", help="match words in their own case")
    output.add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    files, vectors = TextFiles(arguments.sets).files(), stored.open_vectors(arguments)
    scores = [
        vectors.evaluate(path, arguments.restrict_vocab, not arguments.case_sensitive, arguments.encoding)
        for path in files
    ]
    output.print_rows([score._asdict() for score in scores], arguments.json)
