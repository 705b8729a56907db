"""The options with which commands open and write files of vectors."""

import argparse
import os
from typing import Any

from fastvec import downloader, loading
from fastvec.checks import near_spellings
from fastvec.files import plain_suffix
from fastvec.vectors import KeyedVectors

FORMATS = ("fastvec", "text", "binary", "glove")
FORMAT_OF_SUFFIX = {".txt": "text", ".vec": "text", ".bin": "binary"}


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "vectors", help="a file of vectors or a model, in any format; or a name of pretrained vectors"
    )
    group = parser.add_argument_group("reading the vectors")
    group.add_argument("--limit", type=int, metavar="N", help="read only the first N rows")
    group.add_argument("--member", metavar="NAME", help="the file to read from a zip archive")
    group.add_argument("--encoding", default="utf-8", help="encoding of the keys (default: utf-8)")
    group.add_argument(
        "--errors", default="strict", help="what to do with bad bytes: strict, replace or ignore"
    )


def open_input(arguments: argparse.Namespace, mmap: str | None = "r", keys: list[str] | None = None) -> Any:
    path = arguments.vectors
    if path in downloader.SOURCES and not os.path.exists(path):
        path = downloader.load(path, return_path=True)
    options = {name: getattr(arguments, name) for name in ("limit", "member", "encoding", "errors")}
    return loading.load(path, mmap=mmap, keys=keys, **options)


def open_vectors(arguments: argparse.Namespace) -> KeyedVectors:
    return loading.vectors_of(open_input(arguments), arguments.vectors)


def key_for(word: str, vectors: KeyedVectors) -> Any:
    """The key that a word on the command line means."""
    spellings = [word, os.fsencode(word), *([int(word)] if word.removeprefix("-").isdecimal() else [])]
    for key in spellings:
        if key in vectors.key_to_index:
            return key
    if word not in vectors:
        raise ValueError(f"{word!r} has no vector.{near_spellings(word, vectors.index_to_key)}")
    return word


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help="file to write, compressed if it ends in .gz, .bz2 or .xz",
    )
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="the whole model in fastvec's format, word2vec text or binary, or GloVe's text without a header "
        "(default: text for .txt and .vec, binary for .bin, else fastvec)",
    )


def write_output(result: Any, arguments: argparse.Namespace, text: str = "text") -> None:
    """`text` is the format that the suffix .txt stands for."""
    suffix = plain_suffix(arguments.output)
    chosen = arguments.format or (text if suffix == ".txt" else FORMAT_OF_SUFFIX.get(suffix, "fastvec"))
    if chosen == "fastvec":
        result.save(arguments.output)
    else:
        vectors = loading.vectors_of(result, "the input")
        vectors.save_word2vec_format(
            arguments.output, binary=chosen == "binary", write_header=chosen != "glove"
        )


def refuse_to_overwrite(inputs: list[Any], output: str) -> None:
    if os.path.isfile(output) and any(
        os.path.exists(path) and os.path.samefile(path, output) for path in inputs
    ):
        raise ValueError(f"{output} is part of the input; choose another file to write")
