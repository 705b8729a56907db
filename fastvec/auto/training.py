"""`fastvec.train`: from any input to a model, with settings that suit it."""

import os
from collections.abc import Callable, Mapping
from typing import Unpack, cast, overload

from fastvec.auto import arguments, recipes
from fastvec.auto.arguments import MODEL_CLASSES, Options
from fastvec.auto.recipes import Effort, ModelName, Settings
from fastvec.auto.sources import Input
from fastvec.core.arguments import real_number
from fastvec.core.display import duration_listener, note, showing_bars
from fastvec.corpus import Corpus
from fastvec.io.paths import FilePath
from fastvec.models import Word2Vec
from fastvec.models.base import Model
from fastvec.models.checkpoints import description_in
from fastvec.training.distributed.cluster import cluster_for


def _as_code(value: object) -> str:
    """Write a value as Python code. Three dots stand for what has none, such as a function."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    return repr(value) if value is None or isinstance(value, int | float | str) else "..."


def call_of(function: str, settings: Mapping[str, object], *first: str) -> str:
    """Write a call with these keyword arguments, as Python code."""
    keywords = [f"{name}={_as_code(value)}" for name, value in settings.items()]
    return f"{function}({', '.join([*first, *keywords])})"


def describe_duration(seconds: float) -> str:
    """Put a length of time in the unit that suits it."""
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"


class Trainer:
    """Checks a user's arguments, reads the input once, and chooses the settings.

    The parameters are those of `train`.

    Attributes
    ----------
    model : str
        The name of the kind of model.
    given, chosen : dict
        The settings that the user gave; and those that the rule covers, with the values that they get.
    corpus : Corpus
        What is trained on, unless that is a matrix of co-occurrences.
    """

    def __init__(
        self,
        source: object,
        effort: Effort,
        model: str | type[Model] | None,
        progress: bool | None,
        options: Mapping[str, object],
    ) -> None:
        recipes.check_effort(effort)
        self._options = options
        self._input = Input(source)
        self.model = self._find_model(model, options)
        reading, self.given = arguments.split(self.model, options)
        self._cluster = cluster_for(bool(self.given.get("distributed")))
        self._progress = progress if self._cluster.rank == 0 else False
        arguments.check_settings(self.model, self.given)

        self.corpus: Corpus | None = None
        self.chosen: Settings = {}
        if self._input.kind == "matrix":
            return
        with showing_bars(self._progress), self._cluster.together():
            self.corpus = self._input.read(
                reading, self.given, self.model == "doc2vec", self._cluster, quiet=self._progress is False
            )
            settings = arguments.arguments_of(self.model) | self.given
            min_count = real_number("min_count", settings["min_count"])
            self._shape = recipes.shape_of(self.corpus, min_count, self._cluster)
            self.chosen = recipes.choose(self.model, self._shape, effort, self.given)
            self._follow_checkpoint()

    def _find_model(self, model: str | type[Model] | None, options: Mapping[str, object]) -> ModelName:
        if model is not None:
            return arguments.model_named(model)
        by_input: dict[str, ModelName] = {"matrix": "glove", "documents": "doc2vec"}
        return by_input.get(self._input.kind) or arguments.model_having(options)

    def _follow_checkpoint(self) -> None:
        """A run goes on as it began, even if another release or effort chose its settings."""
        if not self.given.get("resume") or self.given.get("checkpoint") is None:
            return
        path = cast(FilePath, self.given["checkpoint"])
        earlier = self._cluster.broadcast(lambda: description_in(path))
        for name in self.chosen:
            if name in earlier and name not in self.given:
                self.chosen[name] = earlier[name]

    def _class(self) -> Callable[..., Model]:
        return MODEL_CLASSES[self.model]

    def say(self, message: str) -> None:
        """Tell the user something, unless progress is hidden."""
        if self._progress is not False:
            note(message)

    def call_with(self, settings: Mapping[str, object]) -> str:
        """Write the call of `train` that has the user's arguments and these settings."""
        source = self._input.source
        path = _as_code(source) if isinstance(source, str | os.PathLike) else "source"
        return call_of("fastvec.train", {"model": self.model, **self._options, **settings}, path)

    def empty_model(self) -> Model:
        """Make a model with the chosen settings, which has not seen the corpus."""
        return self._class()(progress=self._progress, **self.given | self.chosen)

    def trained(self, settings: Mapping[str, object], progress: bool | None) -> Model:
        """Train a model with these settings, and all others that the user gave."""
        source = self._input.source if self.corpus is None else self.corpus
        return self._class()(source, progress=progress, **self.given | dict(settings))

    def train(self) -> Model:
        """Say what was chosen, and train with that."""
        call = call_of(MODEL_CLASSES[self.model].__name__, self.chosen)
        size = "" if self.corpus is None else f" on {self._shape.tokens:,} words"
        self.say(f"Training {call}{size}")
        with duration_listener.set(self._say_duration):
            return self.trained(self.chosen, self._progress)

    def _say_duration(self, seconds: float) -> None:
        self.say(f"That will take about {describe_duration(seconds)}")


@overload
def train(
    source: object,
    *,
    effort: Effort = ...,
    model: None = ...,
    progress: bool | None = ...,
    **options: Unpack[Options],
) -> Word2Vec: ...
@overload
def train[Kind: Model](
    source: object,
    *,
    effort: Effort = ...,
    model: type[Kind],
    progress: bool | None = ...,
    **options: Unpack[Options],
) -> Kind: ...
@overload
def train(
    source: object,
    *,
    effort: Effort = ...,
    model: str,
    progress: bool | None = ...,
    **options: Unpack[Options],
) -> Model: ...
def train(
    source: object,
    *,
    effort: Effort = "normal",
    model: str | type[Model] | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Model:
    """Train word vectors, with settings that are chosen to suit the input.

    The model, the epochs, the learning rate, subsampling, the window, the noise words and the final touches
    follow from the numbers of tokens and words and from the lengths of the sentences.

    Parameters
    ----------
    source : path, list of paths, texts, token lists or Corpus
        Files or folders, as the ``fastvec`` command reads them; strings of prose, or a table of them; or
        anything that a model's class takes. It is read once.
    effort : {"quick", "normal", "best"}
        How much time to spend. Each takes about four times as long as the one before.
    model : {"word2vec", "fasttext", "glove", "doc2vec"} or one of those classes, optional
        By default word2vec, unless the input or the `options` belong to another model.
    progress : bool, optional
        False says nothing. By default, the choices and the time that they will take go to standard error,
        with a bar on terminals and in notebooks.
    **options
        Any argument of the model's class, such as `vector_size` or `checkpoint`, which is then used as it is.
        Also the options of `open_corpus` for reading text, such as `column`, `language` and `stem`.

    Returns
    -------
    Word2Vec, FastText, GloVe or Doc2Vec
        An ordinary model, which has its vectors in `wv`.

    Raises
    ------
    TypeError
        If the model has no such setting.
    ValueError
        If a setting is out of range, or the text could be either prose or tokens.
    RuntimeError
        If the input has no word to keep, or nothing to learn from.

    Examples
    --------
    >>> import fastvec
    >>> texts = ["The cat purrs softly. The kitten purrs softly. A red car honks twice."] * 100
    >>> model = fastvec.train(texts, vector_size=10, progress=False)
    >>> model.wv.most_similar_to_given("cat", ["kitten", "car"])
    'kitten'
    """
    return Trainer(source, effort, model, progress, options).train()
