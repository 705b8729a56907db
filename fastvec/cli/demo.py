"""Train on the Python standard library's docstrings and comments, and show some neighbours."""

import argparse
import time

from fastvec._native import simd
from fastvec.cli.train import speed_of
from fastvec.corpus.stdlib import standard_library_sentences
from fastvec.models import Word2Vec

SHOWN = ("socket", "month", "thread", "integer", "directory", "encoding")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", default=SHOWN, help="words whose neighbours to show")


def run(arguments: argparse.Namespace) -> None:
    print("Reading the docstrings and comments of Python's standard library ...", flush=True)
    sentences = list(standard_library_sentences())
    started = time.perf_counter()
    model = Word2Vec(sentences, sg=1, alpha=0.05, epochs=10)
    speed = speed_of(model, time.perf_counter() - started)
    print(f"Trained {speed} on {model.workers} threads with {simd.active()}.\n")
    for word in arguments.words:
        known = word in model.wv
        found = (
            ", ".join(key for key, _ in model.wv.most_similar(word, topn=6))
            if known
            else "(not in this text)"
        )
        print(f"{word:>12} -> {found}")
