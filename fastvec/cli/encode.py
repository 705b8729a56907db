"""Read a corpus once and save it as ids, which `train` opens at once."""

import argparse
import sys

from fastvec.cli import reading, stored
from fastvec.corpus import TextFiles
from fastvec.io.paths import plain_suffix


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading.add_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="file to write; if it ends in .txt, the tokens as text",
    )


def run(arguments: argparse.Namespace) -> None:
    stored.check_output(TextFiles(arguments.corpus).files(), arguments.output)
    corpus = reading.read_corpus(arguments)
    (corpus.save_text if plain_suffix(arguments.output) == ".txt" else corpus.save)(arguments.output)
    if not arguments.quiet:
        print(f"Wrote {arguments.output}: {repr(corpus).strip('<>')}", file=sys.stderr)
