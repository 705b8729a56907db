"""GloVe: vectors whose dot products fit the logarithms of co-occurrence counts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from fastvec.core.arguments import flag, real_number
from fastvec.core.arrays import Floats
from fastvec.core.limits import memory_budget
from fastvec.core.transactions import Transaction
from fastvec.corpus import Corpus
from fastvec.corpus.counts import TrimRule, WordCounts
from fastvec.corpus.sources import Source
from fastvec.formats.saveable import Fields
from fastvec.io.paths import FilePath
from fastvec.models.base import CorpusFile, Model, Sentences
from fastvec.models.feed import Feed
from fastvec.models.pretrained import Freeze, Init
from fastvec.models.rare_counts import RareCounts
from fastvec.models.runs import Callback, Job, Run, Schedule
from fastvec.models.untrainable import clear_lone_words
from fastvec.models.vocabulary import Choice
from fastvec.models.weights.glove import GloVeWeights
from fastvec.training.driver import Plan
from fastvec.training.glove.cooccurrence import WINDOW, Cooccurrence
from fastvec.training.glove.counter import Counting, count_pairs
from fastvec.training.glove.job import CONTEXTS, WORDS, GloVeJob, vectors_in, with_row_sums
from fastvec.training.glove.tiles import Tiles
from fastvec.vectors import KeyedVectors

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix


@dataclass
class _Epochs:
    """Hands the weights to the engine for each epoch. The pairs are of the words in `keys`."""

    engine: GloVeJob
    weights: GloVeWeights
    keys: list[object]
    trained: list[KeyedVectors]
    unit: str = "pairs"

    def read(self) -> None:
        return None

    def plan(self, epoch: int, corpus: Corpus | None) -> Plan:
        if self.weights.wv.index_to_key[: len(self.keys)] != self.keys:
            raise ValueError("GloVe's words cannot be reordered or removed during a run")
        words, contexts = self.weights.trainable_arrays()
        return self.engine.plan(epoch, words, contexts)

    def changed_words(self) -> slice:
        return self.engine.changed_words()


class GloVe(Model, kind="GloVe"):
    """Word vectors that are fitted to how often words occur near each other.

    Given a text or a matrix of counts, the model trains at once. Otherwise, call `build_vocab` and `train`.
    The result is in `wv`. With one seed, it is the same to the last bit on any number of threads.

    Parameters
    ----------
    sentences : iterable of lists of tokens, Corpus, Cooccurrence or sparse matrix, optional
        The text, or counts that were made before. Those bring their own words, so the arguments about
        counting and about the vocabulary do not apply to them.
    corpus_file : path or list of paths, optional
        Files or folders with a sentence on each line, in place of `sentences`.
    vector_size : int
        The number of dimensions.
    window : int
        The farthest distance between a word and its context.
    symmetric : bool
        Count the context on both sides of a word, and not only on its left.
    distance_weighting : bool
        Count a pair as 1/distance, and not as 1.
    sample : float
        Before counting, thin out the words that make up more than this share of the text. 0 keeps all.
    x_max, power : float
        A pair that was counted x times has the weight min(1, (x / x_max) ** power).
    alpha : float
        AdaGrad's learning rate.
    epochs : int
        The passes over the pairs.
    add_context : bool
        Give each word the sum of its word vector and its context vector, and not the first alone.
    memory : int or str, optional
        The budget for counting, in bytes or as text such as "2GB". Past it, the counts go to `temp_dir`.
        By default, a quarter of what the job may use.
    min_count : int
        Leave out words that occur fewer times.
    max_vocab_size : int, optional
        Keep only this many of the commonest words.
    max_final_vocab : int, optional
        Raise `min_count` until no more than this many words are left.
    trim_rule : callable, optional
        A function of a word, its count and `min_count` that returns one of `fastvec.utils.RULE_KEEP`,
        `RULE_DISCARD` and `RULE_DEFAULT`.
    seed : int or None
        Decides every random draw. With None, each model draws its own.
    workers : int, optional
        The number of threads. By default, all the cores that the job may use.
    callbacks : list of CallbackAny2Vec
        Called before and after each epoch of this first run.
    encoding, errors : str
        How to decode `corpus_file`, as in `open`.
    temp_dir : path, optional
        The folder for the encoded text, once that is too large to keep in memory.
    progress : bool, optional
        Show a progress bar. By default, one is shown on terminals and in notebooks.
    init : model, KeyedVectors, path or str, optional
        Start from these vectors, for the words that they have. A string may name pretrained vectors.
    freeze : list or bool
        Words whose vectors training must not change, or True for all those that `init` has.
    checkpoint, checkpoint_seconds, resume
        As for `train`.
    distributed : bool
        Train together with the other ranks of an MPI job, which all make the same call.

    Attributes
    ----------
    wv : KeyedVectors
        The words and their vectors. An edit to one is split between its word vector and its context vector.
    loss_history : list of float
        The mean cost of each epoch so far, as Stanford's program reports it.

    Raises
    ------
    ValueError
        If a setting is out of range.
    RuntimeError
        If the text has no word to keep, or nothing to learn from.
    TrainingDivergedError
        If the learning rate was too high.

    Examples
    --------
    >>> from fastvec import GloVe
    >>> sentences = [["the", "cat", "purrs"], ["the", "kitten", "purrs"], ["a", "car", "honks"]] * 200
    >>> model = GloVe(sentences, vector_size=10, epochs=100)
    >>> model.wv.most_similar_to_given("cat", ["kitten", "car"])
    'kitten'
    """

    weights: GloVeWeights
    _hyperparameter_names = (
        *Model._hyperparameter_names,
        "x_max",
        "power",
        "symmetric",
        "distance_weighting",
    )

    def __init__(
        self,
        sentences: "Sentences | Cooccurrence | sparray | spmatrix | None" = None,
        corpus_file: CorpusFile | None = None,
        vector_size: int = 100,
        *,
        window: int = WINDOW,
        min_count: int = 5,
        x_max: float = 10.0,
        power: float = 0.5,
        alpha: float = 0.15,
        epochs: int = 15,
        sample: float = 0,
        symmetric: bool = True,
        distance_weighting: bool = True,
        add_context: bool = True,
        memory: int | str | None = None,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        trim_rule: TrimRule | None = None,
        seed: int | None = 1,
        workers: int | None = None,
        callbacks: Iterable[Callback] = (),
        encoding: str = "utf-8",
        errors: str = "strict",
        temp_dir: FilePath | None = None,
        progress: bool | None = None,
        init: Init | None = None,
        freeze: Freeze = False,
        checkpoint: FilePath | None = None,
        checkpoint_seconds: float | None = None,
        resume: bool = False,
        distributed: bool = False,
    ) -> None:
        self.vector_size = vector_size
        self.add_context = add_context
        self.window = window
        self.symmetric = symmetric
        self.distance_weighting = distance_weighting
        self.x_max = x_max
        self.power = power
        self.sample = sample
        self.alpha = alpha
        self.epochs = epochs
        self.seed = seed
        self.min_count = min_count
        self.max_vocab_size = max_vocab_size
        self.max_final_vocab = max_final_vocab
        self.progress = progress
        self.temp_dir = temp_dir
        self.encoding = encoding
        self.errors = errors
        self.memory = memory
        self.sorted_vocab = 1
        self._set_up(workers, distributed, init, freeze)
        self._train_at_once(
            sentences, corpus_file, trim_rule, callbacks, checkpoint, checkpoint_seconds, resume
        )

    def _side(self, side: int) -> Floats:
        with self.weights.held_still():
            self.weights.follow_edits()
            return self.weights.sides[side]

    @property
    def word_vectors(self) -> Floats:
        """A view of the word vectors, which training changes and from which it computes `wv.vectors`."""
        return vectors_in(self._side(WORDS), self.wv.vector_size)

    @property
    def context_vectors(self) -> Floats:
        """A view of the context vectors."""
        return vectors_in(self._side(CONTEXTS), self.wv.vector_size)

    @property
    def word_biases(self) -> Floats:
        """A view of each word's bias."""
        return self._side(WORDS)[:, WORDS]

    @property
    def context_biases(self) -> Floats:
        """A view of each word's bias as a context."""
        return self._side(CONTEXTS)[:, CONTEXTS]

    def _check_settings(self) -> None:
        super()._check_settings()
        real_number("x_max", self.x_max, above=0)
        real_number("power", self.power, 0)
        if self.memory is not None:
            memory_budget(self.memory)
        flag("symmetric", self.symmetric)
        flag("distance_weighting", self.distance_weighting)
        flag("add_context", self.add_context)

    def _empty_weights(self) -> GloVeWeights:
        return GloVeWeights(KeyedVectors(self.vector_size), bool(self.add_context))

    def _restored_weights(self, fields: Fields) -> GloVeWeights:
        weights = GloVeWeights(fields.pop("wv"), bool(self.add_context))
        fields["sides"] = [with_row_sums(rows, weights.wv.vector_size) for rows in fields["sides"]]
        weights.restore_fields(fields)
        return weights

    def _fit_weights_to_settings(self) -> None:
        super()._fit_weights_to_settings()
        self.weights.add_context = bool(self.add_context)

    def _new_feed(self, source: Source, respell: bool) -> Feed:
        if hasattr(source, "tocsr"):
            matrix = Cooccurrence.from_scipy(
                cast("sparray", source), memory=self.memory, temp_dir=self.temp_dir
            )
            source = cast(Source, matrix)  # It is never read as one.
        return Feed(source, partial(self._encode, respell=respell), self._cluster, once=True)

    def _count(self, feed: Feed, update: bool, trim_rule: TrimRule | None) -> WordCounts:
        matrix = feed.source
        if not isinstance(matrix, Cooccurrence):
            return super()._count(feed, update, trim_rule)
        if update:
            raise ValueError("update=True needs a corpus: a co-occurrence matrix has a fixed vocabulary")
        with self.weights.held_still():
            transaction = Transaction()
            self._start_afresh(transaction, Choice(list(matrix.words), matrix.counts.copy(), 0), None)
            transaction.set(self._vocabulary, rare=RareCounts())
            transaction.set(self.wv, preprocessing=getattr(matrix, "preprocessing", None))
            transaction.commit()
        return WordCounts().plus(matrix.words, matrix.counts)

    def _tiles(self, feed: Feed) -> tuple[Tiles, list[object]]:
        """Count the pairs, unless they are given. Returns them with the words that they are of."""
        if isinstance(feed.source, Cooccurrence):
            words = list[object](feed.source.words)
            if words != self.wv.index_to_key[: len(words)]:
                raise ValueError("the co-occurrence matrix has other words than the model, or another order")
            return feed.source.tiles, words
        settings = Counting(
            window=self.window,
            symmetric=bool(self.symmetric),
            distance_weighting=bool(self.distance_weighting),
            sample=self.sample,
            seed=self._seed,
            memory=memory_budget(self.memory, self._cluster.memory()),
            workers=self.workers,
            temp_dir=self.temp_dir,
            cluster=self._cluster,
        )
        corpus = feed.read()
        with self.weights.held_still():
            self.weights.follow_edits()
            clear_lone_words(self.weights, corpus, self._cluster)
            keys, counts = list(self.wv.index_to_key), self.weights.counts
        return count_pairs(corpus, keys, counts, settings), keys

    def _job(self, feed: Feed, schedule: Schedule, run: Run) -> Job:
        tiles, keys = self._tiles(feed)
        if not tiles.count:
            raise RuntimeError(
                "no pair of words co-occurs: no sentence has two words that min_count and sample keep"
            )
        final_alpha = schedule.alpha if schedule.final_alpha is None else schedule.final_alpha
        engine = GloVeJob(
            tiles=tiles,
            vector_size=self.vector_size,
            x_max=self.x_max,
            power=self.power,
            learning_rates=np.linspace(schedule.alpha, final_alpha, schedule.epochs).tolist(),
            seed=self._seed,
            epochs_before=run.epochs_before,
            cluster=self._cluster,
        )
        return _Epochs(engine, self.weights, keys, [self.wv])
