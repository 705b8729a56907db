"""`fastvec.tune`: a search for the settings that score best on a user's own task."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, Unpack

from fastvec.auto.arguments import Options, arguments_of
from fastvec.auto.recipes import MOST_EPOCHS, Effort, Settings, rounded
from fastvec.auto.training import Trainer
from fastvec.core.arguments import LARGEST_INT64, real_number, whole_number
from fastvec.core.display import duration_listener
from fastvec.core.optional import optional_module
from fastvec.corpus import Corpus, TextFiles
from fastvec.models.base import Model
from fastvec.models.callbacks import Scoring
from fastvec.models.evaluation_sets import check_coverage, readable_sets
from fastvec.training.driver import TrainingDivergedError
from fastvec.vectors.evaluation import WHOLE

if TYPE_CHECKING:
    from optuna import Study
    from optuna.trial import Trial as Suggester

#: Every other question of a set chooses the winner, and the rest are held out.
CHOOSING = slice(0, None, 2)
HELD_OUT = slice(1, None, 2)
#: Trials that are drawn at random, before the search learns from them.
RANDOM_TRIALS = 5
SAMPLER_SEEDS = 2**32
#: A run of many trials cannot be checkpointed or shared among ranks.
NOT_FOR_TUNING = ("checkpoint", "checkpoint_seconds", "resume", "distributed")

type Scorer = Callable[[Model], float]


class Trial(NamedTuple):
    """One try at the settings.

    Attributes
    ----------
    settings : dict
        The values of those that are searched.
    score : float or None
        None if the model diverged, or would have taken more time than was left.
    seconds : float
        The time that it took.
    """

    settings: Settings
    score: float | None
    seconds: float


class Tuned(NamedTuple):
    """The result of `tune`.

    Attributes
    ----------
    model : Word2Vec, FastText, GloVe or Doc2Vec
        The best model.
    settings : dict
        Its settings, among those that were searched.
    score : float
        The score that it was chosen by, which is therefore too high.
    held_out_score, untuned_held_out_score : float or None
        Its score on the questions that had no part in the choice, and that of `fastvec.train`'s settings.
    trials : list of Trial
        Every trial, in order. The first has `fastvec.train`'s settings.
    call : str
        The line of Python that trains this model again.
    """

    model: Model
    settings: Settings
    score: float
    held_out_score: float | None
    untuned_held_out_score: float | None
    trials: list[Trial]
    call: str

    def summary(self) -> str:
        """Say in one line how good the winner is.

        Returns
        -------
        str
        """
        best = f"The best of {len(self.trials)} trials"
        if self.held_out_score is None:
            return f"{best} scores {self.score:.4f}. It was chosen by that, so expect less on new questions."
        return (
            f"{best} scores {self.held_out_score:.4f} on held-out questions, where the untuned settings "
            f"score {self.untuned_held_out_score:.4f}."
        )


class _OutOfTimeError(Exception):
    """A trial would end after the search must."""


class _Sets:
    """Scores models on some evaluation files."""

    def __init__(self, sets: Scoring) -> None:
        assert not callable(sets)
        self.paths = readable_sets(TextFiles(sets).paths)
        if not self.paths:
            raise ValueError(f"there is no evaluation set in {sets!r}")

    def scorer(self, part: slice) -> Scorer:
        return lambda model: fmean(model.wv.evaluate(path, part=part).score for path in self.paths)


def _suggest(suggester: "Suggester", name: str, start: object) -> object:
    """Draw one setting. Its range takes in `start`, the value that the rule chose."""

    def between(low: float, high: float, log: bool = True) -> float:
        first = real_number(name, start) or low
        return rounded(suggester.suggest_float(name, min(low, first), max(high, first), log=log))

    match name:
        case "sg":
            return suggester.suggest_categorical(name, [0, 1])
        case "refine":
            return suggester.suggest_categorical(name, [False, True])
        case "window" | "negative":
            return suggester.suggest_int(name, 2, 20, log=True)
        case "epochs":
            epochs = whole_number(name, start, 1)
            return suggester.suggest_int(name, max(epochs // 3, 1), min(3 * epochs, MOST_EPOCHS), log=True)
        case "alpha":
            return between(0.01, 0.15)
        case "sample":
            return between(1e-5, 1e-2)
        case "x_max":
            return between(3, 100)
    return between(0, 1, log=False)  # The exponents.


def _starting_point(trainer: Trainer) -> Settings:
    """The settings to search, with the rule's values. Those that the user gave are not searched."""
    names = ["sg", "window", "negative", "ns_exponent", "alpha", "sample", "epochs", "x_max", "power"]
    if trainer.chosen.get("refine"):
        names.append("refine")
    if trainer.model == "doc2vec":
        names.remove("sg")
    values = arguments_of(trainer.model) | trainer.chosen
    return {name: values[name] for name in names if name in values and name not in trainer.given}


