"""List the nearest neighbours of words."""

import argparse

from fastvec.cli import output, stored


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stored.add_input(parser)
    parser.add_argument("words", nargs="+", help="words to look up, each on its own")
    parser.add_argument(
        "-n", "--topn", type=int, default=10, metavar="N", help="neighbours of each (default: 10)"
    )
    parser.add_argument(
        "--documents", action="store_true", help="look up a doc2vec model's tags, such as line numbers from 0"
    )
    output.add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    vectors = stored.open_vectors(arguments)
    keys = [stored.key_for(word, vectors) for word in arguments.words]
    rows = [
        {"query": word, "word": neighbour, "cosine": score}
        for word, key in zip(arguments.words, keys, strict=True)
        for neighbour, score in vectors.most_similar([key], topn=arguments.topn)
    ]
    output.print_rows(rows, arguments.json)
