"""Tab-separated files in which words stay text, whatever opens them."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from fastvec.core.messages import printable
from fastvec.io.paths import FilePath
from fastvec.io.writing import replacing
from fastvec.vectors.loading import vectors_of

# A spreadsheet takes a cell that starts so for a formula, or for a quotation that may swallow rows.
ACTIVE = ("=", "+", "-", "@", '"')


def _cell(value: Any, guard: str) -> str:
    text = printable(str(value))
    return guard + text if isinstance(value, str) and text.lstrip().startswith(ACTIVE) else text


def table_lines(rows: Iterable[Iterable[Any]], guard: str = "'") -> Iterable[bytes]:
    return (("\t".join(_cell(value, guard) for value in row) + "\n").encode() for row in rows)


def write_table(path: FilePath, header: list[str], rows: Iterable[Iterable[Any]], guard: str = "'") -> None:
    with replacing(path) as file:
        file.writelines(table_lines(chain([header], rows), guard))


def made_folder(folder: FilePath) -> Path:
    path = Path(folder).expanduser()
    path.mkdir(parents=True, exist_ok=True)
    return path


def export_projector(vectors: Any, folder: FilePath, count: int | None = 10_000) -> None:
    """Write vectors.tsv and metadata.tsv for TensorBoard's projector, for the first `count` keys."""
    wv, path = vectors_of(vectors, "the input"), made_folder(folder)
    keys = wv.index_to_key[:count]
    with replacing(path / "vectors.tsv") as file:
        np.savetxt(file, wv.vectors[: len(keys)], "%.9g", "\t")
    # A space guards a cell as well as an apostrophe does, and the projector's labels do not show it.
    write_table(
        path / "metadata.tsv", ["word", "rank"], ((key, n) for n, key in enumerate(keys, 1)), guard=" "
    )
