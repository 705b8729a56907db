"""The .bin files of Facebook's fastText: settings, a dictionary, an input matrix and an output matrix."""

import struct
from collections.abc import Iterable, Sequence
from typing import IO, NamedTuple

import numpy as np

from fastvec.core.arrays import LARGEST_VECTOR_SIZE
from fastvec.formats.raw_arrays import read_array, write_array
from fastvec.formats.repeats import numbered_repeats
from fastvec.formats.saved import Fields, Saved, damage_in
from fastvec.io.decoding import check_codec

#: Files from before 2017 have no mark, no version, and no flags for quantization.
MARK = struct.pack("<i", 793712314)
VERSION = 12
ARGUMENTS = struct.Struct("<12id")
#: A word is followed by a NUL, its count, and a byte that tells words from labels.
WORD_END = struct.Struct("<xqx")
NOT_PRUNED = -1
LONGEST_WORD_BYTES = 1 << 20
#: fastText lists each word once. Far more repeats than a faulty writer leaves are refused.
MOST_REPEATS = 10_000

# Values of `Arguments.loss`.
HIERARCHICAL = 1
NEGATIVE = 2
SOFTMAX = 3
# Values of `Arguments.model`.
CBOW = 1
SKIP_GRAM = 2
SUPERVISED = 3


class Arguments(NamedTuple):
    """The settings of training, in the order in which a file has them."""

    vector_size: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    bucket: int
    min_n: int
    max_n: int
    update_rate: int
    sample: float


class _Dictionary(NamedTuple):
    spellings: list[bytes]
    counts: list[int]
    tokens: int


def is_model(head: bytes) -> bool:
    """Tell whether a file begins with fastText's mark or, as old ones do, with its settings."""
    if head.startswith(MARK):
        return True
    if len(head) < ARGUMENTS.size:
        return False
    arguments = Arguments(*ARGUMENTS.unpack_from(head))
    return (
        0 < arguments.vector_size <= LARGEST_VECTOR_SIZE
        and arguments.loss in (HIERARCHICAL, NEGATIVE, SOFTMAX)
        and arguments.model in (CBOW, SKIP_GRAM, SUPERVISED)
        and min(arguments) >= 0
    )


def _with_root_at_other_end(rows: np.ndarray) -> list[np.ndarray]:
    """fastText's root is its last inner node, and here it is the first. One row is spare, and stays last."""
    return [rows[:-1][::-1], rows[-1:]]


