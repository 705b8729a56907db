"""Write vectors in another format, all of them or some."""

import argparse

from fastvec.cli import stored
from fastvec.io.decoding import read_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stored.add_input(parser)
    stored.add_output(parser)
    parser.add_argument(
        "--keys", metavar="FILE", help="keep only the words listed in this file, one on each line"
    )


def run(arguments: argparse.Namespace) -> None:
    stored.check_output([arguments.vectors], arguments.output)
    keys = read_words(arguments.keys, arguments.encoding) if arguments.keys else None
    stored.write_output(stored.open_input(arguments, mmap=None, keys=keys), arguments)
