"""The options with which commands read a corpus."""

import argparse

from fastvec.cli import options
from fastvec.core.display import note
from fastvec.corpus import Corpus
from fastvec.corpus.opening import open_corpus
from fastvec.io.decoding import read_words
from fastvec.training.distributed.cluster import ALONE, Cluster


def add_text_options(group: options.OptionGroup) -> None:
    """Add the options that say where a file's sentences are."""
    group.add_argument("--column", metavar="NAME", help="read this column of CSV or JSON Lines")
    group.add_argument("--lines", action="store_true", help="keep each line or row whole; find no sentences")
    group.add_argument("--language", metavar="CODE", help="such as de or ru (default: en)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the corpus, and all the options for reading it."""
    parser.add_argument(
        "corpus", nargs="+", help="text files or folders, perhaps compressed; or what `fastvec encode` wrote"
    )
    group = parser.add_argument_group(
        "reading the corpus", "Without --tokens or an option for prose, the text itself shows which it is."
    )
    group.add_argument("--tokens", action="store_true", help="a sentence on each line, split on white space")
    group.add_argument("--prose", action="store_true", help="find sentences and words; drop punctuation")
    add_text_options(group)
    group.add_argument("--keep-case", action="store_true", help="do not lower-case prose")
    group.add_argument(
        "--stop-words",
        nargs="?",
        const=True,
        default=False,
        metavar="FILE",
        help="drop the language's stop words, or those in FILE",
    )
    group.add_argument("--stem", action="store_true", help="reduce words to stems")
    group.add_argument("--lemmatize", action="store_true", help="reduce words to dictionary forms")
    group.add_argument(
        "--phrases",
        nargs="?",
        type=int,
        const=1,
        default=0,
        metavar="PASSES",
        help="join pairs such as miss_taylor",
    )
    options.add_decoding(group)
    group.add_argument("--temp-dir", metavar="FOLDER", help="for the encoded corpus (default: the system's)")
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: all usable cores)")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def as_words(arguments: argparse.Namespace) -> list[str]:
    """Write the corpus, and those options for reading it that were given, as the words of a command."""
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    defaults = vars(parser.parse_args(["corpus"]))
    del defaults["corpus"], defaults["quiet"]
    given = {
        name: getattr(arguments, name) for name in defaults if getattr(arguments, name) != defaults[name]
    }
    return [*arguments.corpus, *options.as_words(given)]


def file_if_named(value: str | bool) -> str | None:
    """Give the file of an option that may also stand alone, such as --stop-words [FILE]."""
    return value if isinstance(value, str) else None


def words_if_named(value: str | bool, encoding: str) -> list[str] | bool:
    """Read the file of such an option, or else tell whether it was given."""
    return read_words(value, encoding) if isinstance(value, str) else value


def inputs(arguments: argparse.Namespace) -> list[str | None]:
    """List the files and folders that `read_corpus` reads."""
    return [*arguments.corpus, file_if_named(arguments.stop_words)]


def read_corpus(arguments: argparse.Namespace, documents: bool = False, cluster: Cluster = ALONE) -> Corpus:
    """Read the corpus, or this rank's share of it. With `documents`, each line or row stays whole."""

    def notify(message: str) -> None:
        if not arguments.quiet:
            note(message)

    return open_corpus(
        arguments.corpus,
        tokens=arguments.tokens,
        prose=arguments.prose,
        column=arguments.column,
        lines=arguments.lines,
        documents=documents,
        language=arguments.language,
        lowercase=not arguments.keep_case,
        stop_words=words_if_named(arguments.stop_words, arguments.encoding),
        stem=arguments.stem,
        lemmatize=arguments.lemmatize,
        phrases=arguments.phrases,
        encoding=arguments.encoding,
        errors=arguments.errors,
        workers=arguments.workers,
        temp_dir=arguments.temp_dir,
        cluster=cluster,
        notify=notify,
    )