class _Reader:
    """Reads the parts of a file, which must be asked for in their order."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.file = file
        self.name = name
        self.has_mark = False

    def _take(self, size: int) -> bytes:
        data = self.file.read(size)
        if len(data) < size:
            raise EOFError(f"{self.name} is cut short")
        return data

    def _integers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self._take(struct.calcsize(layout)))

    def arguments(self) -> Arguments:
        """Read the mark and the version, if the file has them, and the settings."""
        start = self._take(len(MARK))
        self.has_mark = start == MARK
        if self.has_mark:
            (version,) = self._integers("<i")
            if version > VERSION:
                raise ValueError(
                    f"it has fastText's format version {version}, and the newest known is {VERSION}"
                )
            start = b""
        arguments = Arguments(*ARGUMENTS.unpack(start + self._take(ARGUMENTS.size - len(start))))
        if arguments.model == SUPERVISED:
            raise NotImplementedError(
                f"{self.name} is a text classifier; only unsupervised fastText models can be loaded"
            )
        if arguments.model not in (CBOW, SKIP_GRAM) or arguments.vector_size < 1:
            raise ValueError("it is not a fastText model")
        return arguments

    def dictionary(self) -> _Dictionary:
        """Read the words. Labels, which follow them, are passed over."""
        entry_count, word_count, _, tokens = self._integers("<3iq")
        if not 0 <= word_count <= entry_count:
            raise ValueError("it is not a fastText model")
        if self.has_mark:
            (pruned_count,) = self._integers("<q")
            if pruned_count > 0:
                raise ValueError("it is quantized")
        spellings: list[bytes] = []
        counts = []
        distinct = set()
        for _ in range(entry_count):
            spelling, count = self._entry()
            spellings.append(spelling)
            counts.append(count)
            distinct.add(spelling)
            if len(spellings) - len(distinct) > MOST_REPEATS:
                raise ValueError("it is damaged: its dictionary lists the same words over and over")
        return _Dictionary(spellings[:word_count], counts[:word_count], tokens)

    def _entry(self) -> tuple[bytes, int]:
        """Read a word and its count. Steps as long as what follows a word can never run past its entry."""
        entry = piece = self._take(WORD_END.size)
        while b"\0" not in piece:
            if len(entry) > LONGEST_WORD_BYTES:
                raise ValueError("a word has no end")
            piece = self._take(WORD_END.size)
            entry += piece
        length = entry.index(b"\0")
        entry += self._take(length + WORD_END.size - len(entry))
        (count,) = WORD_END.unpack_from(entry, length)
        return entry[:length], count

    def matrix(self, row_counts: Sequence[int], columns: int) -> list[np.ndarray]:
        """Read a matrix as consecutive parts with these numbers of rows."""
        if self.has_mark and self._take(1) != b"\0":
            raise ValueError("it is quantized")
        shape = self._integers("<2q")
        if shape != (sum(row_counts), columns):
            raise ValueError(f"a matrix has shape {shape} where ({sum(row_counts)}, {columns}) is due")
        return [read_array(self.file, "<f4", (rows, columns), self.name) for rows in row_counts]


def _decoded(spellings: list[bytes], name: str, encoding: str, errors: str) -> list[str]:
    try:
        keys = [spelling.decode(encoding, errors) for spelling in spellings]
    except UnicodeDecodeError as error:
        row = spellings.index(bytes(error.object)) + 1
        error.reason = (
            f"in the key of row {row:,} of {name}. Name its encoding, such as encoding='cp1252' "
            "(--encoding), or pass errors='backslashreplace' (--errors) to spell bad bytes out"
        )
        raise
    return numbered_repeats(keys, name)


def _model_fields(arguments: Arguments, output_matrix: np.ndarray) -> Fields:
    fields: Fields = {
        "vector_size": arguments.vector_size,
        "window": arguments.window,
        "epochs": arguments.epochs,
        "min_count": arguments.min_count,
        "negative": arguments.negative,
        "sample": arguments.sample,
        "hs": int(arguments.loss == HIERARCHICAL),
        "sg": int(arguments.model == SKIP_GRAM),
    }
    if arguments.loss == HIERARCHICAL:
        return fields | {"syn1": np.concatenate(_with_root_at_other_end(output_matrix))}
    return fields | {"syn1neg": output_matrix}


def read(
    file: IO[bytes],
    name: str,
    encoding: str,
    whole_model: bool = True,
    errors: str = "backslashreplace",
) -> Saved:
    """Read an unsupervised model.

    Parameters
    ----------
    file : binary file
        The open file.
    name : str
        Its name, for errors.
    encoding, errors : str
        How to decode the words. By default a bad byte is spelled out, as gensim does.
    whole_model : bool
        Whether to read the output matrix, which only training needs.

    Returns
    -------
    Saved
        A FastText or, without `whole_model`, its FastTextKeyedVectors.
    """
    check_codec(encoding, errors)
    reader = _Reader(file, name)
    with damage_in(name):
        arguments = reader.arguments()
        dictionary = reader.dictionary()
    keys = _decoded(dictionary.spellings, name, encoding, errors)
    with damage_in(name):
        word_rows, ngram_rows = reader.matrix([len(keys), arguments.bucket], arguments.vector_size)
        vectors = Saved(
            "FastTextKeyedVectors",
            {
                "index_to_key": keys,
                "spellings": dictionary.spellings,
                "expandos": {"count": np.array(dictionary.counts, np.int64)},
                "vectors_vocab": word_rows,
                "vectors_ngrams": ngram_rows,
                "min_n": arguments.min_n,
                "max_n": arguments.max_n,
                "bucket": arguments.bucket,
            },
        )
        if not whole_model:
            return vectors
        (output_matrix,) = reader.matrix([len(keys)], arguments.vector_size)
    fields = _model_fields(arguments, output_matrix)
    return Saved("FastText", fields | {"wv": vectors, "corpus_total_words": dictionary.tokens})


def _write_matrix(file: IO[bytes], parts: Iterable[np.ndarray], rows: int, columns: int) -> None:
    needed = f"fastText's format needs a matrix of shape ({rows}, {columns})"
    is_quantized = False
    file.write(struct.pack("<?2q", is_quantized, rows, columns))
    written = 0
    for part in parts:
        if part.size != len(part) * columns:
            raise ValueError(f"{needed}, not one with a part of shape {part.shape}")
        write_array(file, part, "<f4")
        written += len(part)
    if written != rows:
        raise ValueError(f"{needed}, not ({written}, {columns})")


def write(
    file: IO[bytes],
    given: Arguments,
    words: Sequence[bytes],
    counts: Sequence[int],
    tokens: int,
    input_parts: Iterable[np.ndarray],
    output_matrix: np.ndarray,
) -> None:
    """Write a model that fastText loads.

    Parameters
    ----------
    file : binary file
        Where to write.
    given : Arguments
        The settings.
    words, counts : sequences
        The encoded words, and how often each occurred.
    tokens : int
        The length of the corpus.
    input_parts : iterable of arrays
        The words' own rows and then those of all buckets, in any number of parts.
    output_matrix : array
        A row for each word.
    """
    for word in words:
        if b"\0" in word or len(word) > LONGEST_WORD_BYTES:
            raise ValueError(
                f"the key {word[:60]!r} cannot be saved in fastText's format, which holds words of up to "
                f"{LONGEST_WORD_BYTES:,} bytes without NUL"
            )
    try:
        file.write(MARK + struct.pack("<i", VERSION) + ARGUMENTS.pack(*given))
    except struct.error as error:
        raise ValueError(f"fastText's format cannot hold the settings {given}: {error}") from None
    label_count = 0
    file.write(struct.pack("<3i2q", len(words), len(words), label_count, tokens, NOT_PRUNED))
    file.write(b"".join(word + WORD_END.pack(count) for word, count in zip(words, counts, strict=True)))
    _write_matrix(file, input_parts, len(words) + given.bucket, given.vector_size)
    output_parts = _with_root_at_other_end(output_matrix) if given.loss == HIERARCHICAL else [output_matrix]
    _write_matrix(file, output_parts, len(words), given.vector_size)
