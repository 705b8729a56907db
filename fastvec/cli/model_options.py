"""The models' settings as options, under the names that they have in Python."""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

from fastvec.auto import recipes
from fastvec.auto.arguments import MODEL_CLASSES, arguments_of, check_settings
from fastvec.auto.recipes import ModelName, Settings
from fastvec.cli import options
from fastvec.cli.options import flag_of
from fastvec.io.paths import plain_suffix
from fastvec.models import exporting


class Option(NamedTuple):
    """How a setting is parsed and described."""

    parse: type
    help: str


CHOSEN = "chosen"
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
    "refine": Option(int, "1 to give the vectors final touches, which improve their similarities"),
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


def _defaults(model: ModelName) -> dict[str, object]:
    """Give the settings that a model has, with the values that the commands use unless told otherwise."""
    defaults = {name: value for name, value in arguments_of(model).items() if name in OPTIONS}
    return defaults | dict.fromkeys(recipes.chosen_names(model), CHOSEN)


def _describe_defaults(name: str, defaults: dict[ModelName, dict[str, object]]) -> str:
    """Say which models have a setting and with what default, as in " (word2vec, fasttext: 5; glove: 10)"."""
    models_by_value: dict[object, list[str]] = {}
    for model, values in defaults.items():
        if name in values:
            value = values[name] if values[name] in (None, CHOSEN) else OPTIONS[name].parse(values[name])
            models_by_value.setdefault(value, []).append(model)

    parts = []
    for value, models in models_by_value.items():
        if len(models) == len(defaults):
            return "" if value is None else f" (default: {value})"
        names = ", ".join(models)
        parts.append(names if value is None else f"{names}: {value}")
    return f" ({'; '.join(parts)})"


def add_arguments(parser: argparse.ArgumentParser, models: Sequence[ModelName]) -> None:
    """Add --model, with a choice of `models`, and an option for each setting that one of them has."""
    group = parser.add_argument_group(
        "the model", "A setting marked as chosen follows from the corpus, unless it is given."
    )
    group.add_argument(
        "--model", choices=models, default="word2vec", help="what to train (default: word2vec)"
    )
    group.add_argument(
        "--effort", choices=recipes.BUDGETS, default="normal", help="how much time to spend (default: normal)"
    )
    parser.set_defaults(**dict.fromkeys(OPTIONS))
    defaults = {model: _defaults(model) for model in models}
    for name, option in OPTIONS.items():
        if not any(name in values for values in defaults.values()):
            continue
        if option.parse is bool:
            group.add_argument(flag_of(name), action="store_true", default=None, help=option.help)
        else:
            text = option.help + _describe_defaults(name, defaults)
            group.add_argument(
                flag_of(name), type=option.parse, metavar=METAVARS.get(option.parse), help=text
            )


def given_settings(arguments: argparse.Namespace) -> Settings:
    """Give the model's settings that the user named, and refuse any that it lacks or would refuse."""
    given = {name: value for name, value in vars(arguments).items() if name in OPTIONS and value is not None}
    if arguments.model == "glove":
        given.pop("deterministic", None)  # It always is.
    for name in given.keys() - _defaults(arguments.model).keys():
        raise ValueError(f"{flag_of(name)} does not apply to --model {arguments.model}")
    given |= {"workers": arguments.workers, "temp_dir": arguments.temp_dir}
    check_settings(arguments.model, given)
    return given


def as_words(settings: Settings) -> list[str]:
    """Write a model's settings as the words of a command."""
    values = {name: value for name, value in settings.items() if name in OPTIONS}
    numbers = {name: int(value) for name, value in values.items() if isinstance(value, bool)}
    numbers.pop("deterministic", None)
    return options.as_words(values | numbers)


def output_format(arguments: argparse.Namespace) -> str:
    """Say in which format the trained model is to be written."""
    if arguments.format is None and arguments.model == "glove" and plain_suffix(arguments.output) == ".txt":
        return "glove"  # As Stanford's program writes it.
    return exporting.choose_format(MODEL_CLASSES[arguments.model], arguments.output, arguments.format)
