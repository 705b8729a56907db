"""Skip-gram and CBOW, with negative sampling or hierarchical softmax."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from fastvec.core.arguments import flag, list_of_words, real_number, whole_number
from fastvec.core.arrays import Floats, Ids
from fastvec.corpus import Corpus
from fastvec.corpus.counts import TrimRule
from fastvec.corpus.inputs import choose_source
from fastvec.corpus.readers import LineSentence, PathLineSentences, Text8Corpus
from fastvec.formats.saveable import Fields
from fastvec.io.paths import FilePath
from fastvec.models.base import CorpusFile, Model, Sentences
from fastvec.models.checkpoints import Checkpoint, Description
from fastvec.models.feed import Feed
from fastvec.models.pretrained import Freeze, Init
from fastvec.models.provenance import corpus_checksum, describe_run
from fastvec.models.respelling import keys_for
from fastvec.models.runs import Callback, Job, Run, Schedule
from fastvec.models.stepwise import StepwiseModel
from fastvec.models.undertraining import warn_if_undertrained
from fastvec.models.untrainable import clear_lone_words
from fastvec.models.weights.output import HIERARCHICAL, NEGATIVE
from fastvec.models.weights.predictive import WordWeights
from fastvec.models.weights.refined import RefinedWeights
from fastvec.training.driver import Plan
from fastvec.training.predictive.inference import Inference, is_one_short_text
from fastvec.training.predictive.job import PredictiveJob
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.sampling import SamplingCache
from fastvec.training.predictive.settings import Architecture, Hyperparameters
from fastvec.vectors import KeyedVectors
from fastvec.vectors.keyed import Neighbours
from fastvec.vectors.nearest import best_rows

__all__ = ["FAST_VERSION", "LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

#: Programs check that this is not negative, which in gensim means that the compiled code is missing.
FAST_VERSION = 1
MOST_NEGATIVES = 100_000


@dataclass
class _Epochs:
    """Hands each epoch's corpus and the weights to the engine."""

    engine: PredictiveJob
    feed: Feed
    weights: WordWeights
    #: Readies the weights for a corpus, and returns the corpus to train on.
    prepare: Callable[[Corpus], Corpus]
    trained: list[KeyedVectors]
    #: The model's `latest_run`, which gets the corpus's checksum.
    facts: dict[str, object]
    unit: str = "words"
    _given: Corpus | None = None
    _prepared: Corpus | None = None

    def read(self) -> Corpus:
        return self.feed.read()

    def plan(self, epoch: int, corpus: Corpus | None) -> Plan:
        if corpus is not None and corpus is not self._given:
            self._prepared = self.prepare(corpus)
            self._given = corpus
        assert self._prepared is not None
        parameters = self.weights.for_training()
        plan = self.engine.plan(epoch, self._prepared, parameters)
        if "corpus_checksum" not in self.facts:
            rows = self.engine.rows_of_words()
            self.facts["corpus_checksum"] = corpus_checksum(self._prepared, rows, len(parameters.counts))
        return plan

    def changed_words(self) -> Ids | slice:
        return self.engine.changed_words()


