"""Train word vectors on text files."""

import argparse
import inspect
import os
import sys
import time
from typing import Any

from fastvec.corpus import TextFiles
from fastvec.files import check_writable, plain_suffix
from fastvec.models import Word2Vec

# Better than gensim's defaults, and faster: see docs/benchmarks.md.
RECIPE: dict[str, Any] = {"sg": 1, "alpha": 0.05, "sample": 1e-4}

OPTIONS: dict[str, tuple[type, str]] = {
    "vector_size": (int, "dimensions of each vector"),
    "window": (int, "farthest distance between a word and its context"),
    "min_count": (int, "leave out words that occur fewer times"),
    "max_final_vocab": (int, "raise the minimum count until at most this many words are left"),
    "max_vocab_size": (int, "keep only this many of the commonest words"),
    "epochs": (int, "passes over the corpus"),
    "alpha": (float, "learning rate at the start"),
    "min_alpha": (float, "learning rate at the end"),
    "sample": (float, "thin out words more frequent than this share of the text; 0 keeps all"),
    "sg": (int, "1 for skip-gram, 0 for CBOW"),
    "hs": (int, "1 to train hierarchical softmax as well; with --negative 0, alone"),
    "negative": (int, "noise words for each prediction"),
    "ns_exponent": (float, "noise words are drawn by their count to this power"),
    "cbow_mean": (int, "1 to average CBOW's context, 0 to sum it"),
    "shrink_windows": (int, "1 to draw each window's radius, 0 to use the full window"),
    "seed": (int, "with one worker, the same seed gives the same vectors"),
    "workers": (int, "threads (default: all usable cores)"),
    "temp_dir": (str, "folder for the encoded corpus (default: the system's)"),
    "encoding": (str, "encoding of the text"),
    "errors": (str, "what to do with bad bytes: strict, replace or ignore"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        nargs="+",
        help="files or folders, perhaps compressed: a sentence on each line, white space between words",
    )
    parser.add_argument(
        "-o", "--output", required=True, help="file to write: word2vec binary if it ends in .bin, else text"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    parameters = inspect.signature(Word2Vec).parameters
    for name, (kind, text) in OPTIONS.items():
        default = RECIPE.get(name, parameters[name].default)
        shown = "" if default is None else f" (default: {kind(default)})"
        metavar = {int: "N", float: "X"}.get(kind)
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text + shown)


def speed_of(model: Word2Vec, seconds: float) -> str:
    speed = model.corpus_total_words * model.epochs / seconds
    return (
        f"{len(model.wv):,} vectors from {model.corpus_total_words:,} words in {seconds:.1f} s "
        f"({speed / 1e6:.1f} M words/s over {model.epochs} epochs)"
    )


def _refuse_to_overwrite_input(corpus: TextFiles, output: str) -> None:
    if os.path.isfile(output) and any(
        os.path.exists(path) and os.path.samefile(path, output) for path in corpus.files()
    ):
        raise ValueError(f"{output} is part of the corpus; choose another file to write")


def run(arguments: argparse.Namespace) -> None:
    given: dict[str, Any] = {
        name: value for name in OPTIONS if (value := getattr(arguments, name)) is not None
    }
    check_writable(arguments.output)
    _refuse_to_overwrite_input(TextFiles(arguments.corpus), arguments.output)
    started = time.perf_counter()
    model = Word2Vec(
        corpus_file=arguments.corpus, progress=False if arguments.quiet else None, **RECIPE | given
    )
    seconds = time.perf_counter() - started
    model.wv.save_word2vec_format(arguments.output, binary=plain_suffix(arguments.output) == ".bin")
    if not arguments.quiet:
        print(f"Wrote {arguments.output}: {speed_of(model, seconds)}", file=sys.stderr)