@contextmanager
def _new_study(seed: int) -> Iterator["Study"]:
    """Optuna's own log would repeat each trial."""
    optuna = optional_module("optuna", "tune")
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)
        yield optuna.create_study(direction="maximize", sampler=sampler)
    finally:
        optuna.logging.set_verbosity(verbosity)


class _Best(NamedTuple):
    model: Model
    settings: Settings
    score: float


class Search:
    """Tries settings until the time is up. The parameters are those of `tune`."""

    def __init__(self, score: Scoring, held_out: Scoring | None, seconds: float, trials: int | None) -> None:
        optional_module("optuna", "tune")
        self._seconds = real_number("seconds", seconds, above=0)
        self._most_trials = math.inf if trials is None else whole_number("trials", trials, 1)
        self._sets: list[_Sets] = []
        is_split = held_out is None and not callable(score)
        self._score = self._scorer(score, CHOOSING if is_split else WHOLE)
        self._held_out: Scorer | None = None
        if is_split or held_out is not None:
            self._held_out = (
                self._scorer(score, HELD_OUT) if held_out is None else self._scorer(held_out, WHOLE)
            )
        self._trials: list[Trial] = []
        self._best: _Best | None = None
        self._untuned_held_out_score: float | None = None

    def _scorer(self, scoring: Scoring, part: slice) -> Scorer:
        if callable(scoring):
            return scoring
        self._sets.append(_Sets(scoring))
        return self._sets[-1].scorer(part)

    def run(self, trainer: Trainer, check: Callable[[Model], object] | None = None) -> Tuned:
        """Search, and return the best so far even after Ctrl-C.

        First, `check` is given an untrained model with the vocabulary, and may refuse it.
        """
        if trainer.corpus is not None and (self._sets or check is not None):
            self._check_vocabulary(trainer, trainer.corpus, check)
        try:
            self._try_settings(trainer)
        except KeyboardInterrupt:
            if self._best is None:
                raise
            trainer.say("Interrupted: keeping the best model so far")
        if self._best is None:
            raise RuntimeError("no trial gave a score: every model diverged, or its score was not a number")
        model, settings, score = self._best
        return Tuned(
            model=model,
            settings=settings,
            score=score,
            held_out_score=None if self._held_out is None else float(self._held_out(model)),
            untuned_held_out_score=self._untuned_held_out_score,
            trials=self._trials,
            call=trainer.call_with(settings),
        )

    def _check_vocabulary(
        self, trainer: Trainer, corpus: Corpus, check: Callable[[Model], object] | None
    ) -> None:
        model = trainer.empty_model()
        model.build_vocab(corpus)
        check_coverage(model.wv, [path for sets in self._sets for path in sets.paths])
        if check is not None:
            check(model)

    def _try_settings(self, trainer: Trainer) -> None:
        deadline = monotonic() + self._seconds
        start = _starting_point(trainer)
        seed = whole_number("seed", trainer.given.get("seed") or 1, 0, LARGEST_INT64)
        with _new_study(seed % SAMPLER_SEEDS) as study:
            study.enqueue_trial(start)
            most_trials = self._most_trials if start else 1
            while not self._trials or (monotonic() < deadline and len(self._trials) < most_trials):
                suggester = study.ask()
                settings = {name: _suggest(suggester, name, value) for name, value in start.items()}
                trial = self._try(trainer, settings, deadline)
                # As a bad score, so that the search learns to keep away from such settings.
                study.tell(suggester, -math.inf if trial.score is None else trial.score)

    def _try(self, trainer: Trainer, settings: Settings, deadline: float) -> Trial:
        started = monotonic()

        def give_up_if_late(seconds: float) -> None:
            if self._trials and started + seconds > deadline:
                raise _OutOfTimeError

        try:
            with duration_listener.set(give_up_if_late):
                model = trainer.trained(trainer.chosen | settings, progress=False)
        except _OutOfTimeError:
            return self._record(trainer, settings, None, "too slow", started)
        except TrainingDivergedError:
            return self._record(trainer, settings, None, "diverged", started)

        if not self._trials and self._held_out is not None:
            self._untuned_held_out_score = float(self._held_out(model))
        score = float(self._score(model))
        if math.isnan(score):
            return self._record(trainer, settings, None, "no score", started)
        is_best = self._best is None or score > self._best.score
        if is_best:
            self._best = _Best(model, settings, score)
        return self._record(trainer, settings, score, f"{score:.4f}{' *' if is_best else ''}", started)

    def _record(
        self, trainer: Trainer, settings: Settings, score: float | None, outcome: str, started: float
    ) -> Trial:
        trial = Trial(settings, score, monotonic() - started)
        self._trials.append(trial)
        listed = ", ".join(f"{name}={value}" for name, value in settings.items())
        trainer.say(f"trial {len(self._trials):<3} {outcome:<9} {trial.seconds:6.1f} s  {listed}")
        return trial


