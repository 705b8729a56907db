"""Train on the Python standard library's docstrings and comments, and show some neighbours."""

import argparse
import time

from fastvec._native import simd
from fastvec.auto.training import train
from fastvec.cli.files import Files
from fastvec.cli.train import describe_speed
from fastvec.corpus.stdlib import standard_library_sentences
from fastvec.explore.typed_words import TypedWords

DEFAULT_WORDS = ("socket", "month", "thread", "integer", "directory", "encoding")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("words", nargs="*", default=DEFAULT_WORDS, help="words whose neighbours to show")


def files(arguments: argparse.Namespace) -> Files:
    """Declare that the command touches none of the user's files."""
    return Files()


def run(arguments: argparse.Namespace) -> None:
    """Train, and print each word's neighbours."""
    print("Reading the docstrings and comments of Python's standard library ...", flush=True)
    sentences = list(standard_library_sentences())
    started = time.perf_counter()
    model = train(sentences)
    speed = describe_speed(model, time.perf_counter() - started)
    print(f"Trained {speed} on {model.workers} threads with {simd.active()}.\n")

    typed_words = TypedWords(model.wv)
    for word in arguments.words:
        key = typed_words.find(word)
        if key is None:
            print(f"{word:>12} -> (not in this text)")
        else:
            neighbours = [str(neighbour) for neighbour, _ in model.wv.most_similar([key], topn=6)]
            print(f"{word:>12} -> {', '.join(neighbours)}")
