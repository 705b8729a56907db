"""Vectors for documents: word2vec in which a document's tags are inputs too."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import NoReturn, cast

import numpy as np

from fastvec.core.arguments import flag, list_of_words, real_number, whole_number
from fastvec.core.arrays import Floats, all_finite
from fastvec.core.transactions import Transaction
from fastvec.corpus import Corpus
from fastvec.corpus.counts import TrimRule, WordCounts
from fastvec.corpus.documents import Documents, TaggedDocument, TaggedLineDocument, is_untagged
from fastvec.corpus.sources import Source
from fastvec.formats.saveable import Fields
from fastvec.io.paths import FilePath
from fastvec.models.base import CorpusFile, Model, Sentences
from fastvec.models.feed import Feed
from fastvec.models.pretrained import Freeze, Init
from fastvec.models.respelling import spelled_as_keys
from fastvec.models.runs import Callback, Schedule
from fastvec.models.untrainable import clear_empty_documents, rows_in
from fastvec.models.vocabulary import Choice
from fastvec.models.weights import Weights
from fastvec.models.weights.line_numbers import Lines
from fastvec.models.weights.predictive import DocumentWeights
from fastvec.models.word2vec import FAST_VERSION, Word2Vec
from fastvec.training.distributed.cluster import ALONE
from fastvec.training.distributed.documents import check_same_documents, own_documents
from fastvec.training.driver import TrainingDivergedError
from fastvec.training.predictive.settings import Architecture
from fastvec.vectors import KeyedVectors
from fastvec.vectors.keys import is_one_key
from fastvec.vectors.measures import cosine

__all__ = ["FAST_VERSION", "Doc2Vec", "TaggedDocument", "TaggedLineDocument"]

LARGEST_CONCATENATION = 1 << 24
WORDS_NOT_TRAINED = (
    "these word vectors are random: with dm=0, doc2vec trains only the documents' vectors, in dv. "
    "To train the words too, set dbow_words=1."
)


class _NumberedDocuments(Documents):
    """Documents that came without tags, and so are tagged with their numbers."""


def _has_no_tags(source: object) -> bool:
    if isinstance(source, Documents):
        return isinstance(source, _NumberedDocuments)
    return is_untagged(source)


def _in_row_order(tags: list[Hashable]) -> list[Hashable]:
    """Put numbers first and in order, so that the tags 0 to n - 1 are their own row numbers."""
    numbers = sorted(tag for tag in tags if isinstance(tag, int) and tag >= 0)
    return [*numbers, *(tag for tag in tags if not isinstance(tag, int) or tag < 0)]


class Doc2Vec(Word2Vec, kind="Doc2Vec"):
    """A vector for each document, with the arguments and defaults of gensim's class.

    Given documents, the model trains at once. Otherwise, call `build_vocab` and `train`. The result is in
    `dv`, by tag. A tag gets its vector when its document is first counted or trained on.

    Parameters
    ----------
    documents : iterable of TaggedDocument, or Corpus, optional
        The documents. The sentences of a `Corpus` are tagged with their numbers, from 0. Those of a further
        corpus go on from the last number, and a corpus that comes again gets the same numbers again.
    corpus_file : path or list of paths, optional
        Files or folders with a document on each line, in place of `documents`. They are numbered likewise.
    dm : {0, 1}
        1 for distributed memory, in which the tags and the context predict a word together; 0 for a
        distributed bag of words, in which each tag alone predicts it.
    dm_mean : {0, 1}, optional
        Another name for `cbow_mean`.
    dm_concat : {0, 1}
        1 joins the vectors of the tags and the context end to end, instead of averaging or summing them.
    dm_tag_count : int
        With `dm_concat`, the number of tags that every document has.
    dbow_words : {0, 1}
        With `dm=0`, 1 trains word vectors by skip-gram too. Without it, `wv` cannot be queried or exported.
    dv : KeyedVectors, optional
        The object in which to keep the documents' vectors.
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
        Train together with the other ranks of an MPI job, which all make the same call. Each reads all the
        documents, trains on its share, and ends with the vectors of all.
    comment : str, optional
        A note that is saved with the model.
    dv_mapfile, hashfxn, null_word, batch_words, compute_loss
        gensim's arguments, which have no effect.

    Attributes
    ----------
    dv : KeyedVectors
        The tags and their vectors. A tag whose documents have no known word has zeros.
    wv : KeyedVectors
        The words and their vectors.
    loss_history : list of float
        The mean loss of each epoch so far.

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
    >>> from fastvec.models.doc2vec import Doc2Vec, TaggedDocument
    >>> pets = TaggedDocument(["the", "cat", "purrs"] * 50, ["pets"])
    >>> cars = TaggedDocument(["a", "lorry", "honks"] * 50, ["cars"])
    >>> model = Doc2Vec([pets, cars], dm=0, vector_size=10, sample=0)
    >>> tag, cosine = model.dv.most_similar([model.infer_vector(["cat", "purrs"])])[0]
    >>> tag
    'pets'
    """

    weights: DocumentWeights
    _smallest_window = 0
    _hyperparameter_names = (*Word2Vec._hyperparameter_names, "dbow_words", "dm_concat", "dm_tag_count")
    #: The constructor's `dv`, until there are weights to hold it.
    _given_dv: KeyedVectors | None

    def __init__(
        self,
        documents: Iterable[TaggedDocument] | Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: None = None,
        comment: str | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[Callback] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        *,
        alpha: float = 0.025,
        min_alpha: float = 0.0001,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        sorted_vocab: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[str], int] = hash,
        null_word: int = 0,
        batch_words: int = 10000,
        compute_loss: bool = False,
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
    ) -> None:
        self.dbow_words = dbow_words
        self.dm_concat = dm_concat
        self.dm_tag_count = dm_tag_count
        self._given_dv = dv
        super().__init__(
            sentences=documents,
            sg=1 - flag("dm", dm),
            cbow_mean=cbow_mean if dm_mean is None else dm_mean,
            corpus_file=corpus_file,
            vector_size=vector_size,
            comment=comment,
            trim_rule=trim_rule,
            callbacks=callbacks,
            window=window,
            epochs=epochs,
            shrink_windows=shrink_windows,
            alpha=alpha,
            min_alpha=min_alpha,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            max_final_vocab=max_final_vocab,
            sorted_vocab=sorted_vocab,
            sample=sample,
            seed=seed,
            workers=workers,
            hs=hs,
            negative=negative,
            ns_exponent=ns_exponent,
            hashfxn=hashfxn,
            null_word=null_word,
            batch_words=batch_words,
            compute_loss=compute_loss,
            encoding=encoding,
            errors=errors,
            temp_dir=temp_dir,
            progress=progress,
            init=init,
            freeze=freeze,
            checkpoint=checkpoint,
            checkpoint_seconds=checkpoint_seconds,
            resume=resume,
            distributed=distributed,
            deterministic=deterministic,
        )

    @property
    def dv(self) -> KeyedVectors:
        """The tags and their vectors."""
        return self.weights.dv

    @dv.setter
    def dv(self, vectors: KeyedVectors) -> None:
        self.weights.dv = vectors

    @property
    def docvecs(self) -> KeyedVectors:
        """Another name for `dv`."""
        return self.dv

    @property
    def dm(self) -> bool:
        """Whether the model is distributed memory."""
        return not self.sg

    @property
    def dbow(self) -> bool:
        """Whether the model is a distributed bag of words."""
        return bool(self.sg)

    @property
    def dm_mean(self) -> int:
        """Another name for `cbow_mean`."""
        return self.cbow_mean

    @property
    def _concatenates(self) -> bool:
        return bool(self.dm and self.dm_concat)

    @property
    def layer1_size(self) -> int:
        """The number of columns of the output matrices."""
        if self._concatenates:
            return self.vector_size * (self.dm_tag_count + 2 * self.window)
        return self.vector_size

    def __getitem__(self, tag: Hashable | Iterable[Hashable]) -> Floats:
        """Look up a word's vector, or else a tag's; or a matrix for several."""
        if is_one_key(tag, self.dv.key_to_index):
            return self._vectors_with(tag)[tag]
        return np.vstack([self[one] for one in cast(Iterable[Hashable], tag)])

    def _vectors_with(self, key: Hashable) -> KeyedVectors:
        if key in self.dv.key_to_index and not self._trains_words():
            return self.dv  # A word's random values must not hide a document of the same name.
        if key in self.wv.key_to_index:
            return self.wv
        is_word = isinstance(key, str) and key not in self.dv.key_to_index and key in self.wv
        return self.wv if is_word else self.dv

    def _check_settings(self) -> None:
        super()._check_settings()
        self.dm_tag_count = whole_number("dm_tag_count", self.dm_tag_count, 1)
        name = "with dm_concat, vector_size * (dm_tag_count + 2 * window)"
        whole_number(name, self.layer1_size, 1, LARGEST_CONCATENATION)

    def _weights_of(self, wv: KeyedVectors, dv: KeyedVectors) -> DocumentWeights:
        return DocumentWeights(wv, dv, self.layer1_size, self._objectives())

    def _empty_weights(self) -> DocumentWeights:
        dv = KeyedVectors(self.vector_size) if self._given_dv is None else self._given_dv
        self._given_dv = None
        return self._weights_of(KeyedVectors(self.vector_size), dv)

    def _restored_weights(self, fields: Fields) -> DocumentWeights:
        weights = self._weights_of(fields.pop("wv"), fields.pop("dv"))
        weights.restore_fields(fields)
        if not self._trains_words():
            weights.wv._why_untrained = WORDS_NOT_TRAINED
        return weights

    def _trains_words(self) -> bool:
        return bool(self.dm or self.dbow_words)

    def _trained_vectors(self) -> list[KeyedVectors]:
        return [self.wv, self.dv] if self._trains_words() else [self.dv]

    def _mark_untrained(self, weights: Weights) -> None:
        super()._mark_untrained(weights)
        if not self._trains_words():
            weights.wv._why_untrained = WORDS_NOT_TRAINED

    def _architectures(self) -> tuple[Architecture, ...]:
        if self.dm:
            return (Architecture.DM_CONCAT if self.dm_concat else Architecture.DM,)
        return (Architecture.DBOW, Architecture.SKIP_GRAM) if self.dbow_words else (Architecture.DBOW,)

    # Every rank reads all the documents, so there is nothing to add up.

    def _new_feed(self, source: Source, respell: bool) -> Feed:
        return Feed(source, partial(self._encode, respell=respell), ALONE, once=False)

    def _counts_on_all_ranks(self, corpus: Corpus) -> WordCounts:
        return corpus.word_counts

    def _note_corpus(self, transaction: Transaction, corpus: Corpus) -> None:
        transaction.set(self, corpus_count=len(corpus), corpus_total_words=corpus.token_count)
        self._protect(corpus._source_files)

    def _encode(self, source: Source, respell: bool = True) -> Documents:
        kind = _NumberedDocuments if _has_no_tags(source) else Documents
        if isinstance(source, Documents):
            documents = source
        else:
            documents = kind(source, workers=self.workers, temp_dir=self.temp_dir)
        check_same_documents(documents, self._cluster)
        if self._concatenates:
            self._check_tag_counts(documents.tags)
        words = spelled_as_keys(documents, self.wv, self.workers, self.temp_dir) if respell else documents
        if words is documents:
            return documents
        respelled = kind(words)
        respelled.tags = documents.tags
        return respelled

    def _check_tag_counts(self, tags: Corpus) -> None:
        wrong = np.flatnonzero(np.diff(tags.offsets) != self.dm_tag_count)
        if wrong.size:
            raise ValueError(
                f"dm_concat needs dm_tag_count={self.dm_tag_count} tags on each document, "
                f"but document {wrong[0]} has {tags[int(wrong[0])]}"
            )

    def _grow(
        self, transaction: Transaction, weights: Weights, choice: Choice, corpus: Corpus | None
    ) -> None:
        if isinstance(corpus, Documents) and isinstance(weights, DocumentWeights):
            self._add_tags(transaction, weights, corpus, choice.words, awaited=0)
        super()._grow(transaction, weights, choice, corpus)

    def _add_tags(
        self,
        transaction: Transaction,
        weights: DocumentWeights,
        documents: Documents,
        new_words: list[Hashable],
        awaited: int,
    ) -> Documents:
        """Note that the documents' new tags are to get vectors. Returns them with their final tags.

        `new_words` are about to be added in the same transaction.
        """
        words = len(weights.wv) + len(new_words)
        if isinstance(documents, _NumberedDocuments):
            places = documents.word_counts.places_in(new_words)
            rows = np.where(places >= 0, len(weights.wv) + places, rows_in(weights.wv, documents))
            lines = Lines(documents, len(documents), rows, words)
            first = weights.line_numbers.first_tag(transaction, lines, weights.dv.key_to_index, awaited)
            if first:
                documents = Documents(documents)
                documents.tags = Corpus(np.arange(first, first + len(documents))[:, None])
        new_ids = np.flatnonzero(rows_in(weights.dv, documents.tags) < 0)
        if len(new_ids):
            parts = weights.memory(words) | weights.tag_memory(len(weights.dv) + len(new_ids))
            self._check_memory(parts, weights.size_now())
            tags = documents.tags.word_counts.words_at(new_ids)
            weights.append_tags(transaction, tags if len(weights.dv) else _in_row_order(tags), self._seed)
        return documents

    def _prepare_for(self, corpus: Corpus) -> Corpus:
        weights = self.weights
        # Of a model that was never given numbered documents, any number of its tags may be meant.
        awaited = len(self.dv) - weights.first_new_tag if weights.line_numbers else len(self.dv)
        transaction = Transaction()
        documents = self._add_tags(transaction, weights, cast(Documents, corpus), [], awaited)
        transaction.commit()
        if weights.first_new_tag < len(self.dv):
            clear_empty_documents(self.dv, weights.first_new_tag, documents, self.wv)
        weights.first_new_tag = len(self.dv)
        weights.first_new_word = len(self.wv)
        return own_documents(documents, self._cluster, self.workers, self.temp_dir)

    def reset_from(self, other_model: Model) -> None:
        """Take another model's words and tags, with fresh weights.

        Parameters
        ----------
        other_model : Doc2Vec
            The model whose words, counts and tags are copied.
        """
        tags = list(other_model.dv.index_to_key) if isinstance(other_model, Doc2Vec) else []
        with self._changing(), self.weights.held_still():
            super().reset_from(other_model)
            transaction = Transaction()
            self.weights.append_tags(transaction, tags, self._seed)
            transaction.commit()

    def infer_vectors(
        self,
        documents: Sentences,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """Find the vectors of many new documents, on all of `workers`. The model does not change.

        Parameters
        ----------
        documents : iterable of lists of tokens, or Corpus
            The documents, without tags.
        alpha, min_alpha, epochs : optional
            The learning rates and the passes over each document. By default, the model's.

        Returns
        -------
        ndarray of shape (documents, vector_size)
            For each document, what `infer_vector` gives.

        Raises
        ------
        TypeError
            If a document is one string, and not a list of tokens.
        ValueError
            If the model has not been trained.
        TrainingDivergedError
            If the learning rate was too high.
        """
        schedule = Schedule(
            epochs=self.epochs if epochs is None else whole_number("epochs", epochs, 1),
            alpha=self.alpha if alpha is None else real_number("alpha", alpha, above=0),
            final_alpha=None if min_alpha is None else real_number("min_alpha", min_alpha, 0),
        )
        texts = self._texts_to_read(documents)
        parameters = self._parameters_to_read()
        self.dv.check_trained()
        # Ranks train with seeds of their own, but must infer alike.
        hyperparameters = self._hyperparameters(schedule, epochs_before=0)._replace(seed=self._seed)
        tag_count = self.dm_tag_count if self._concatenates else 1
        vectors = self._inference.infer(texts, parameters, hyperparameters, tag_count, self.workers)
        if not all_finite(vectors):
            raise TrainingDivergedError
        return vectors

    def infer_vector(
        self,
        doc_words: Iterable[Hashable],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """Find the vector of a new document. It is the same on every call, and the model does not change.

        Parameters
        ----------
        doc_words : list
            The document's tokens.
        alpha, min_alpha, epochs : optional
            As for `infer_vectors`.

        Returns
        -------
        ndarray of shape (vector_size,)
            Zeros if no word is known.

        Raises
        ------
        TypeError
            If the document is one string, and not a list of tokens.
        """
        vector: Floats = self.infer_vectors(
            [list_of_words("doc_words", doc_words)], alpha, min_alpha, epochs
        )[0]
        return vector

    def similarity_unseen_docs(
        self,
        doc_words1: Iterable[Hashable],
        doc_words2: Iterable[Hashable],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> np.float32:
        """Compute the cosine of two new documents.

        Parameters
        ----------
        doc_words1, doc_words2 : list
            Their tokens.
        alpha, min_alpha, epochs : optional
            As for `infer_vectors`.

        Returns
        -------
        float
        """
        one, other = self.infer_vectors([doc_words1, doc_words2], alpha, min_alpha, epochs)
        return cosine(one, other)

    def score(
        self,
        sentences: Sentences,
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> NoReturn:
        """Refuse to score sentences, since their tags are unknown.

        Parameters
        ----------
        sentences, total_sentences, chunksize, queue_factor, report_delay
            As for `Word2Vec.score`.

        Raises
        ------
        NotImplementedError
            Always.
        """
        raise NotImplementedError("Doc2Vec cannot score sentences, whose tags it does not know")

    def init_sims(self, replace: bool = False) -> None:
        """Scale every document's vector to length 1 if `replace` is set, and otherwise do nothing.

        Parameters
        ----------
        replace : bool
            Whether to scale the vectors.
        """
        self.dv.init_sims(replace)

    def save_word2vec_format(
        self,
        fname: FilePath,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: FilePath | None = None,
        binary: bool = False,
    ) -> None:
        """Write the words' vectors, and after them the tags', in word2vec's format.

        Parameters
        ----------
        fname : path
            The file.
        doctag_vec, word_vec, prefix
            As for `words_and_tags`.
        fvocab : path, optional
            A second file, for the counts.
        binary : bool
            Write the binary format.

        Raises
        ------
        ValueError
            If the words are asked for but were not trained, or the format cannot hold a key.
        """
        self.words_and_tags(doctag_vec, word_vec, prefix).save_word2vec_format(fname, fvocab, binary)

    def words_and_tags(
        self, doctag_vec: bool = True, word_vec: bool = True, prefix: str = "*dt_"
    ) -> KeyedVectors:
        """Copy the words' vectors, and after them the tags', into one table.

        Parameters
        ----------
        doctag_vec : bool
            Include the tags.
        word_vec : bool
            Include the words.
        prefix : str
            Put this before each tag, to tell it from a word.

        Returns
        -------
        KeyedVectors

        Raises
        ------
        ValueError
            If the words are asked for but were not trained, or a tag's name is taken.
        """
        both = KeyedVectors(self.vector_size)
        with self.weights.held_still():
            if word_vec:
                self.wv.check_trained()
                both = self.wv.vectors_for_all(self.wv.index_to_key, copy_vecattrs=True)
            if doctag_vec:
                self.dv.check_trained()
                expected = len(both) + len(self.dv)
                names = [f"{prefix}{tag}" for tag in self.dv.index_to_key]
                both.add_vectors(names, self.dv.vectors, {"count": np.zeros(len(names), np.int64)})
                if len(both) < expected:
                    raise ValueError(
                        f"with prefix={prefix!r}, a tag has the name of a word or of another tag"
                    )
        both._source_files = self._source_files
        return both
