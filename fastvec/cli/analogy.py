"""Answer "A is to B as C is to what?", as in: man king woman."""

import argparse

from fastvec.cli import options, printing, vector_options
from fastvec.cli.files import Files
from fastvec.explore.typed_words import TypedWords


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    vector_options.add_input(parser)
    parser.add_argument(
        "words", nargs=3, metavar="WORD", help="A, B and C: the answers are nearest to B - A + C"
    )
    options.add_topn(parser, 5, "answers to list")
    parser.add_argument(
        "--cosmul", action="store_true", help="multiply cosines (3CosMul) instead of adding them"
    )
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads."""
    return Files(vector_options.inputs(arguments.vectors))


def run(arguments: argparse.Namespace) -> None:
    """Print the best answers."""
    vectors = vector_options.open_vectors(arguments.vectors, arguments)
    a, b, c = map(TypedWords(vectors).key_for, arguments.words)
    if arguments.cosmul:
        answers = vectors.most_similar_cosmul(positive=[b, c], negative=[a], topn=arguments.topn)
    else:
        answers = vectors.most_similar(positive=[b, c], negative=[a], topn=arguments.topn)
    printing.print_rows([{"word": word, "score": score} for word, score in answers], arguments.json)
