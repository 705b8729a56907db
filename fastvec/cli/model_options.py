"""The models' settings as options, under the names that they have in Python."""

import argparse
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from fastvec.models import Doc2Vec, FastText, GloVe, Word2Vec
from fastvec.models.base import Model


class Option(NamedTuple):
    """How a setting is parsed and described."""

    parse: type
    help: str


MODEL_CLASSES: dict[str, type[Model]] = {
    "word2vec": Word2Vec,
    "glove": GloVe,
    "fasttext": FastText,
    "doc2vec": Doc2Vec,
}
#: The commands' defaults for word2vec and fastText, which are faster than gensim's and score higher.
RECIPE = {"sg": 1, "alpha": 0.05, "sample": 1e-4}
RECIPE_MODELS = ("word2vec", "fasttext")
METAVARS: dict[type, str] = {int: "N", float: "X"}

OPTIONS = {
    "vector_size": Option(int, "dimensions of each vector"),
    "window": Option(int, "farthest distance between a word and its context"),
    "min_count": Option(int, "leave out words that occur fewer times"),
    "max_final_vocab": Option(int, "raise the minimum count until at most this many words are left"),
    "max_vocab_size": Option(int, "keep only this many of the commonest words"),
    "epochs": Option(int, "passes over the corpus"),
    "alpha": Option(float, "learning rate at the start"),
    "min_alpha": Option(float, "learning rate at the end"),
    "sample": Option(float, "thin out words more frequent than this share of the text; 0 keeps all"),
    "sg": Option(int, "1 for skip-gram, 0 for CBOW"),
    "hs": Option(int, "1 to train hierarchical softmax as well; with --negative 0, alone"),
    "negative": Option(int, "noise words for each prediction"),
    "ns_exponent": Option(float, "noise words are drawn by their count to this power"),
    "cbow_mean": Option(int, "1 to average CBOW's context, 0 to sum it"),
    "shrink_windows": Option(int, "1 to draw each window's radius, 0 to use the full window"),
    "min_n": Option(int, "characters in the shortest n-gram"),
    "max_n": Option(int, "characters in the longest n-gram"),
    "bucket": Option(int, "rows that n-grams are hashed into"),
    "dm": Option(int, "1 for distributed memory, 0 for a distributed bag of words"),
    "dm_concat": Option(int, "1 to join the context's vectors end to end"),
    "dbow_words": Option(int, "with --dm 0, 1 to train word vectors too"),
    "x_max": Option(float, "the count from which a pair has full weight"),
    "power": Option(float, "rarer pairs weigh their count over --x-max, to this power"),
    "symmetric": Option(int, "1 to count context on both sides, 0 on the left only"),
    "distance_weighting": Option(int, "1 to count a pair as 1/distance, 0 as 1"),
    "add_context": Option(int, "1 to add each word's context vector to its own"),
    "memory": Option(str, "budget for counting, such as 2GB (default: a quarter of what is usable)"),
    "seed": Option(int, "decides every random draw"),
    "deterministic": Option(bool, "the same seed and number of workers give the same vectors, bit for bit"),
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _defaults(model: str) -> dict[str, object]:
    """Give the settings that a model has, with the values that the commands use unless told otherwise."""
    parameters = inspect.signature(MODEL_CLASSES[model]).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items() if name in OPTIONS}
    return defaults | RECIPE if model in RECIPE_MODELS else defaults


def _describe_defaults(name: str, defaults: dict[str, dict[str, object]]) -> str:
    """Say which models have a setting and with what default, as in " (word2vec, fasttext: 5; glove: 10)"."""
    models_by_value: dict[object, list[str]] = {}
    for model, values in defaults.items():
        if name in values:
            value = None if values[name] is None else OPTIONS[name].parse(values[name])
            models_by_value.setdefault(value, []).append(model)

    parts = []
    for value, models in models_by_value.items():
        if len(models) == len(defaults):
            return "" if value is None else f" (default: {value})"
        names = ", ".join(models)
        parts.append(names if value is None else f"{names}: {value}")
    return f" ({'; '.join(parts)})"


def add_arguments(parser: argparse.ArgumentParser, models: Sequence[str]) -> None:
    """Add --model, with a choice of `models`, and an option for each setting that one of them has."""
    group = parser.add_argument_group("the model")
    group.add_argument(
        "--model", choices=models, default="word2vec", help="what to train (default: word2vec)"
    )
    parser.set_defaults(**dict.fromkeys(OPTIONS))
    defaults = {model: _defaults(model) for model in models}
    for name, option in OPTIONS.items():
        if not any(name in values for values in defaults.values()):
            continue
        if option.parse is bool:
            group.add_argument(_flag(name), action="store_true", default=None, help=option.help)
        else:
            text = option.help + _describe_defaults(name, defaults)
            group.add_argument(_flag(name), type=option.parse, metavar=METAVARS.get(option.parse), help=text)


def model_maker(arguments: argparse.Namespace) -> Callable[..., Model]:
    """Give the chosen model's class with its settings filled in. A call takes the class's other arguments."""
    given = {name: value for name, value in vars(arguments).items() if name in OPTIONS and value is not None}
    if arguments.model == "glove":
        given.pop("deterministic", None)  # It always is.
    applicable = _defaults(arguments.model)
    for name in given:
        if name not in applicable:
            raise ValueError(f"{_flag(name)} does not apply to --model {arguments.model}")

    settings = RECIPE | given if arguments.model in RECIPE_MODELS else given
    model_class: Callable[..., Model] = MODEL_CLASSES[arguments.model]
    return partial(
        model_class,
        workers=arguments.workers,
        temp_dir=arguments.temp_dir,
        progress=False if arguments.quiet else None,
        **settings,
    )
