"""The options with which commands open and write files of vectors."""

import argparse
import os
from typing import Any

from fastvec import downloader
from fastvec.cli.reading import add_decoding
from fastvec.core.messages import near_spellings
from fastvec.io.paths import plain_suffix
from fastvec.io.writing import check_writable
from fastvec.models import Doc2Vec, FastText
from fastvec.models.fasttext import save_facebook_model
from fastvec.vectors import KeyedVectors, loading

FORMATS = ("fastvec", "text", "binary", "glove", "fasttext")
FORMAT_OF_SUFFIX = {".txt": "text", ".vec": "text", ".bin": "binary"}


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "vectors", help="a file of vectors or a model, in any format; or a name of pretrained vectors"
    )
    add_input_options(parser)


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the vectors")
    group.add_argument("--limit", type=int, metavar="N", help="read only the first N rows")
    group.add_argument("--member", metavar="NAME", help="the file to read from a zip archive")
    add_decoding(group)


def open_input(arguments: argparse.Namespace, mmap: str | None = "r", keys: list[str] | None = None) -> Any:
    options = {name: getattr(arguments, name) for name in ("limit", "member", "encoding", "errors")}
    return loading.load(downloader.path_of(arguments.vectors), mmap=mmap, keys=keys, **options)


def open_vectors(arguments: argparse.Namespace) -> KeyedVectors:
    loaded = open_input(arguments)
    if not getattr(arguments, "documents", False):
        return loading.vectors_of(loaded, arguments.vectors)
    if not isinstance(loaded, Doc2Vec):
        raise ValueError(
            f"--documents needs a doc2vec model, but {arguments.vectors} holds {type(loaded).__name__}"
        )
    return loaded.dv


def key_for(word: str, vectors: KeyedVectors) -> Any:
    """The key that a word on the command line means."""
    spellings = [word, os.fsencode(word), *([int(word)] if word.removeprefix("-").isdecimal() else [])]
    for key in spellings:
        if key in vectors.key_to_index:
            return key
    if word not in vectors:
        raise ValueError(f"{word!r} has no vector.{near_spellings(word, vectors.index_to_key)}")
    return word


def listed(words: str) -> list[str]:
    return [word.strip() for word in words.split(",") if word.strip()]


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "-o",
        "--output",
        required=required,
        metavar="FILE",
        help="file to write, compressed if it ends in .gz, .bz2 or .xz",
    )
    parser.add_argument(
        "--format",
        choices=FORMATS,
        help="the whole model in fastvec's format, word2vec text or binary, GloVe's text without a header, "
        "or fastText's .bin (default: text for .txt and .vec; for .bin, binary or fasttext; else fastvec)",
    )


def write_output(result: Any, arguments: argparse.Namespace, text: str = "text") -> None:
    """`text` is the format that the suffix .txt stands for."""
    suffix = plain_suffix(arguments.output)
    chosen = arguments.format or (text if suffix == ".txt" else FORMAT_OF_SUFFIX.get(suffix, "fastvec"))
    if chosen == "fasttext" or (chosen == "binary" and not arguments.format and isinstance(result, FastText)):
        if not isinstance(result, FastText):
            raise ValueError(f"fastText's format holds a whole FastText model, not {type(result).__name__}")
        save_facebook_model(result, arguments.output)
    elif chosen == "fastvec":
        result.save(arguments.output)
    elif isinstance(result, Doc2Vec):
        both = result.words_and_tags(doctag_vec=True, word_vec=bool(result.dm or result.dbow_words))
        write_output(both, arguments, text)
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


def check_output(inputs: list[Any], output: str) -> None:
    """Refuse, before long work, a file that cannot be written or that is one of the inputs."""
    check_writable(output)
    refuse_to_overwrite(inputs, output)
