"""List the nearest neighbours of words."""

import argparse

from fastvec.cli import options, printing, vector_options
from fastvec.cli.files import Files
from fastvec.explore.typed_words import TypedWords
from fastvec.models import Doc2Vec
from fastvec.vectors import KeyedVectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    vector_options.add_input(parser)
    parser.add_argument("words", nargs="+", help="words to look up, each on its own")
    options.add_topn(parser, 10, "neighbours of each")
    parser.add_argument(
        "--documents", action="store_true", help="look up a doc2vec model's tags, such as line numbers from 0"
    )
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads."""
    return Files(vector_options.inputs(arguments.vectors))


def _document_vectors(arguments: argparse.Namespace) -> KeyedVectors:
    if arguments.limit is not None:
        raise ValueError("--limit is for words, and does not go with --documents")
    model = vector_options.open_file(arguments.vectors, arguments)
    if not isinstance(model, Doc2Vec):
        raise ValueError(
            f"--documents needs a doc2vec model, but {arguments.vectors} holds {type(model).__name__}"
        )
    return model.dv


def run(arguments: argparse.Namespace) -> None:
    """Print each word's neighbours."""
    if arguments.documents:
        vectors = _document_vectors(arguments)
    else:
        vectors = vector_options.open_vectors(arguments.vectors, arguments)
    keys = list(map(TypedWords(vectors).key_for, arguments.words))
    rows = []
    for word, key in zip(arguments.words, keys, strict=True):
        for neighbour, cosine in vectors.most_similar([key], topn=arguments.topn):
            rows.append({"query": word, "word": neighbour, "cosine": cosine})
    printing.print_rows(rows, arguments.json)