class Word2Vec(StepwiseModel, kind="Word2Vec"):
    """Word vectors from skip-gram or CBOW, with the arguments and defaults of gensim's class.

    Given a text, the model trains at once. Otherwise, call `build_vocab` and `train`. The result is in `wv`.

    Parameters
    ----------
    sentences : iterable of lists of tokens, optional
        The text; or a `Corpus`, or an integer array with a sentence in each row and -1 as padding.
    corpus_file : path or list of paths, optional
        Files or folders with a sentence on each line, in place of `sentences`.
    sg : {0, 1}
        1 for skip-gram, in which a word predicts its context; 0 for CBOW, in which the context predicts it.
    vector_size : int
        The number of dimensions.
    window : int
        The farthest distance between a word and its context.
    shrink_windows : bool
        Draw each window's radius from 1 to `window`, so that nearer words count for more.
    negative : int
        The number of noise words for each prediction. 0 turns negative sampling off.
    ns_exponent : float
        Noise words are drawn by their count to this power.
    hs : {0, 1}
        1 trains hierarchical softmax too, or with `negative=0` alone.
    cbow_mean : {0, 1}
        1 averages the context's vectors, and 0 sums them.
    alpha, min_alpha : float
        The learning rate at the start and at the end. It falls linearly.
    epochs : int
        The passes over the corpus.
    sample : float
        Thin out the words that make up more than this share of the text. 0 keeps all.
    sorted_vocab : {0, 1}
        1 orders the words by falling count, and 0 by first appearance.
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
    deterministic : bool
        Make threads take turns in merging their work, so that the same `seed` and number of `workers` give
        the same vectors, bit for bit. One worker always does.
    refine : bool
        Give the vectors final touches, which make them much better measures of similarity: add the output
        rows, remove what all words share, and let rare words borrow from words that are spelled alike.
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
    comment : str, optional
        A note that is saved with the model.
    hashfxn, null_word, batch_words, compute_loss
        gensim's arguments, which have no effect.

    Attributes
    ----------
    wv : KeyedVectors
        The words and their vectors.
    loss_history : list of float
        The mean loss of each epoch so far.
    latest_run : dict
        What it takes to repeat the latest run besides the settings: fastvec's version, the instruction set,
        the workers, the seed and a checksum of the corpus.
    syn1neg, syn1 : ndarray
        The output matrices of negative sampling and of hierarchical softmax, where they are trained.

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
    >>> from fastvec import Word2Vec
    >>> sentences = [["the", "cat", "purrs"], ["the", "kitten", "purrs"], ["a", "car", "honks"]] * 200
    >>> model = Word2Vec(sentences, sg=1, vector_size=10, sample=0)
    >>> model.wv["cat"].shape
    (10,)
    >>> model.wv.most_similar_to_given("cat", ["kitten", "car"])
    'kitten'
    """

    weights: WordWeights
    _hyperparameter_names = (
        *Model._hyperparameter_names,
        *("sg", "hs", "negative", "ns_exponent", "cbow_mean", "shrink_windows", "min_alpha"),
    )
    _sampling: SamplingCache
    _inference: Inference

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[str], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Iterable[Callback] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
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
        deterministic: bool = False,
        refine: bool = False,
    ) -> None:
        self._refine = bool(flag("refine", refine))
        if refine and (freeze or init is not None):
            raise ValueError("refine=True would move the other words away from those of init= or freeze=")
        self.vector_size = vector_size
        self.window = window
        self.shrink_windows = shrink_windows
        self.sg = sg
        self.cbow_mean = cbow_mean
        self.hs = hs
        self.negative = negative
        self.ns_exponent = ns_exponent
        self.sample = sample
        self.alpha = alpha
        self.min_alpha = min_alpha
        self.epochs = epochs
        self.seed = seed
        self.deterministic = deterministic
        self.min_count = min_count
        self.sorted_vocab = sorted_vocab
        self.max_vocab_size = max_vocab_size
        self.max_final_vocab = max_final_vocab
        self.progress = progress
        self.temp_dir = temp_dir
        self.encoding = encoding
        self.errors = errors
        self.comment = comment
        self.hashfxn = hashfxn
        self.null_word = null_word
        self.batch_words = batch_words
        self.compute_loss = compute_loss
        self.latest_run: dict[str, object] = {}
        self._sampling = SamplingCache()
        self._inference = Inference(self._sampling)
        self._set_up(workers, distributed, init, freeze)
        self._train_at_once(
            sentences, corpus_file, trim_rule, callbacks, checkpoint, checkpoint_seconds, resume
        )

    @property
    def refine(self) -> bool:
        """Whether the vectors get final touches. That is fixed when the model is made."""
        return self._refine

    @property
    def layer1_size(self) -> int:
        """The number of columns of the output matrices."""
        return self.vector_size

    @property
    def syn1neg(self) -> Floats:
        """The output matrix of negative sampling, with a row for each word."""
        return self._output_matrix(NEGATIVE)

    @syn1neg.setter
    def syn1neg(self, matrix: ArrayLike) -> None:
        self._set_output_matrix(NEGATIVE, matrix)

    @property
    def syn1(self) -> Floats:
        """The output matrix of hierarchical softmax, with a row for each inner node of the Huffman tree."""
        return self._output_matrix(HIERARCHICAL)

    @syn1.setter
    def syn1(self, matrix: ArrayLike) -> None:
        self._set_output_matrix(HIERARCHICAL, matrix)

    def _output_matrix(self, name: str) -> Floats:
        weights = self.weights
        if name not in weights.output.matrices or not len(self.wv):
            raise AttributeError(f"this model has no {name}")
        weights.follow_keys()
        return weights.output.matrices[name][:, : weights.output.size]

    def _set_output_matrix(self, name: str, matrix: ArrayLike) -> None:
        with self.weights.held_still():
            if np.shape(matrix)[:1] == (len(self.wv),):
                self.weights.follow_keys()
            self.weights.output.set_matrix(name, matrix)

    def _check_settings(self) -> None:
        super()._check_settings()
        self.sg = flag("sg", self.sg)
        self.hs = flag("hs", self.hs)
        self.deterministic = bool(flag("deterministic", self.deterministic))
        self.negative = whole_number("negative", self.negative, 0, MOST_NEGATIVES)
        real_number("min_alpha", self.min_alpha, 0)
        real_number("ns_exponent", self.ns_exponent)
        if not self.hs and not self.negative:
            raise ValueError("hs=0 with negative=0 leaves nothing to train: set hs=1, or negative above 0")

    def _objectives(self) -> tuple[str, ...]:
        if self.hs:
            return (NEGATIVE, HIERARCHICAL) if self.negative else (HIERARCHICAL,)
        return (NEGATIVE,)

    def _empty_weights(self) -> WordWeights:
        kind = RefinedWeights if self.refine else WordWeights
        return kind(KeyedVectors(self.vector_size), self.layer1_size, self._objectives())

    def _restored_weights(self, fields: Fields) -> WordWeights:
        self._refine = "inputs" in fields
        kind = RefinedWeights if self.refine else WordWeights
        weights = kind(fields.pop("wv"), self.layer1_size, self._objectives())
        weights.restore_fields(fields)
        return weights

    def _fit_weights_to_settings(self) -> None:
        super()._fit_weights_to_settings()
        size = self.weights.output.size
        if size != self.layer1_size:
            raise ValueError(
                f"the settings need output rows of size {self.layer1_size}, but they have {size}"
            )
        self.weights.objectives = self._objectives()

    def _architectures(self) -> tuple[Architecture, ...]:
        return (Architecture.SKIP_GRAM if self.sg else Architecture.CBOW,)

    def _hyperparameters(self, schedule: Schedule, epochs_before: int) -> Hyperparameters:
        final_alpha = schedule.final_alpha
        return Hyperparameters(
            architectures=self._architectures(),
            cbow_mean=bool(self.cbow_mean),
            window=self.window,
            shrink_windows=bool(self.shrink_windows),
            negative=self.negative,
            ns_exponent=self.ns_exponent,
            sample=self.sample,
            seed=self._seed + self._cluster.rank,
            alpha=schedule.alpha,
            final_alpha=min(self.min_alpha, schedule.alpha) if final_alpha is None else final_alpha,
            epochs=schedule.epochs,
            epochs_before=epochs_before,
            deterministic=self.deterministic,
        )

    def _job(self, feed: Feed, schedule: Schedule, run: Run) -> Job:
        hyperparameters = self._hyperparameters(schedule, run.epochs_before)
        engine = PredictiveJob(hyperparameters, run.threads, self._cluster, self._sampling)
        self.latest_run = describe_run(hyperparameters, run.threads, self._cluster.size)
        return _Epochs(
            engine, feed, self.weights, self._prepare_for, self._trained_vectors(), self.latest_run
        )

    def _describe(self, feed: Feed, schedule: Schedule) -> Description:
        return super()._describe(feed, schedule) | {
            "deterministic": self.deterministic,
            "refine": self.refine,
        }

    def _train(
        self, feed: Feed, schedule: Schedule, callbacks: Iterable[Callback], checkpoint: Checkpoint | None
    ) -> tuple[int, int]:
        counts = super()._train(feed, schedule, callbacks, checkpoint)
        # Only after a first run, so that a loop of short ones is not warned again and again.
        if (
            self.train_count == 1
            and self.rank == 0
            and any(self.wv is each for each in self._trained_vectors())
        ):
            warn_if_undertrained(self.wv.vectors)
        return counts

    def _trained_vectors(self) -> list[KeyedVectors]:
        return [self.wv]

    def _prepare_for(self, corpus: Corpus) -> Corpus:
        clear_lone_words(self.weights, corpus, self._cluster)
        return corpus

    def next_run(self) -> tuple[Hyperparameters, Parameters]:
        """Show what the engine would be handed if `train` were called now, for tools that inspect training.

        Returns
        -------
        hyperparameters : Hyperparameters
            The settings of that run.
        parameters : Parameters
            The model's own arrays, not copies.

        Raises
        ------
        RuntimeError
            If there is no vocabulary.
        """
        parameters = self._parameters_to_read()
        return self._hyperparameters(
            Schedule(self.epochs, self.alpha, None), len(self.loss_history)
        ), parameters

    def _parameters_to_read(self) -> Parameters:
        self._check_settings()
        self._need_vocabulary()
        self._fit_weights_to_settings()
        return self.weights.for_reading()

    def _texts_to_read(self, texts: Sentences) -> Corpus | list[list[Hashable]]:
        """Prepare texts that the model is to run on without learning from them."""
        if not is_one_short_text(texts):
            return Model._encode(self, choose_source(texts, None, self.encoding, self.errors))
        short = cast(list[list[Hashable]], texts)
        if self.wv.preprocessing is None:
            return short
        return [list(filter(None, keys_for(short[0], self.wv))) or [""]]

    def score(
        self,
        sentences: Sentences,
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """Compute the log probability of sentences. The model must have been trained with `hs=1`.

        Parameters
        ----------
        sentences : iterable of lists of tokens
            The sentences. Unknown words are passed over.
        total_sentences : int, optional
            Return the scores of only this many.
        chunksize, queue_factor, report_delay
            gensim's arguments, which have no effect.

        Returns
        -------
        ndarray of shape (sentences,)

        Raises
        ------
        RuntimeError
            If the model has no hierarchical softmax.
        """
        if not self.hs or HIERARCHICAL not in self.weights.output.matrices:
            raise RuntimeError("score needs a model trained with hs=1")
        texts = self._texts_to_read(sentences)
        hyperparameters, parameters = self.next_run()
        self.wv.check_trained()
        return self._inference.score(texts, parameters, hyperparameters, self.workers)[:total_sentences]

    def predict_output_word(
        self, context_words_list: Iterable[Hashable], topn: int = 10
    ) -> Neighbours | None:
        """Find the words that are likeliest amid some others. This needs negative sampling.

        Parameters
        ----------
        context_words_list : list
            The context. Unknown words are passed over.
        topn : int
            How many words to list.

        Returns
        -------
        list of (word, float), or None
            The words with their probabilities, likeliest first; None if no word of the context is known.

        Raises
        ------
        RuntimeError
            If the model was not trained with negative sampling.
        """
        words = list_of_words("context_words_list", context_words_list)
        if not self.negative or NEGATIVE not in self.weights.output.matrices:
            raise RuntimeError("predict_output_word needs a whole model trained with negative sampling")
        self.wv.check_trained()
        known = [word for word in words if self.wv.has_index_for(word)]
        if not known:
            return None
        context = self.weights.inputs_of(known)
        hidden = context.mean(axis=0) if self.cbow_mean else context.sum(axis=0)
        scores = self.syn1neg @ hidden
        odds = np.exp(scores - scores.max())
        keys = self.weights.output.keys
        return [(keys[row], probability) for row, probability in best_rows(odds / odds.sum(), topn, ())]

    def init_sims(self, replace: bool = False) -> None:
        """Scale every word's vector to length 1 if `replace` is set, and otherwise do nothing.

        Parameters
        ----------
        replace : bool
            Whether to scale the vectors.
        """
        self.wv.init_sims(replace)
