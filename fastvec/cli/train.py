"""Train word vectors on text files."""

import argparse
import inspect
import sys
import time
from typing import Any

from fastvec.cli import stored
from fastvec.corpus import TextFiles
from fastvec.files import check_writable
from fastvec.models import Doc2Vec, FastText, GloVe, Word2Vec
from fastvec.models.base import Model

# Better than gensim's defaults, and faster: see docs/benchmarks.md.
RECIPE: dict[str, Any] = {"sg": 1, "alpha": 0.05, "sample": 1e-4}
MODELS: dict[str, tuple[type[Model], dict[str, Any]]] = {
    "word2vec": (Word2Vec, RECIPE),
    "glove": (GloVe, {}),
    "fasttext": (FastText, RECIPE),
    "doc2vec": (Doc2Vec, {}),
}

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
    "min_n": (int, "characters in the shortest n-gram"),
    "max_n": (int, "characters in the longest n-gram"),
    "bucket": (int, "rows that n-grams are hashed into"),
    "dm": (int, "1 for distributed memory, 0 for a distributed bag of words"),
    "dm_concat": (int, "1 to join the context's vectors end to end"),
    "dbow_words": (int, "with --dm 0, 1 to train word vectors too"),
    "x_max": (float, "the count from which a pair has full weight"),
    "power": (float, "rarer pairs weigh their count over --x-max, to this power"),
    "symmetric": (int, "1 to count context on both sides, 0 on the left only"),
    "distance_weighting": (int, "1 to count a pair as 1/distance, 0 as 1"),
    "add_context": (int, "1 to add each word's context vector to its own"),
    "memory": (str, "budget for counting, such as 2GB (default: a quarter of what is usable)"),
    "seed": (int, "with one worker, the same seed gives the same vectors"),
    "workers": (int, "threads (default: all usable cores)"),
    "temp_dir": (str, "folder for the encoded corpus (default: the system's)"),
    "encoding": (str, "encoding of the text"),
    "errors": (str, "what to do with bad bytes: strict, replace or ignore"),
}


def _defaults(model: str) -> dict[str, Any]:
    cls, recipe = MODELS[model]
    classes: list[Any] = [Word2Vec, cls] if issubclass(cls, Word2Vec) else [cls]
    defaults = {name: p.default for each in classes for name, p in inspect.signature(each).parameters.items()}
    if cls is Doc2Vec:
        del defaults["sg"]
    return defaults | recipe


def _defaults_text(name: str, kind: type, defaults: dict[str, dict[str, Any]]) -> str:
    models_by_value: dict[Any, list[str]] = {}
    for model, values in defaults.items():
        if name in values:
            models_by_value.setdefault(values[name], []).append(model)
    if list(models_by_value.values()) == [list(MODELS)]:
        return "".join(f" (default: {kind(value)})" for value in models_by_value if value is not None)
    parts = [
        ", ".join(models) + ("" if value is None else f": {kind(value)}")
        for value, models in models_by_value.items()
    ]
    return f" ({'; '.join(parts)})"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        nargs="+",
        help="files or folders, perhaps compressed: a sentence on each line, white space between words",
    )
    stored.add_output(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    parser.add_argument(
        "--model", choices=MODELS, default="word2vec", help="what to train (default: word2vec)"
    )
    defaults = {model: _defaults(model) for model in MODELS}
    for name, (kind, text) in OPTIONS.items():
        shown = _defaults_text(name, kind, defaults)
        metavar = {int: "N", float: "X"}.get(kind)
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text + shown)


def speed_of(model: Model, seconds: float) -> str:
    speed = model.corpus_total_words * model.epochs / seconds
    return (
        f"{len(model.wv):,} vectors from {model.corpus_total_words:,} words in {seconds:.1f} s "
        f"({speed / 1e6:.1f} M words/s over {model.epochs} epochs)"
    )


def run(arguments: argparse.Namespace) -> None:
    given: dict[str, Any] = {
        name: value for name in OPTIONS if (value := getattr(arguments, name)) is not None
    }
    for name in given.keys() - _defaults(arguments.model).keys():
        raise ValueError(f"--{name.replace('_', '-')} does not apply to --model {arguments.model}")
    cls, recipe = MODELS[arguments.model]
    check_writable(arguments.output)
    stored.refuse_to_overwrite(TextFiles(arguments.corpus).files(), arguments.output)
    started = time.perf_counter()
    model = cls(
        **recipe | given | {"corpus_file": arguments.corpus, "progress": False if arguments.quiet else None}
    )
    seconds = time.perf_counter() - started
    stored.write_output(model, arguments, text="glove" if arguments.model == "glove" else "text")
    if not arguments.quiet:
        print(f"Wrote {arguments.output}: {speed_of(model, seconds)}", file=sys.stderr)
