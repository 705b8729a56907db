"""Word2vec in which a word is also its character n-grams, and Facebook's files of such models."""

import os
from collections.abc import Callable, Iterable
from itertools import chain
from typing import cast

from fastvec.corpus import Corpus
from fastvec.corpus.counts import TrimRule
from fastvec.formats import facebook
from fastvec.formats.saveable import Fields, Saveable, restored
from fastvec.formats.saved import damage_in
from fastvec.io.paths import FilePath
from fastvec.io.reading import reading
from fastvec.io.writing import replacing
from fastvec.models.base import CorpusFile, Sentences
from fastvec.models.pretrained import Freeze, Init
from fastvec.models.runs import Callback
from fastvec.models.weights.predictive import SubwordWeights
from fastvec.models.word2vec import Word2Vec
from fastvec.vectors.subwords import FastTextKeyedVectors, ft_ngram_hashes

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]


class FastText(Word2Vec, kind="FastText"):
    """Word vectors made of character n-grams, with the arguments and defaults of gensim's class.

    Words that are spelled alike share what they learn, and `wv` has a vector for any word. Given a text,
    the model trains at once. Otherwise, call `build_vocab` and `train`.

    Parameters
    ----------
    sentences : iterable of lists of tokens, optional
        The text; or a `Corpus`, or an integer array with a sentence in each row and -1 as padding.
    corpus_file : path or list of paths, optional
        Files or folders with a sentence on each line, in place of `sentences`.
    min_n, max_n : int
        The characters in the shortest and in the longest n-gram. A `max_n` below `min_n` turns them off.
    bucket : int
        The number of rows that n-grams are hashed into. Only those of the vocabulary take memory.
    word_ngrams : int
        Must be 1. To join words, use `Phrases`.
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
    wv : FastTextKeyedVectors
        The words, their n-grams and their vectors.
    loss_history : list of float
        The mean loss of each epoch so far.

    Raises
    ------
    ValueError
        If a setting is out of range, or a word has more than 10,000 characters.
    RuntimeError
        If the text has no word to keep, or nothing to learn from.
    TrainingDivergedError
        If the learning rate was too high.

    Examples
    --------
    >>> from fastvec import FastText
    >>> sentences = [["the", "kitten", "purrs"], ["a", "lorry", "honks"]] * 200
    >>> model = FastText(sentences, sg=1, vector_size=10, bucket=1000, sample=0)
    >>> model.wv.most_similar_to_given("kittens", ["kitten", "lorry"])
    'kitten'
    """

    weights: SubwordWeights
    wv: FastTextKeyedVectors
    _hyperparameter_names = (*Word2Vec._hyperparameter_names, "min_n", "max_n", "bucket")
    #: The constructor's min_n, max_n and bucket. From then on, `wv` has them.
    _first_hashing: tuple[int, int, int]

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[str], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2000000,
        trim_rule: TrimRule | None = None,
        batch_words: int = 10000,
        callbacks: Iterable[Callback] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        compute_loss: bool = False,
        comment: str | None = None,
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
        if word_ngrams != 1:
            raise ValueError(f"word_ngrams must be 1, not {word_ngrams!r}: join words with Phrases instead")
        self.word_ngrams = word_ngrams
        self._first_hashing = min_n, max_n, bucket if max_n >= min_n else 0
        super().__init__(
            sentences=sentences,
            corpus_file=corpus_file,
            sg=sg,
            hs=hs,
            vector_size=vector_size,
            alpha=alpha,
            window=window,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            sample=sample,
            seed=seed,
            workers=workers,
            min_alpha=min_alpha,
            negative=negative,
            ns_exponent=ns_exponent,
            cbow_mean=cbow_mean,
            hashfxn=hashfxn,
            epochs=epochs,
            null_word=null_word,
            sorted_vocab=sorted_vocab,
            trim_rule=trim_rule,
            batch_words=batch_words,
            callbacks=callbacks,
            max_final_vocab=max_final_vocab,
            shrink_windows=shrink_windows,
            compute_loss=compute_loss,
            comment=comment,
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
    def min_n(self) -> int:
        """The characters in the shortest n-gram."""
        return self.wv.min_n

    @property
    def max_n(self) -> int:
        """The characters in the longest n-gram."""
        return self.wv.max_n

    @property
    def bucket(self) -> int:
        """The number of rows that n-grams are hashed into."""
        return self.wv.bucket

    def _empty_weights(self) -> SubwordWeights:
        hashing = (self.min_n, self.max_n, self.bucket) if hasattr(self, "weights") else self._first_hashing
        wv = FastTextKeyedVectors(self.vector_size, *hashing)
        return SubwordWeights(wv, self.layer1_size, self._objectives())

    def _restored_weights(self, fields: Fields) -> SubwordWeights:
        if not isinstance(fields["wv"], FastTextKeyedVectors):
            raise ValueError("the model has no n-grams")
        weights = SubwordWeights(fields.pop("wv"), self.layer1_size, self._objectives())
        weights.restore_fields(fields)
        return weights

    def _prepare_for(self, corpus: Corpus) -> Corpus:
        self.weights.first_new_word = len(self.wv)  # A word that stands alone still has its n-grams.
        return corpus

    @classmethod
    def load_fasttext_format(cls, model_file: FilePath, encoding: str = "utf8") -> FastText:
        """Do the same as `load_facebook_model`.

        Parameters
        ----------
        model_file : path
            A .bin file of fastText's.
        encoding : str
            That of its words.

        Returns
        -------
        FastText
        """
        return load_facebook_model(model_file, encoding)


def _load(path: FilePath, encoding: str, whole_model: bool) -> Saveable:
    with reading(path) as file:
        saved = facebook.read(file, os.fspath(path), encoding, whole_model)
    with damage_in(os.fspath(path)):
        loaded: Saveable = restored(saved)
    return loaded


def load_facebook_model(path: FilePath, encoding: str = "utf-8") -> FastText:
    """Open a .bin file of fastText's as a model that can train further.

    Parameters
    ----------
    path : path
        The file, which may be compressed.
    encoding : str
        That of its words. Bytes that it cannot decode are kept as backslash escapes.

    Returns
    -------
    FastText

    Raises
    ------
    ValueError
        If the file is damaged or quantised.
    NotImplementedError
        If it holds a classifier.
    """
    return cast(FastText, _load(path, encoding, whole_model=True))


def load_facebook_vectors(path: FilePath, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """Open the vectors of a .bin file of fastText's, which takes less memory than the whole model.

    Parameters
    ----------
    path, encoding
        As for `load_facebook_model`.

    Returns
    -------
    FastTextKeyedVectors

    Raises
    ------
    ValueError
        If the file is damaged or quantised.
    NotImplementedError
        If it holds a classifier.
    """
    return cast(FastTextKeyedVectors, _load(path, encoding, whole_model=False))


def save_facebook_model(
    model: FastText, path: FilePath, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """Write a .bin file that fastText loads. Of two objectives, it holds the hierarchical softmax.

    Parameters
    ----------
    model : FastText
        The model.
    path : path
        The file. An old one is replaced only once the new one is whole.
    encoding : str
        That of the words.
    lr_update_rate, word_ngrams : int
        fastText's settings of these names, which are only stored.

    Raises
    ------
    ValueError
        If a key is not text or holds NUL, or if `wv.buckets_word` was edited.
    OSError
        If the file cannot be written.
    """
    wv = model.wv
    with model.weights.held_still():
        for key in wv.index_to_key:
            if not isinstance(key, str) or "\0" in key:
                raise ValueError(
                    f"the key {key!r} cannot be saved in fastText's format, which holds text without NUL"
                )
        model.weights.follow_edits()
        _, parameters = model.next_run()
        wv.check_trained()
        if wv._ngrams_of_keys().is_edited():
            raise ValueError("fastText's format cannot hold an edited buckets_word: it hashes every word")
        arguments = facebook.Arguments(
            vector_size=model.vector_size,
            window=model.window,
            epochs=model.epochs,
            min_count=int(model.min_count),
            negative=model.negative,
            word_ngrams=word_ngrams,
            loss=facebook.HIERARCHICAL if model.hs else facebook.NEGATIVE,
            model=facebook.SKIP_GRAM if model.sg else facebook.CBOW,
            bucket=wv.bucket,
            min_n=wv.min_n,
            max_n=wv.max_n if wv.bucket else 0,
            update_rate=lr_update_rate,
            sample=model.sample or 0,
        )
        words = [key.encode(encoding) for key in wv.index_to_key]
        input_parts = chain([wv.vectors_vocab], wv._ngram_table.pieces())
        output_matrix = model.syn1 if model.hs else model.syn1neg
        size = 4 * (2 * len(wv) + wv.bucket) * wv.vector_size
        counts, tokens = parameters.counts.tolist(), model.corpus_total_words or 0
        with replacing(path, model._source_files, size) as file:
            facebook.write(file, arguments, words, counts, tokens, input_parts, output_matrix)
