"""Writing keys and vectors in word2vec's formats, with their counts beside them."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import IO

import numpy as np

from fastvec.formats import stanford
from fastvec.formats.word2vec import key_names, write_vectors
from fastvec.io.opening import open_bytes
from fastvec.io.paths import FilePath
from fastvec.io.writing import check_outputs, replacing


def write_word2vec(
    path: FilePath,
    keys: Sequence[Hashable],
    vectors: np.ndarray,
    counts: np.ndarray,
    *,
    counts_path: FilePath | None,
    binary: bool,
    header_rows: int | None,
    prefix: str,
    append: bool,
    inputs: Iterable[FilePath],
) -> None:
    """Write the rows by falling `counts`, and those to `counts_path`. Neither file is one of `inputs`."""
    check_outputs([path, counts_path], inputs)
    order = np.argsort(-counts.astype(np.float64), kind="stable")
    if (np.diff(order) != 1).any():
        keys = [keys[row] for row in order.tolist()]
    names = key_names(keys, prefix, spaces=not binary and counts_path is None)

    def opened(target: FilePath) -> AbstractContextManager[IO[bytes]]:
        return open_bytes(target, "ab") if append else replacing(target)

    with ExitStack() as files:
        if counts_path is not None:
            counts_file = files.enter_context(opened(counts_path))
            counts_file.write(stanford.counts_text(names, counts[order].tolist()))
        write_vectors(files.enter_context(opened(path)), names, vectors, order, binary, header_rows)
