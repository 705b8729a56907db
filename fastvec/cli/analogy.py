"""Answer "A is to B as C is to what?", as in: man king woman."""

import argparse

from fastvec.cli import output, stored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stored.add_input(parser)
    parser.add_argument(
        "words", nargs=3, metavar="WORD", help="A, B and C: the answers are nearest to B - A + C"
    )
    parser.add_argument("-n", "--topn", type=int, default=5, metavar="N", help="answers to list (default: 5)")
    parser.add_argument(
        "--cosmul", action="store_true", help="multiply cosines (3CosMul) instead of adding them"
    )
    output.add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    vectors = stored.open_vectors(arguments)
    a, b, c = (stored.key_for(word, vectors) for word in arguments.words)
    ask = vectors.most_similar_cosmul if arguments.cosmul else vectors.most_similar
    output.print_rows(
        [{"word": word, "score": score} for word, score in ask([b, c], [a], arguments.topn)], arguments.json
    )
