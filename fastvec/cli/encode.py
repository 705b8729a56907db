"""Read a corpus once and save it as ids, which `train` opens at once."""

import argparse

from fastvec.cli import corpus_options
from fastvec.cli.files import Files
from fastvec.core.display import note
from fastvec.corpus import Corpus
from fastvec.models import exporting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    corpus_options.add_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="file to write; if it ends in .txt, the tokens as text",
    )


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    return Files(corpus_options.inputs(arguments), outputs=[arguments.output])


def run(arguments: argparse.Namespace) -> None:
    """Read the corpus and write it."""
    format = exporting.choose_format(Corpus, arguments.output)
    corpus = corpus_options.read_corpus(arguments)
    exporting.save_or_rescue(
        corpus, arguments.output, format, files(arguments).spare_folders(arguments.output)
    )
    if not arguments.quiet:
        note(
            f"Wrote {arguments.output}: {len(corpus):,} sentences, {corpus.token_count:,} tokens, "
            f"{len(corpus.counts):,} words"
        )
