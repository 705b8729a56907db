"""The keyword arguments of `train` and `tune`: which there are, and who gets each."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import TypedDict

from fastvec.auto.recipes import ModelName, Settings
from fastvec.core.messages import near_spellings
from fastvec.corpus.counts import TrimRule
from fastvec.io.paths import FilePath
from fastvec.models import Doc2Vec, FastText, GloVe, Word2Vec
from fastvec.models.base import Model
from fastvec.models.pretrained import Freeze, Init
from fastvec.models.runs import Callback

MODEL_CLASSES: dict[ModelName, type[Model]] = {
    "word2vec": Word2Vec,
    "glove": GloVe,
    "fasttext": FastText,
    "doc2vec": Doc2Vec,
}
#: A model's arguments that hold its input, for which `source` stands.
INPUT_ARGUMENTS = ("sentences", "documents", "corpus_file")
#: Arguments of a run, which a model that has no input yet would refuse, or would take long to check.
RUN_ARGUMENTS = ("checkpoint", "checkpoint_seconds", "resume", "init", "freeze")


class ReadingOptions(TypedDict, total=False):
    """How a text is read, as for `open_corpus`."""

    tokens: bool
    prose: bool
    column: str | None
    lines: bool
    language: str | None
    lowercase: bool
    stop_words: bool | Iterable[str]
    stem: bool
    lemmatize: bool
    phrases: int


class Options(ReadingOptions, total=False):
    """Those, and the models' own arguments."""

    vector_size: int
    window: int
    epochs: int
    alpha: float
    min_alpha: float
    sample: float
    sg: int
    hs: int
    negative: int
    ns_exponent: float
    cbow_mean: int
    shrink_windows: bool
    refine: bool
    min_n: int
    max_n: int
    bucket: int
    dm: int
    dm_mean: int | None
    dm_concat: int
    dm_tag_count: int
    dbow_words: int
    x_max: float
    power: float
    symmetric: bool
    distance_weighting: bool
    add_context: bool
    memory: int | str | None
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: int
    trim_rule: TrimRule | None
    seed: int | None
    deterministic: bool
    workers: int | None
    distributed: bool
    callbacks: Iterable[Callback]
    init: Init | None
    freeze: Freeze
    checkpoint: FilePath | None
    checkpoint_seconds: float | None
    resume: bool
    encoding: str
    errors: str
    temp_dir: FilePath | None
    comment: str | None


def arguments_of(model: ModelName) -> dict[str, object]:
    """Give the arguments of a model's class, but for its input, with their defaults."""
    parameters = inspect.signature(MODEL_CLASSES[model]).parameters
    return {name: each.default for name, each in parameters.items() if name not in INPUT_ARGUMENTS}


def model_named(model: str | type[Model]) -> ModelName:
    """Find which model a name, in any case, or a class stands for."""
    for name, model_class in MODEL_CLASSES.items():
        if model is model_class or (isinstance(model, str) and model.lower() == name):
            return name
    raise ValueError(f"model must be one of {', '.join(map(repr, MODEL_CLASSES))}, not {model!r}")


def model_having(options: Mapping[str, object]) -> ModelName:
    """Find the first model that has all these settings, or else word2vec."""
    names = options.keys() - ReadingOptions.__optional_keys__ - {"deterministic"}
    return next((model for model in MODEL_CLASSES if names <= arguments_of(model).keys()), "word2vec")


def check_settings(model: ModelName, settings: Mapping[str, object]) -> None:
    """Let an empty model refuse wrong settings, before a long input is read."""
    model_class: Callable[..., Model] = MODEL_CLASSES[model]
    model_class(**{name: value for name, value in settings.items() if name not in RUN_ARGUMENTS})


def split(model: ModelName, options: Mapping[str, object]) -> tuple[Settings, Settings]:
    """Part the options for reading from the model's settings, and refuse any other."""
    reading = {name: value for name, value in options.items() if name in ReadingOptions.__optional_keys__}
    settings = {name: value for name, value in options.items() if name not in reading}
    if model == "glove":
        settings.pop("deterministic", None)  # It always is.
    known = arguments_of(model)
    for name in settings.keys() - known.keys():
        hint = near_spellings(name, [*known, *ReadingOptions.__optional_keys__])
        raise TypeError(f"{model} has no setting {name!r}.{hint}")
    return reading, settings
