"""The files that TensorBoard's embedding projector reads."""

import numpy as np

from fastvec.core.arguments import whole_number
from fastvec.explore.tables import made_folder, table_lines
from fastvec.io.paths import FilePath
from fastvec.io.writing import check_outputs, replacing
from fastvec.models.base import Model
from fastvec.vectors import KeyedVectors
from fastvec.vectors.loading import vectors_of

VECTORS_FILE = "vectors.tsv"
METADATA_FILE = "metadata.tsv"
DEFAULT_PROJECTOR_WORDS = 10_000


def export_projector(
    vectors: Model | KeyedVectors, folder: FilePath, count: int | None = DEFAULT_PROJECTOR_WORDS
) -> None:
    """Write vectors.tsv and metadata.tsv, for TensorBoard's embedding projector.

    Parameters
    ----------
    vectors : model or KeyedVectors
        The vectors to export.
    folder : path
        Where the two files go. It is made if it does not exist.
    count : int or None
        How many of the first keys to export. None exports all.

    Raises
    ------
    ValueError
        If the vectors are untrained, or `count` is under 1.
    OSError
        If the files cannot be written.
    """
    word_vectors = vectors_of(vectors, "the input")
    word_vectors.check_trained()
    if count is not None:
        count = whole_number("count", count, 1)
    keys = word_vectors.index_to_key[:count]
    metadata = [("word", "rank"), *((key, rank) for rank, key in enumerate(keys, 1))]

    path = made_folder(folder)
    check_outputs([path / VECTORS_FILE, path / METADATA_FILE], vectors._source_files)
    # The files are matched by line, so neither is replaced before both are written.
    with replacing(path / VECTORS_FILE) as vectors_file, replacing(path / METADATA_FILE) as metadata_file:
        np.savetxt(vectors_file, word_vectors.vectors[: len(keys)], fmt="%.9g", delimiter="\t")
        vectors_file.flush()
        # A space guards a cell as well as an apostrophe does, and the projector's labels do not show it.
        metadata_file.writelines(table_lines(metadata, guard=" "))
