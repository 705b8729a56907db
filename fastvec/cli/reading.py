"""The options with which commands read a corpus, and the choice between prose and prepared tokens."""

import argparse
import os
import sys
from typing import Any

from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.shares import Share
from fastvec.corpus.text import Prose
from fastvec.corpus.text.judging import judge
from fastvec.corpus.text.records import column_of, is_table
from fastvec.formats import native
from fastvec.io.decoding import read_words
from fastvec.io.paths import is_remote
from fastvec.training.distributed.cluster import ALONE, Cluster

PROSE_OPTIONS = ("prose", "language", "keep_case", "stop_words", "stem", "lemmatize", "phrases", "lines")


def add_decoding(group: Any) -> None:
    group.add_argument("--encoding", default="utf-8", help="encoding of text (default: utf-8)")
    group.add_argument(
        "--errors", default="strict", help="what to do with bad bytes: strict, replace or ignore"
    )


def add_text_options(group: Any) -> None:
    group.add_argument("--column", metavar="NAME", help="read this column of CSV or JSON Lines")
    group.add_argument("--lines", action="store_true", help="keep each line or row whole; find no sentences")
    group.add_argument("--language", metavar="CODE", help="such as de or ru (default: en)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
        metavar="FILE",
        help="drop the language's stop words, or those in FILE",
    )
    group.add_argument("--stem", action="store_true", help="reduce words to stems")
    group.add_argument("--lemmatize", action="store_true", help="reduce words to dictionary forms")
    group.add_argument(
        "--phrases", nargs="?", type=int, const=1, metavar="PASSES", help="join pairs such as miss_taylor"
    )
    add_decoding(group)
    group.add_argument("--temp-dir", metavar="FOLDER", help="for the encoded corpus (default: the system's)")
    parser.add_argument("--workers", type=int, metavar="N", help="threads (default: all usable cores)")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def is_saved(path: Any) -> bool:
    if is_remote(path) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return native.has_mark(file.read(16))


def _prose(arguments: argparse.Namespace, files: TextFiles, options: dict[str, Any]) -> Prose:
    stop_words = arguments.stop_words
    return Prose(
        files,
        column=arguments.column,
        # A document is a line or a row, so that its number means something to the user.
        sentences=not arguments.lines and getattr(arguments, "model", "") != "doc2vec",
        language=arguments.language or "en",
        lowercase=not arguments.keep_case,
        stop_words=read_words(stop_words, arguments.encoding)
        if isinstance(stop_words, str)
        else bool(stop_words),
        stem=arguments.stem,
        lemmatize=arguments.lemmatize,
        phrases=arguments.phrases or 0,
        **options,
    )


def read_corpus(arguments: argparse.Namespace, cluster: Cluster = ALONE) -> Any:
    """A `Corpus`; or for several ranks, what each can take its share of."""
    files = TextFiles(arguments.corpus, arguments.encoding, arguments.errors)
    paths, options = files.files(), {"workers": arguments.workers, "temp_dir": arguments.temp_dir}
    asked = [f"--{name.replace('_', '-')}" for name in PROSE_OPTIONS if getattr(arguments, name)]
    saved = len(paths) == 1 and is_saved(paths[0])
    if asked and (arguments.tokens or saved):
        raise ValueError(
            f"{asked[0]} is for prose, and does not go with {'a saved corpus' if saved else '--tokens'}"
        )
    if saved:
        return Corpus.load(paths[0])
    if asked:
        return _prose(arguments, files, options)
    table = arguments.column is not None or (not arguments.tokens and any(map(is_table, paths)))
    source = map(str.split, column_of(files, arguments.column)) if table else files
    share = Share(source, cluster.rank, cluster.size, **options)
    verdicts = [("tokens", [])] if arguments.tokens else cluster.all_gather(judge(share))
    kinds, examples = {kind for kind, _ in verdicts}, max(examples for _, examples in verdicts)
    if kinds == {"tokens"}:
        return share
    if kinds != {"prose"} or not all(is_remote(path) or os.path.isfile(path) for path in paths):
        raise ValueError(
            f"the text has words with punctuation on them, such as {', '.join(map(repr, examples))}. "
            "Pass --prose to find its sentences and words, or --tokens to keep them as they are."
        )
    if not arguments.quiet and not cluster.rank:
        print(
            "Reading this as prose: lower case, no punctuation. --tokens would keep it as it is.",
            file=sys.stderr,
        )
    return _prose(arguments, files, options)