def tune(
    source: object,
    score: Scoring,
    *,
    seconds: float = 300,
    trials: int | None = None,
    held_out: Scoring | None = None,
    effort: Effort = "normal",
    model: str | type[Model] | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Tuned:
    """Search for the settings that score best. This needs the extra ``tune``.

    The input is read once. The first trial has the settings that `train` would choose, and always runs to its
    end. Ctrl-C ends the search, and keeps the best model so far.

    Parameters
    ----------
    source : path, list of paths, texts, token lists or Corpus
        As for `train`.
    score : path, list of paths or callable
        Files or folders of analogies or of rated word pairs, whose mean is the score; or a function from the
        model to a score. Higher is better.
    seconds : float
        How long to search.
    trials : int, optional
        Stop after this many, if there is time for more.
    held_out : path, list of paths or callable, optional
        What to report the winner on. By default that is every other question of the files in `score`, which
        then have no part in choosing it.
    effort, model
        As for `train`. The effort sets the first trial, and the range of the epochs.
    progress : bool, optional
        False says nothing. By default, each trial and the result go to standard error.
    **options
        As for `train`. A setting that is given is not searched.

    Returns
    -------
    Tuned
        The best model, its settings and its scores.

    Raises
    ------
    ImportError
        If Optuna is not installed.
    ValueError
        If an evaluation set cannot be read, or the vocabulary has too few of its words.

    Examples
    --------
    >>> import fastvec
    >>> texts = ["The cat purrs softly. The kitten purrs softly. A red car honks twice."] * 100
    >>> def score(model):
    ...     return model.wv.similarity("cat", "kitten") - model.wv.similarity("cat", "car")
    >>> tuned = fastvec.tune(texts, score, trials=3, vector_size=10, progress=False)
    >>> len(tuned.trials), tuned.score >= tuned.trials[0].score
    (3, True)
    """
    for name in NOT_FOR_TUNING:
        if options.get(name):
            raise ValueError(f"tune trains many models, so {name}= does not apply to it")
    search = Search(score, held_out, seconds, trials)
    trainer = Trainer(source, effort, model, progress, options)
    tuned = search.run(trainer)
    trainer.say(tuned.summary())
    trainer.say(f"To train it again: {tuned.call}")
    return tuned
