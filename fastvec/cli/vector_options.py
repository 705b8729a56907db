"""The options with which commands open and write files of vectors."""

import argparse
import glob
import os
from collections.abc import Hashable, Iterable

from fastvec import downloader
from fastvec.cli import options
from fastvec.formats.saveable import Saveable
from fastvec.io.paths import plain_suffix, resolved
from fastvec.models.exporting import FORMATS
from fastvec.vectors import KeyedVectors, loading


def add_input(parser: argparse.ArgumentParser) -> None:
    """Add the file of vectors, and the options for reading it."""
    parser.add_argument(
        "vectors", help="a file of vectors or a model, in any format; or a name of pretrained vectors"
    )
    add_input_options(parser)


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """Add the options for reading a file of vectors."""
    group = parser.add_argument_group("reading the vectors")
    group.add_argument("--limit", type=int, metavar="N", help="read only the first N rows")
    group.add_argument("--member", metavar="NAME", help="the file to read from a zip archive")
    options.add_decoding(group)


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    """Add -o and --format."""
    parser.add_argument(
        "-o",
        "--output",
        required=required,
        metavar="FILE",
        help="file to write, compressed if it ends in .gz, .bz2, .xz, .zst or .zip",
    )
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="the whole model in fastvec's format, word2vec text or binary, GloVe's text without a header, "
        "or fastText's .bin (default: text for .txt and .vec; for .bin, binary or fasttext; else fastvec)",
    )


def inputs(name: str | None) -> list[str]:
    """List the files that opening a file or a pretrained name may read."""
    if name is None:
        return []
    path = resolved(name)
    files = [path, *glob.glob(glob.escape(path) + ".*.np[yz]")]  # gensim keeps large arrays beside a model.
    if plain_suffix(path) == ".bin":
        files.append(os.path.join(os.path.dirname(path), "vocab.txt"))  # Stanford's binary file has no words.
    if name in downloader.SOURCES:
        files.append(str(downloader.cache_folder() / f"{name}.fastvec"))
    return files


def open_file(name: str, arguments: argparse.Namespace, keys: Iterable[Hashable] | None = None) -> Saveable:
    """Open whatever a file or a pretrained name holds, mapped and checked."""
    loaded: Saveable = loading.load(
        downloader.path_of(name),
        limit=arguments.limit,
        keys=keys,
        mmap="r",
        verify=True,
        member=arguments.member,
        encoding=arguments.encoding,
        errors=arguments.errors,
    )
    return loaded


def open_vectors(name: str, arguments: argparse.Namespace) -> KeyedVectors:
    """Open the word vectors of a file or a pretrained name, which must have been trained."""
    vectors = loading.vectors_of(open_file(name, arguments), name)
    vectors.check_trained()
    return vectors
