"""The models' settings as options, under the names that they have in Python."""

import argparse
import inspect
from typing import Any

from fastvec.models import Doc2Vec, FastText, GloVe, Word2Vec

# Better than gensim's defaults, and faster: see docs/benchmarks.md.
RECIPE: dict[str, Any] = {"sg": 1, "alpha": 0.05, "sample": 1e-4}
MODELS: dict[str, tuple[Any, dict[str, Any]]] = {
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
    if list(models_by_value.values()) == [list(defaults)]:
        return "".join(f" (default: {kind(value)})" for value in models_by_value if value is not None)
    parts = [
        ", ".join(models) + ("" if value is None else f": {kind(value)}")
        for value, models in models_by_value.items()
    ]
    return f" ({'; '.join(parts)})"


def add_arguments(parser: argparse.ArgumentParser, models: tuple[str, ...]) -> None:
    group, defaults = parser.add_argument_group("the model"), {model: _defaults(model) for model in models}
    group.add_argument(
        "--model", choices=models, default="word2vec", help="what to train (default: word2vec)"
    )
    for name, (kind, text) in OPTIONS.items():
        if any(name in values for values in defaults.values()):
            shown, metavar = _defaults_text(name, kind, defaults), {int: "N", float: "X"}.get(kind)
            group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text + shown)


def chosen(arguments: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    """The model's class and its arguments."""
    given = {name: value for name in OPTIONS if (value := getattr(arguments, name, None)) is not None}
    for name in given.keys() - _defaults(arguments.model).keys():
        raise ValueError(f"--{name.replace('_', '-')} does not apply to --model {arguments.model}")
    cls, recipe = MODELS[arguments.model]
    common = {"workers": arguments.workers, "temp_dir": arguments.temp_dir}
    return cls, recipe | given | common | {"progress": False if arguments.quiet else None}
