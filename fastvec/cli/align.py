"""Rotate one set of vectors onto another, and list the words that moved most."""

import argparse
from copy import copy

from fastvec.cli import output, stored
from fastvec.vectors.alignment import Alignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stored.add_input(parser)
    parser.add_argument("target", help="the vectors to rotate them onto")
    parser.add_argument("-n", "--topn", type=int, default=20, metavar="N", help="words to list (default: 20)")
    parser.add_argument(
        "--restrict-vocab",
        type=int,
        default=10000,
        metavar="N",
        help="use the first N shared words (default: 10000)",
    )
    stored.add_output(parser, required=False)
    output.add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.output:
        stored.check_output([arguments.vectors, arguments.target], arguments.output)
    other = copy(arguments)
    other.vectors = arguments.target
    alignment = Alignment(
        stored.open_vectors(arguments), stored.open_vectors(other), arguments.restrict_vocab
    )
    if arguments.output:
        stored.write_output(alignment.aligned(), arguments)
    moved = alignment.moved_most(arguments.topn)
    output.print_rows([{"word": word, "distance": distance} for word, distance in moved], arguments.json)
