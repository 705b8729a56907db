"""Score vectors on files of analogy questions or of rated word pairs."""

import argparse

from fastvec.cli import options, printing, vector_options
from fastvec.cli.files import Files
from fastvec.corpus import TextFiles


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    vector_options.add_input(parser)
    parser.add_argument(
        "sets",
        nargs="+",
        help="files or folders: analogies of four words a line, or pairs of words with a rating",
    )
    parser.add_argument(
        "--restrict-vocab",
        type=options.count,
        default=300000,
        metavar="N",
        help="use only the first N words (default: 300000)",
    )
    parser.add_argument("--case-sensitive", action="store_true", help="match words in their own case")
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads."""
    return Files([*vector_options.inputs(arguments.vectors), *arguments.sets])


def run(arguments: argparse.Namespace) -> None:
    """Print a score for each set."""
    paths = TextFiles(arguments.sets).files()
    if not paths:
        raise ValueError(f"there is no evaluation set in {', '.join(arguments.sets)}")
    vectors = vector_options.open_vectors(arguments.vectors, arguments)
    rows = []
    for path in paths:
        score = vectors.evaluate(
            path,
            restrict_vocab=arguments.restrict_vocab,
            case_insensitive=not arguments.case_sensitive,
            encoding=arguments.encoding,
        )
        rows.append(score._asdict())
    printing.print_rows(rows, arguments.json)
