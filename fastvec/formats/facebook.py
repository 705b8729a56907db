"""The .bin files of Facebook's fastText."""

import struct
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import ROWS_AT_ONCE
from fastvec.formats.saved import Saved, damage_in, read_array

MARK, VERSION = struct.pack("<i", 793712314), 12
ARGUMENTS = struct.Struct("<12id")
HIERARCHICAL, NEGATIVE = 1, 2
CBOW, SKIP_GRAM, SUPERVISED = 1, 2, 3
LONGEST_WORD_BYTES = 1 << 20


class Arguments(NamedTuple):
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


def _with_root_at_other_end(rows: NDArray[Any]) -> NDArray[Any]:
    """fastText's root is its last inner node, and here it is the first. One row is spare."""
    return np.concatenate([rows[:-1][::-1], rows[-1:]])


class _Reader:
    def __init__(self, file: IO[bytes], head: bytes, name: str) -> None:
        self.file, self.head, self.name = file, head, name

    def take(self, size: int) -> bytes:
        data, self.head = self.head[:size], self.head[size:]
        data += self.file.read(size - len(data))
        if len(data) < size:
            raise EOFError(f"{self.name} is cut short")
        return data

    def numbers(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def word(self) -> tuple[bytes, int]:
        """An entry is a word, a NUL, a count and a type, so its last 9 bytes can be read blind."""
        entry = self.take(10)
        while (end := entry.find(b"\0")) < 0 and len(entry) < LONGEST_WORD_BYTES:
            entry += self.take(10)
        if end < 0:
            raise ValueError("a word has no end")
        entry += self.take(end + 10 - len(entry))
        return entry[:end], int.from_bytes(entry[end + 1 : end + 9], "little", signed=True)

    def matrix_header(self, modern: bool, rows: int, columns: int) -> None:
        if modern and self.numbers("?")[0]:
            raise ValueError("it is quantized")
        if (shape := self.numbers("<2q")) != (rows, columns):
            raise ValueError(f"a matrix has shape {shape} where ({rows}, {columns}) is due")


def read(file: IO[bytes], head: bytes, name: str, encoding: str, whole_model: bool = True) -> Saved:
    """`head` is what was read already. Files from before 2017 begin with no mark."""
    reader = _Reader(file, head, name)
    reader.head = reader.take(max(len(head), len(MARK)))
    with damage_in(name):
        modern = reader.head.startswith(MARK)
        if modern and (version := reader.numbers("<2i")[1]) > VERSION:
            raise ValueError(f"it has fastText's format version {version}, and the newest known is {VERSION}")
        given = Arguments(*ARGUMENTS.unpack(reader.take(ARGUMENTS.size)))
        if given.model == SUPERVISED:
            raise NotImplementedError(
                f"{name} is a text classifier; only unsupervised fastText models can be loaded"
            )
        entries, words, _, tokens = reader.numbers("<3iq")
        if given.model not in (CBOW, SKIP_GRAM) or not 0 <= words <= entries or given.vector_size < 1:
            raise ValueError("it is not a fastText model")
        if modern and reader.numbers("<q")[0] > 0:
            raise ValueError("it is quantized")
        vocabulary = [reader.word() for _ in range(entries)][:words]
        spellings = [word for word, _ in vocabulary]
        reader.matrix_header(modern, words + given.bucket, given.vector_size)
        vectors = Saved(
            "FastTextKeyedVectors",
            {
                "index_to_key": [word.decode(encoding, "backslashreplace") for word in spellings],
                "spellings": spellings,
                "expandos": {"count": np.array([count for _, count in vocabulary], np.int64)},
                "vectors_vocab": read_array(file, "<f4", (words, given.vector_size)),
                "vectors_ngrams": read_array(file, "<f4", (given.bucket, given.vector_size)),
                **{name: getattr(given, name) for name in ("min_n", "max_n", "bucket")},
            },
        )
        if not whole_model:
            return vectors
        reader.matrix_header(modern, words, given.vector_size)
        targets, tree = read_array(file, "<f4", (words, given.vector_size)), given.loss == HIERARCHICAL
    fields = {
        name: getattr(given, name)
        for name in ("vector_size", "window", "epochs", "min_count", "negative", "sample")
    }
    fields |= {"syn1": _with_root_at_other_end(targets)} if tree else {"syn1neg": targets}
    fields |= {
        "wv": vectors,
        "hs": int(tree),
        "sg": int(given.model == SKIP_GRAM),
        "corpus_total_words": tokens,
    }
    return Saved("FastText", fields)


def write(
    file: IO[bytes],
    given: Arguments,
    words: list[bytes],
    counts: list[int],
    tokens: int,
    matrices: list[NDArray[Any]],
) -> None:
    """`matrices` are the words', the n-grams' and the targets'."""
    file.write(MARK + struct.pack("<i", VERSION) + ARGUMENTS.pack(*given))
    file.write(struct.pack("<3i2q", len(words), len(words), 0, tokens, -1))
    file.write(b"".join(word + struct.pack("<xqx", count) for word, count in zip(words, counts, strict=True)))
    *inputs, targets = matrices
    for parts in inputs, [_with_root_at_other_end(targets) if given.loss == HIERARCHICAL else targets]:
        file.write(struct.pack("<x2q", sum(map(len, parts)), given.vector_size))
        for part in parts:
            for start in range(0, len(part), ROWS_AT_ONCE):
                file.write(np.ascontiguousarray(part[start : start + ROWS_AT_ONCE], "<f4").tobytes())
