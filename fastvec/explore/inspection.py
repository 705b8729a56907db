"""What the trainer sees, written out for people."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fastvec.core.arguments import whole_number
from fastvec.corpus import Corpus
from fastvec.corpus.counts import keep_probabilities
from fastvec.corpus.sources import Respelled
from fastvec.explore.tables import made_folder, write_table
from fastvec.formats import word2vec
from fastvec.io.paths import FilePath
from fastvec.io.writing import check_outputs, replacing
from fastvec.models import Doc2Vec, Word2Vec
from fastvec.models.respelling import spelled_as_keys
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.recording import recorded_examples
from fastvec.training.predictive.settings import Architecture, Hyperparameters

FILES = (
    "counts.tsv",
    "dictionary.tsv",
    "disregarded.tsv",
    "ids.txt",
    "unknown.txt",
    "start.txt",
    "samples.tsv",
)


def _write_counts(folder: Path, corpus: Corpus, parameters: Parameters) -> None:
    ids = corpus.word_counts.commonest(0)
    counted = list(zip(corpus.word_counts.words_at(ids), corpus.counts[ids].tolist(), strict=True))
    disregarded = [(word, count) for word, count in counted if word not in parameters.words.key_to_index]
    write_table(folder / "counts.tsv", ["word", "count"], counted)
    write_table(folder / "disregarded.tsv", ["word", "count"], disregarded)


def _write_dictionary(folder: Path, parameters: Parameters, sample: float) -> None:
    keys = parameters.words.keys
    probabilities = np.round(keep_probabilities(parameters.counts, sample), 4)
    entries = zip(range(len(keys)), keys, parameters.counts.tolist(), probabilities.tolist(), strict=True)
    write_table(folder / "dictionary.tsv", ["id", "word", "count", "chance_kept"], entries)


def _write_texts(folder: Path, corpus: Corpus, parameters: Parameters) -> None:
    def save_spelled(spellings: list[str], name: str) -> None:
        Corpus(Respelled(corpus, lambda words: spellings)).save_text(folder / name)

    rows = parameters.words.rows_of(corpus.word_counts).tolist()
    save_spelled([str(row) if row >= 0 else "" for row in rows], "ids.txt")

    mark = "UNK"
    while mark in parameters.words.key_to_index:
        mark = f"<{mark}>"
    shown = [str(word) if row >= 0 else mark for word, row in zip(corpus.words, rows, strict=True)]
    save_spelled(shown, "unknown.txt")


def _write_start(folder: Path, names: list[bytes], vectors: np.ndarray) -> None:
    """These are untrained on purpose, so `save_word2vec_format` would refuse them."""
    rows = np.arange(len(names))
    with replacing(folder / "start.txt") as file:
        word2vec.write_vectors(file, names, vectors, rows, binary=False, header_rows=len(names))


def _joined(keys: Sequence[Hashable], rows: list[int]) -> str:
    return " ".join(str(keys[row]) for row in rows)


def _samples(corpus: Corpus, parameters: Parameters, hyperparameters: Hyperparameters) -> Iterator[list[str]]:
    """Yield the centre, the context and the negatives of each example."""
    keys = parameters.words.keys
    for example in recorded_examples(corpus, parameters, hyperparameters):
        inputs = _joined(keys, example.inputs)
        predicted = str(keys[example.predicted])
        negatives = _joined(keys, example.noise)
        if Architecture.SKIP_GRAM in hyperparameters.architectures:
            yield [inputs, predicted, negatives]
        else:
            yield [predicted, inputs, negatives]


def inspect_training(model: Word2Vec, corpus: Corpus, folder: FilePath, samples: int = 1000) -> None:
    """Write out what a model would be trained on, without training it.

    The folder gets these files:

    - counts.tsv: every word of the corpus, with its count.
    - dictionary.tsv: the words of the vocabulary, with id, count and the chance that subsampling keeps one.
    - disregarded.tsv: the words that are not in the vocabulary.
    - ids.txt: the text as ids, with the disregarded words left out.
    - unknown.txt: the text, with the disregarded words shown as UNK.
    - start.txt: the vectors as they are now, in word2vec's text format.
    - samples.tsv: the first examples that one worker would train on, each with its centre, context and
      negatives. It has no rows if the model has `negative=0`.

    Parameters
    ----------
    model : Word2Vec or FastText
        If it has no vocabulary yet, it gets that of the corpus.
    corpus : Corpus
        The text, or whatever makes a `Corpus`.
    folder : path
        It is made if need be, and files of those names in it are replaced.
    samples : int, default=1000
        The most rows in samples.tsv.

    Raises
    ------
    ValueError
        If the model is of another kind, if one of the files is a file that the corpus was read from, or
        if a word cannot be written as text.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from fastvec import Corpus, Word2Vec, inspect_training
    >>> corpus = Corpus([["the", "cat", "sat"], ["the", "dog", "sat"]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     inspect_training(Word2Vec(min_count=2), corpus, folder)
    ...     print(pathlib.Path(folder, "unknown.txt").read_text(), end="")
    the UNK sat
    the UNK sat
    """
    if not isinstance(model, Word2Vec) or isinstance(model, Doc2Vec):
        raise ValueError(f"inspection is for Word2Vec and FastText, not for {type(model).__name__}")
    samples = whole_number("samples", samples, 0)
    if not isinstance(corpus, Corpus):
        corpus = Corpus(corpus, workers=model.workers, temp_dir=model.temp_dir)
    path = made_folder(folder)
    check_outputs([path / name for name in FILES], corpus._source_files)
    if not len(model.wv):
        model.build_vocab(corpus)
    corpus = spelled_as_keys(corpus, model.wv, model.workers, model.temp_dir)
    hyperparameters, parameters = model.next_run()
    names = word2vec.key_names(parameters.words.keys, spaces=True)

    _write_counts(path, corpus, parameters)
    _write_dictionary(path, parameters, hyperparameters.sample)
    _write_texts(path, corpus, parameters)
    _write_start(path, names, model.wv.vectors)
    drawn = islice(_samples(corpus, parameters, hyperparameters), samples)
    write_table(path / "samples.tsv", ["centre", "context", "negatives"], drawn)
