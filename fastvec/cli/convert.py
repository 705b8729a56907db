"""Write vectors in another format, all of them or some."""

import argparse

from fastvec.cli import vector_options
from fastvec.cli.files import Files
from fastvec.core.display import note
from fastvec.explore.typed_words import TypedWords, possible_keys
from fastvec.io.decoding import read_words
from fastvec.models import exporting
from fastvec.vectors import KeyedVectors
from fastvec.vectors.loading import vectors_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    vector_options.add_input(parser)
    vector_options.add_output(parser)
    parser.add_argument(
        "--keys", metavar="FILE", help="keep only the words listed in this file, one on each line"
    )


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    return Files([*vector_options.inputs(arguments.vectors), arguments.keys], outputs=[arguments.output])


def _listed_vectors(arguments: argparse.Namespace) -> KeyedVectors:
    words = read_words(arguments.keys, arguments.encoding)
    candidates = vector_options.open_file(arguments.vectors, arguments, possible_keys(words))
    typed_words = TypedWords(vectors_of(candidates, arguments.vectors))
    missing = [word for word in words if typed_words.find(word) is None]
    if len(missing) == len(words):
        raise ValueError(f"none of the {len(words):,} words in {arguments.keys} has a vector")
    if missing:
        note(f"{len(missing):,} of the {len(words):,} words have no vector, such as {missing[0]!r}")
    return typed_words.select(words)


def run(arguments: argparse.Namespace) -> None:
    """Read the file and write it again."""
    if arguments.format is None:
        exporting.refuse_foreign_suffix(arguments.output)
    if arguments.keys is None:
        exporting.save(
            vector_options.open_file(arguments.vectors, arguments), arguments.output, arguments.format
        )
    else:
        exporting.save(_listed_vectors(arguments), arguments.output, arguments.format)
