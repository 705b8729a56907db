"""Recognises files that are not text by how they begin, so that none is trained on as noise."""

import os
import re
from typing import NamedTuple

from fastvec.formats import native
from fastvec.io.paths import FilePath

# How much of a file's start is looked at.
SNIFFED_BYTES = 1024

TO_A_COLUMN = "Read it with pandas and pass its column of texts to Prose, or export that as JSON Lines"
TO_TEXT = "Extract its text first"
TO_UNPACK = "Unpack it, or give it the suffix of its format"


class Signature(NamedTuple):
    """A kind of file, how it begins, and what to do with one."""

    name: str
    pattern: bytes
    advice: str


SIGNATURES = (
    Signature("a Parquet file", rb"PAR1\x15", TO_A_COLUMN),
    Signature("an Arrow or Feather file", rb"ARROW1\0|FEA1\0|\xff{4}..\0\0", TO_A_COLUMN),
    Signature("an SQLite database", rb"SQLite format 3\0", TO_A_COLUMN),
    Signature("an HDF5 file", rb"\x89HDF\r\n", TO_A_COLUMN),
    Signature("a NumPy array", rb"\x93NUMPY", "Open it with numpy.load, and pass the array"),
    Signature("a pickle", rb"\x80[\x04\x05]\x95", "Open it with pickle, and pass what it holds"),
    Signature("a PDF document", rb"%PDF-", TO_TEXT),
    Signature("an RTF document", rb"\{\\rtf1", TO_TEXT),
    Signature("a Word or Excel file", rb"\xd0\xcf\x11\xe0", "Save it as text or CSV"),
    Signature(
        "a zip archive, or a Word or Excel file", rb"PK\x03\x04", "Unpack it, or save it as text or CSV"
    ),
    Signature("a tar archive", rb".{257}ustar(\0| {2}\0)", "Unpack it, and pass the folder"),
    Signature("a 7-Zip archive", rb"7z\xbc\xaf", "Unpack it, and pass the folder"),
    Signature("gzip data", rb"\x1f\x8b\x08", TO_UNPACK),
    Signature("bzip2 data", rb"BZh\d1AY&SY", TO_UNPACK),
    Signature("xz data", rb"\xfd7zXZ\0", TO_UNPACK),
    Signature("Zstandard data", rb"\x28\xb5\x2f\xfd", TO_UNPACK),
    Signature("an image", rb"\x89PNG\r\n|\xff\xd8\xff[\xdb\xe0\xe1]|GIF8[79]a", "Leave it out"),
    Signature(
        "a Wikipedia XML dump",
        rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<mediawiki[\s>]",
        "Extract its text first, for instance with WikiExtractor",
    ),
)
_ANY_SIGNATURE = re.compile(b"|".join(signature.pattern for signature in SIGNATURES), re.DOTALL)
_MARKUP = re.compile(r"\s*<(\?xml|!doctype\s+html|html)[\s>]", re.IGNORECASE)
_JSON_RECORD = re.compile(r'\s*\[?\{"[^"]*":')


def refuse_other_formats(head: bytes, path: FilePath) -> None:
    """Raise ValueError, naming the format, if a file that begins with `head` is known not to be text."""
    if native.has_mark(head):
        raise ValueError(
            f"{os.fspath(path)} is a file that fastvec saved, not text. Open it alone, with fastvec.load."
        )
    if _ANY_SIGNATURE.match(head):
        found = next(signature for signature in SIGNATURES if re.match(signature.pattern, head, re.DOTALL))
        raise ValueError(f"{os.fspath(path)} is {found.name}, not plain text. {found.advice}.")


def refuse_binary(start: bytes, path: FilePath) -> None:
    """Raise ValueError if a file's `start`, as UTF-8, has a NUL, which no text does."""
    place = start.find(b"\0", 0, SNIFFED_BYTES)
    if place >= 0:
        raise ValueError(
            f"{os.fspath(path)} is not plain text at byte {place:,}, which is a NUL. If it is UTF-16 or "
            'UTF-32, name its encoding, such as encoding="utf-16-le" (--encoding utf-16-le). '
            "If it is other text, remove its NUL bytes."
        )


def refuse_markup(first_line: str, path: FilePath) -> None:
    """Raise ValueError if a file is XML or HTML, whose tags would be read as the words of prose."""
    if _MARKUP.match(first_line):
        raise ValueError(f"{os.fspath(path)} is XML or HTML, not prose. {TO_TEXT}.")


def refuse_records(first_line: str, path: FilePath) -> None:
    """Raise ValueError if a file holds JSON records, which a pipe does not show by its name."""
    if _JSON_RECORD.match(first_line):
        raise ValueError(
            f"{os.fspath(path)} is a table of JSON records: name its text with column= (--column)"
        )
