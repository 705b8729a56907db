"""Tab-separated files in which words stay text, whatever opens them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from fastvec.core.messages import printable
from fastvec.io.paths import FilePath, resolved
from fastvec.io.writing import replacing

#: A spreadsheet takes a cell that starts so for a formula, or for a quotation that may swallow rows.
FORMULA_STARTS = ("=", "+", "-", "@", '"')


def _cell(value: object, guard: str) -> str:
    text = printable(str(value))
    if isinstance(value, str) and text.lstrip().startswith(FORMULA_STARTS):
        return guard + text
    return text


def table_lines(rows: Iterable[Iterable[object]], guard: str = "'") -> Iterator[bytes]:
    """Encode each row as a line. `guard` goes before a word that a spreadsheet would take for a formula."""
    for row in rows:
        cells = [_cell(value, guard) for value in row]
        yield ("\t".join(cells) + "\n").encode()


def write_table(path: FilePath, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Write the header and the rows, replacing an old file only once all are written."""
    with replacing(path) as file:
        file.writelines(table_lines(chain([header], rows)))


def made_folder(folder: FilePath) -> Path:
    """Make the folder and its parents, unless they exist."""
    path = Path(resolved(folder))
    path.mkdir(parents=True, exist_ok=True)
    return path
