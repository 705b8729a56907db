"""Rotate one set of vectors onto another, and list the words that moved most."""

import argparse

from fastvec.cli import options, printing, vector_options
from fastvec.cli.files import Files
from fastvec.models import exporting
from fastvec.vectors import KeyedVectors
from fastvec.vectors.alignment import Alignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    vector_options.add_input(parser)
    parser.add_argument("target", help="the vectors to rotate them onto")
    options.add_topn(parser, 20, "words to list")
    parser.add_argument(
        "--neighbours",
        type=options.count,
        default=3,
        metavar="N",
        help="neighbours to show for each, before and after (default: 3)",
    )
    parser.add_argument(
        "--restrict-vocab",
        type=int,
        default=10000,
        metavar="N",
        help="use the first N shared words (default: 10000)",
    )
    vector_options.add_output(parser, required=False)
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    inputs = vector_options.inputs(arguments.vectors) + vector_options.inputs(arguments.target)
    return Files(inputs, outputs=[arguments.output])


def run(arguments: argparse.Namespace) -> None:
    """Print the words that moved most, and write the rotated vectors if asked to."""
    if arguments.output:
        exporting.choose_format(KeyedVectors, arguments.output, arguments.format)
    source = vector_options.open_vectors(arguments.vectors, arguments)
    target = vector_options.open_vectors(arguments.target, arguments)
    alignment = Alignment(source, target, arguments.restrict_vocab)
    if arguments.output:
        exporting.save(alignment.aligned(), arguments.output, arguments.format)
    changes = alignment.changes(arguments.topn, arguments.neighbours)
    printing.print_rows([change._asdict() for change in changes], arguments.json, decimals={"z_score": 1})
