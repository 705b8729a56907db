"""What all models share. A model is its settings, a vocabulary that chooses words, and their weights."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from functools import partial
from typing import ClassVar, Self

from fastvec.core.arguments import LARGEST_INT64, list_of_words, real_number, whole_number
from fastvec.core.arrays import LARGEST_VECTOR_SIZE
from fastvec.core.display import showing_bars
from fastvec.core.limits import available_memory, worker_count
from fastvec.core.transactions import Transaction, Turns
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.counts import TrimRule, WordCounts
from fastvec.corpus.inputs import choose_source
from fastvec.corpus.sources import Derived, Source, files_behind
from fastvec.formats.saveable import KINDS, Fields, FileOrPath, Saveable, as_saved
from fastvec.io.paths import FilePath
from fastvec.models.checkpoints import Checkpoint, Description
from fastvec.models.feed import Feed, is_one_shot
from fastvec.models.pretrained import Freeze, Init, PretrainedStart
from fastvec.models.rare_counts import RareCounts
from fastvec.models.respelling import spelled_as_keys
from fastvec.models.runs import Callback, Job, Run, Schedule
from fastvec.models.vocabulary import Choice, Rules, Vocabulary, counts_from
from fastvec.models.weights import Weights
from fastvec.training.distributed.cluster import Cluster, cluster_for
from fastvec.vectors import KeyedVectors

#: Lists of tokens, an integer array with a sentence in each row, a `Corpus`, or `phrases[corpus]`.
type Sentences = Iterable[Iterable[Hashable]] | Derived
#: Files or folders with a sentence on each line.
type CorpusFile = FilePath | Iterable[FilePath] | TextFiles | Corpus

NOT_TRAINED = "these vectors are still random starting values: call train first"
# Smaller weights are not worth asking the system about.
SURELY_FITS_BYTES = 1 << 26


class Model(Saveable, ABC):
    """What `Word2Vec`, `FastText`, `Doc2Vec` and `GloVe` have in common.

    A model's settings are attributes with the names of its arguments, and may be changed between calls.

    Attributes
    ----------
    wv : KeyedVectors
        The words and their vectors.
    weights : Weights
        All that training changes, `wv` included.
    loss_history : list of float
        The mean loss of each epoch so far.
    score_history : list of float
        The score that an `Evaluate` callback gave each epoch.
    corpus_count, corpus_total_words : int
        The sentences and the tokens of the corpus that was counted last.
    effective_min_count : int
        The count that words had to reach, which `max_final_vocab` may have raised.
    train_count : int
        How many runs have ended.
    total_train_time : float
        The seconds that all runs took. It is not saved.
    init_coverage : dict
        After `init`, the share of the "words" and of the "tokens" that it had vectors for.
    """

    vector_size: int
    window: int
    sample: float
    alpha: float
    epochs: int
    seed: int | None
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: int
    progress: bool | None
    temp_dir: FilePath | None
    encoding: str
    errors: str
    init_coverage: dict[str, float]

    _smallest_window: ClassVar[int] = 1
    #: The settings that decide what a run computes, and that a checkpoint must therefore share.
    _hyperparameter_names: ClassVar[tuple[str, ...]] = ("vector_size", "window", "sample", "seed")

    _vocabulary: Vocabulary
    _cluster: Cluster
    _turns: Turns
    #: `seed`, or the one that was drawn in place of None.
    _seed: int
    #: What `workers` was set to by default, if it was.
    _default_workers: int | None
    #: `init` and `freeze` until there is a vocabulary, and then a number that stands for them.
    _pretrained: PretrainedStart | None
    _pretrained_checksum: int
    #: The latest iterator that was read, which `train` can therefore not read again.
    _used_up: Feed | None
    _run: Run | None
    _resumed_epochs: int
    _checkpoint_path: str | None

    def _set_up(self, workers: int | None, distributed: bool, init: Init | None, freeze: Freeze) -> None:
        """Make an empty model. A subclass's constructor calls this once it has stored its settings."""
        self._cluster = cluster_for(distributed)
        self._default_workers = self._cluster.cores() if workers in (None, -1) else None
        self.workers = self._default_workers or worker_count(workers)
        self._check_settings()
        self.loss_history: list[float] = []
        self.score_history: list[float] = []
        self.corpus_count = 0
        self.corpus_total_words = 0
        self.train_count = 0
        self.total_train_time = 0.0
        self.running_training_loss = 0.0
        self.effective_min_count = self.min_count
        self.raw_vocab: dict[Hashable, int] = {}
        self._vocabulary = Vocabulary()
        self._turns = Turns()
        self._pretrained_checksum = 0
        self._used_up = None
        self._run = None
        self._resumed_epochs = 0
        self._checkpoint_path = None
        self._seed = (
            self._cluster.broadcast(partial(secrets.randbits, 63)) if self.seed is None else self.seed
        )
        with self._cluster.together():
            self._pretrained = PretrainedStart(init, freeze, self.vector_size)
        self.weights = self._empty_weights()

    def _train_at_once(
        self,
        sentences: object,
        corpus_file: CorpusFile | None,
        trim_rule: TrimRule | None,
        callbacks: Iterable[Callback],
        checkpoint: FilePath | None,
        checkpoint_seconds: float | None,
        resume: bool,
    ) -> None:
        """Count and train, if the constructor was given an input."""
        if sentences is None and corpus_file is None:
            if checkpoint is not None or checkpoint_seconds is not None or resume:
                raise ValueError("checkpoint= belongs to the call that trains: pass it to train")
            return
        with self._changing():
            feed = self._feed(sentences, corpus_file, respell=False)
            with self._checkpoint(checkpoint, checkpoint_seconds, resume, feed) as opened:
                self._count(feed, update=False, trim_rule=trim_rule)
                self._train(feed, Schedule(self.epochs, self.alpha, None), callbacks, opened)

    @property
    def wv(self) -> KeyedVectors:
        """The words and their vectors."""
        return self.weights.wv

    @wv.setter
    def wv(self, vectors: KeyedVectors) -> None:
        self.weights.wv = vectors

    @property
    def rank(self) -> int:
        """This process's number among those that train together, from 0. It is 0 for a process alone."""
        return self._cluster.rank

    @property
    def resumed_epochs(self) -> int:
        """How many epochs of the latest run came from a checkpoint."""
        return self._resumed_epochs

    @property
    def checkpoint_path(self) -> str | None:
        """The checkpoint of the latest run, if it had one."""
        return self._checkpoint_path

    def __repr__(self) -> str:
        facts = f"vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<{facts}>"

    # What a subclass provides

    @abstractmethod
    def _empty_weights(self) -> Weights:
        """Make weights for the present settings, with no words."""

    @abstractmethod
    def _restored_weights(self, fields: Fields) -> Weights:
        """Take the weights out of a file's fields, and check them."""

    @abstractmethod
    def _job(self, feed: Feed, schedule: Schedule, run: Run) -> Job:
        """Prepare the work of one run."""

    def _check_settings(self) -> None:
        self.vector_size = whole_number("vector_size", self.vector_size, 1, LARGEST_VECTOR_SIZE)
        self.window = whole_number("window", self.window, self._smallest_window)
        self.epochs = whole_number("epochs", self.epochs, 1)
        self.workers = worker_count(self.workers)
        real_number("alpha", self.alpha, above=0)
        real_number("min_count", self.min_count, 0)
        real_number("sample", self.sample or 0, 0)
        if self.max_vocab_size is not None:
            self.max_vocab_size = whole_number("max_vocab_size", self.max_vocab_size, 1, LARGEST_INT64)
        if self.max_final_vocab is not None:
            self.max_final_vocab = whole_number("max_final_vocab", self.max_final_vocab, 1, LARGEST_INT64)
        if self.seed is not None:
            self.seed = whole_number("seed", self.seed, 0, LARGEST_INT64)

    def _fit_weights_to_settings(self) -> None:
        """Let the weights follow settings that have changed since they were made, or refuse those."""
        for vectors in self.weights.all_vectors():
            if not isinstance(vectors, KeyedVectors) or vectors.vector_size != self.vector_size:
                raise ValueError(f"vector_size is {self.vector_size}, but the model has {vectors!r}")

    def _need_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("the model has no vocabulary: call build_vocab first")

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Wait for other threads' calls that count or train. On several ranks, an error ends them all."""
        with self._turns.lock, self._cluster.together(), showing_bars(False if self.rank else self.progress):
            self._check_settings()
            yield

    # Reading the input

    def _encode(self, source: Source, respell: bool = True) -> Corpus:
        """Read a source as ids. With `respell`, words that are no keys go through `wv.preprocessing`."""
        corpus = self._corpus_of(source)
        return spelled_as_keys(corpus, self.wv, self.workers, self.temp_dir) if respell else corpus

    def _corpus_of(self, source: Source) -> Corpus:
        if isinstance(source, Corpus):
            return source
        return Corpus(source, workers=self.workers, temp_dir=self.temp_dir)

    def _new_feed(self, source: Source, respell: bool) -> Feed:
        return Feed(source, partial(self._encode, respell=respell), self._cluster, once=False)

    def _feed(self, sentences: object, corpus_file: CorpusFile | None, respell: bool = True) -> Feed:
        source = choose_source(sentences, corpus_file, self.encoding, self.errors)
        if self._used_up is not None and self._used_up.source is source:
            return self._used_up
        feed = self._new_feed(source, respell)
        if is_one_shot(source):
            self._used_up = feed
        return feed

    # The vocabulary

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
    ) -> None:
        """Count the words of a corpus, and give each that is kept a starting vector.

        If this fails or is interrupted, the model stays as it was.

        Parameters
        ----------
        corpus_iterable : iterable of lists of tokens, optional
            The sentences. An iterator that this uses up is remembered, so it can be passed to `train` too.
        corpus_file : path or list of paths, optional
            Files or folders of text, in place of `corpus_iterable`.
        update : bool
            Add to the vocabulary instead of starting afresh. New words are judged by their total counts,
            and the old ones keep their rows and values.
        progress_per : int
            gensim's argument, which has no effect.
        keep_raw_vocab : bool
            Keep the count of every word of this corpus in `raw_vocab`, which is saved with the model.
        trim_rule : callable, optional
            A function of a word, its count and `min_count` that decides whether the word is kept.

        Raises
        ------
        RuntimeError
            If no word is kept, or there is no vocabulary to update.
        MemoryError
            If the weights would not fit in the memory that the job may use.
        """
        with self._changing():
            feed = self._feed(corpus_iterable, corpus_file, respell=update)
            seen = self._count(feed, update, trim_rule)
            self.raw_vocab = seen.as_dict() if keep_raw_vocab else {}

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[str, int] | Mapping[int, int] | Mapping[Hashable, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Do what `build_vocab` does, from each word's count.

        Parameters
        ----------
        word_freq : dict
            Each word's count.
        keep_raw_vocab, trim_rule, update
            As for `build_vocab`.
        corpus_count : int, optional
            The number of sentences that were counted.

        Raises
        ------
        ValueError
            If a count is negative or not finite.
        """
        frequencies: dict[Hashable, int] = dict(word_freq.items())
        with self._changing():
            self._adopt(counts_from(frequencies), None, update, trim_rule)
            self.corpus_count = corpus_count or 0
            self.raw_vocab = frequencies if keep_raw_vocab else {}

    def _rules(self, trim_rule: TrimRule | None) -> Rules:
        return Rules(
            self.min_count, self.max_vocab_size, self.max_final_vocab, bool(self.sorted_vocab), trim_rule
        )

    def _counts_on_all_ranks(self, corpus: Corpus) -> WordCounts:
        return self._cluster.reduce(
            corpus.word_counts, lambda one, other: one.plus(other.words(), other.counts)
        )

    def _count(self, feed: Feed, update: bool, trim_rule: TrimRule | None) -> WordCounts:
        corpus = feed.read()
        seen = self._counts_on_all_ranks(corpus)
        self._adopt(seen, corpus, update, trim_rule)
        return seen

    def _adopt(
        self, seen: WordCounts, corpus: Corpus | None, update: bool, trim_rule: TrimRule | None
    ) -> None:
        """Choose words among those `seen` in `corpus`, and give them weights, in one transaction."""
        if update and not len(self.wv):
            raise RuntimeError("update=True needs a vocabulary to update: call build_vocab without it first")
        weights, rules = self.weights, self._rules(trim_rule)
        transaction = Transaction()
        with weights.held_still():
            if update:
                self._fit_weights_to_settings()
                weights.follow_edits()
                self.wv._check_shapes()
                choice = self._vocabulary.choose_more(
                    transaction, seen, rules, self.wv.key_to_index, weights.counts
                )
                self._grow(transaction, weights, choice, corpus)
            else:
                choice = self._vocabulary.choose_afresh(transaction, seen, rules)
                self._start_afresh(transaction, choice, corpus)
            if corpus is not None:
                self._note_corpus(transaction, corpus)
            transaction.set(self, effective_min_count=choice.least_count)
            transaction.commit()

    def _grow(
        self, transaction: Transaction, weights: Weights, choice: Choice, corpus: Corpus | None
    ) -> None:
        """Note the growth of `weights` by the chosen words, and by whatever else the corpus brings."""
        self._check_memory(weights.memory(len(choice.counts)), weights.size_now())
        weights.append_words(transaction, choice.words, choice.counts, self._seed)

    def _start_afresh(self, transaction: Transaction, choice: Choice, corpus: Corpus | None) -> None:
        """Build new weights out of sight, and note that they are to replace the model's."""
        weights = self._empty_weights()
        growth = Transaction()
        self._grow(growth, weights, choice, corpus)
        growth.commit()
        weights.wv.preprocessing = self.wv.preprocessing if corpus is None else corpus.preprocessing
        self._mark_untrained(weights)
        if self._pretrained is not None:
            started = self._pretrained.apply(weights)
            transaction.set(self, _pretrained=None, _pretrained_checksum=started.checksum)
            if started.coverage is not None:
                transaction.set(self, init_coverage=started.coverage)
        self.weights.take_over(transaction, weights)
        transaction.set(self.wv, preprocessing=weights.wv.preprocessing)

    def _mark_untrained(self, weights: Weights) -> None:
        for vectors in weights.all_vectors():
            vectors._why_untrained = NOT_TRAINED

    def _note_corpus(self, transaction: Transaction, corpus: Corpus) -> None:
        sentences = sum(self._cluster.all_gather(len(corpus)))
        tokens = sum(self._cluster.all_gather(corpus.token_count))
        transaction.set(self, corpus_count=sentences, corpus_total_words=tokens)
        self._protect(corpus._source_files)

    def _protect(self, paths: Iterable[str]) -> None:
        """Keep the model and its vectors from being saved over these inputs."""
        files = tuple(dict.fromkeys([*self._source_files, *paths]))
        for saveable in self, *self.weights.all_vectors():
            saveable._source_files = files

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Estimate the memory that the model takes.

        Parameters
        ----------
        vocab_size : int, optional
            The number of words. By default, that of the present vocabulary.
        report : dict, optional
            Further parts to include.

        Returns
        -------
        dict
            The bytes of each part, and their "total".
        """
        parts = (report or {}) | self.weights.memory(vocab_size or len(self.wv))
        return parts | {"total": sum(parts.values())}

    def _check_memory(self, parts: dict[str, int], held_already: int) -> None:
        """Refuse weights with these parts, of which some bytes exist, if the job's limits leave no room."""
        needed = sum(parts.values())
        if self._cluster.size > 1:
            # Ranks keep a second copy of the rows as they last agreed on them, and some rows in transit.
            needed = needed * 5 // 2
        if needed < SURELY_FITS_BYTES:
            return
        room = available_memory(self._cluster.memory()) + held_already
        if needed > room:
            raise MemoryError(
                f"the weights need {needed / 1e9:,.1f} GB, and this job's limits leave {room / 1e9:,.1f} GB. "
                "Lower vector_size or raise min_count."
            )

    # Training

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Callback] = (),
        *,
        checkpoint: FilePath | None = None,
        checkpoint_seconds: float | None = None,
        resume: bool = False,
    ) -> tuple[int, int]:
        """Train on a corpus. Words that are not in the vocabulary are passed over.

        After Ctrl-C the model keeps what it has learned so far, and can be used, saved and trained on.

        Parameters
        ----------
        corpus_iterable : iterable of lists of tokens, optional
            The sentences, in any form that the constructor takes.
        corpus_file : path or list of paths, optional
            Files or folders of text, in place of `corpus_iterable`.
        epochs : int, optional
            The passes over the corpus. By default, the model's `epochs`.
        start_alpha, end_alpha : float, optional
            The learning rate at the start and at the end. By default, the model's.
        callbacks : list of CallbackAny2Vec
            Called before and after each epoch.
        checkpoint : path, optional
            Save the run to this file after each epoch, and on Ctrl-C or SIGTERM.
        checkpoint_seconds : float, optional
            Save it this often, instead of after each epoch.
        resume : bool
            Go on from the checkpoint, if there is one.
        total_examples, total_words, word_count, queue_factor, report_delay, compute_loss
            gensim's arguments, which have no effect. The corpus is measured, and the loss always computed.

        Returns
        -------
        trained : int
            The tokens that were trained on, over all epochs.
        read : int
            The tokens that were read, before unknown and subsampled ones were dropped.

        Raises
        ------
        RuntimeError
            If there is no vocabulary, if an untrained model finds nothing to learn from, or if another run
            is using the checkpoint.
        ValueError
            If the checkpoint is of other work.
        TrainingDivergedError
            If the learning rate was too high. The model can then be neither queried nor saved.
        """
        with self._changing():
            self._need_vocabulary()
            schedule = Schedule(
                epochs=self.epochs if epochs is None else whole_number("epochs", epochs, 1),
                alpha=self.alpha if start_alpha is None else real_number("start_alpha", start_alpha, above=0),
                final_alpha=None if end_alpha is None else real_number("end_alpha", end_alpha, 0),
            )
            feed = self._feed(corpus_iterable, corpus_file)
            with self._checkpoint(checkpoint, checkpoint_seconds, resume, feed) as opened:
                return self._train(feed, schedule, callbacks, opened)

    def _checkpoint(
        self, path: FilePath | None, seconds: float | None, resume: bool, feed: Feed
    ) -> AbstractContextManager[Checkpoint | None]:
        if path is not None:
            feed.record_passes()
            return Checkpoint(path, seconds, bool(resume), self._cluster, feed.paths())
        if resume or seconds is not None:
            raise ValueError("resuming and timed checkpoints need a file: pass checkpoint= (--checkpoint)")
        return nullcontext()

    def _train(
        self, feed: Feed, schedule: Schedule, callbacks: Iterable[Callback], checkpoint: Checkpoint | None
    ) -> tuple[int, int]:
        with self.weights.held_still():
            self._fit_weights_to_settings()
        self._protect(files_behind(feed.source))
        run = Run(self, feed, schedule.epochs, callbacks, self._cluster, self._seed)
        if checkpoint is not None:
            run.resume(checkpoint, self._describe(feed, schedule))
        self._seed = run.seed
        self._resumed_epochs = run.resumed_epochs
        self._checkpoint_path = None if checkpoint is None else checkpoint.path
        try:
            self._run = run
            total = run.train(self._job(feed, schedule, run))
        finally:
            self._run = None
        return total.trained, total.read

    def _describe(self, feed: Feed, schedule: Schedule) -> Description:
        vocabulary = WordCounts().plus(self.wv.index_to_key, self.weights.counts)
        return {
            "kind of model": self._kind,
            "ranks": self._cluster.size,
            "corpus": str(self._cluster.all_gather(feed.fingerprint())),
            "vocabulary": str([vocabulary.checksum()]),
            **{name: getattr(self, name) for name in self._hyperparameter_names},
            "epochs": schedule.epochs,
            "alpha": schedule.alpha,
            "end_alpha": schedule.final_alpha,
            "init or freeze": str(self._pretrained_checksum),
        }

    def stop_training(self) -> None:
        """End the run when the present epoch ends. A callback or another thread may call this."""
        run = self._run
        if run is not None:
            run.stopping = True

    def get_latest_training_loss(self) -> float:
        """Return the loss summed over the epochs of the latest run so far.

        Returns
        -------
        float
        """
        return self.running_training_loss

    # Saving

    def save(
        self,
        fname_or_handle: FileOrPath,
        separately: object = None,
        sep_limit: int | None = None,
        ignore: Iterable[str] = (),
        pickle_protocol: int | None = None,
        *,
        rare_counts: bool = False,
    ) -> None:
        """Write the whole model to one file in fastvec's format.

        An old file is replaced only once the new one is whole. Callbacks and other functions are not stored.

        Parameters
        ----------
        fname_or_handle : path or binary file
            Where to write.
        separately, sep_limit, pickle_protocol
            gensim's arguments, which have no effect.
        ignore : list of str
            Attributes to leave out.
        rare_counts : bool
            Also store how often each left-out word was seen, so that `build_vocab(update=True)` can add to
            those counts after loading. The words are hashed, but anyone who has the file can check a guess.

        Raises
        ------
        OSError
            If the file cannot be written.
        ValueError
            If it is the model's corpus, or if a setting or an array was changed so that they do not fit.
        TypeError
            If a key or an attribute is not plain data.
        """
        with self._held_still():
            saved = as_saved(self, [*list_of_words("ignore", ignore), "temp_dir"])
            if rare_counts:
                saved.fields["rare_words"] = self._vocabulary.rare.as_arrays()
            if rare_counts and self.wv.preprocessing is not None:
                saved.fields["wv"].fields["preprocessing"] = as_saved(self.wv.preprocessing)
            self._write(fname_or_handle, saved)

    def _held_still(self) -> AbstractContextManager[object]:
        return self.weights.held_still()

    def _fields(self) -> Fields:
        self._check_settings()
        self._fit_weights_to_settings()
        fields = super()._fields()
        del fields["weights"]
        del fields["total_train_time"]  # It would make the files of identical runs differ.
        fields |= self.weights.fields()
        fields["loss_history"] = list(self.loss_history)
        fields["random_seed"] = self._seed
        if self.workers == self._default_workers:
            fields["workers"] = None  # All the cores of whichever job opens it.
        if self.weights.first_new_word < len(self.wv):
            fields["first_new_word"] = self.weights.first_new_word
        if self._pretrained is not None and (self._pretrained.init is not None or self._pretrained.freeze):
            fields["pending_init"] = self._pretrained.init
            fields["pending_freeze"] = self._pretrained.freeze
        return fields

    def _restore(self, fields: Fields) -> None:
        KINDS[self._kind].__init__(self)
        fields.pop("checkpoint", None)
        self._seed = whole_number(
            "the seed", fields.pop("random_seed", fields.get("seed") or 0), 0, LARGEST_INT64
        )
        self._vocabulary = Vocabulary(RareCounts(*fields.pop("rare_words", ())))
        if fields.get("workers") is None:
            fields.pop("workers", None)
        else:
            self._default_workers = None
        init, freeze = fields.pop("pending_init", None), fields.pop("pending_freeze", False)
        # The settings come first, since the shapes of the weights follow from them.
        super()._restore({name: fields[name] for name in fields.keys() & vars(self).keys()})
        self._check_settings()
        if not isinstance(fields["wv"], KeyedVectors):
            raise ValueError("the model has no vectors")
        self.weights = self._restored_weights(fields)
        self.weights.first_new_word = whole_number(
            "the first new word", fields.pop("first_new_word", len(self.wv)), 0
        )
        self._pretrained = PretrainedStart(init, freeze, self.vector_size)
        super()._restore({name: value for name, value in fields.items() if name not in vars(self)})
        self._fit_weights_to_settings()
        if fields.get("train_count") == 0 and not self.loss_history:
            self._mark_untrained(self.weights)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """Copy all of the model, even what a file or a pickle leaves out."""
        twin = memo[id(self)] = object.__new__(type(self))
        with self._held_still():
            *_, state = self.__reduce__()
            twin.__setstate__(deepcopy(state, memo))
            twin._vocabulary = deepcopy(self._vocabulary, memo)
        twin.wv.preprocessing = deepcopy(self.wv.preprocessing, memo)
        twin.total_train_time = self.total_train_time
        twin._pretrained_checksum = self._pretrained_checksum
        twin._protect(self._source_files)
        return twin
