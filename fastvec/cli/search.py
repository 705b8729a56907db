"""Find the sentences of a text that are nearest in meaning to a query."""

import argparse

from fastvec.cli import output, reading, stored
from fastvec.corpus import TextFiles
from fastvec.explore import SentenceIndex
from fastvec.vectors.means import WEIGHTINGS

TEXT_OPTIONS = ("vectors", "weighting", "column", "lines", "language")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", help="a file or a folder of prose, or an index that --save wrote")
    parser.add_argument("query", nargs="*", help="what to look for")
    parser.add_argument(
        "--vectors", help="a file of vectors or a pretrained name (default: train on the text)"
    )
    parser.add_argument("--save", metavar="FILE", help="write the index, to search it again at once")
    parser.add_argument(
        "--weighting", choices=WEIGHTINGS, help="how a sentence's words count (default: rarity)"
    )
    parser.add_argument(
        "-n", "--topn", type=int, default=5, metavar="N", help="sentences to list (default: 5)"
    )
    reading.add_text_options(parser)
    stored.add_input_options(parser)
    output.add_json_option(parser)


def _index(arguments: argparse.Namespace) -> SentenceIndex:
    if reading.is_saved(arguments.text):
        for name in filter(vars(arguments).get, TEXT_OPTIONS):
            raise ValueError(f"--{name} applies to a text, but {arguments.text} is a saved index")
        index: SentenceIndex = SentenceIndex.load(arguments.text, mmap="r")
        return index
    return SentenceIndex(
        TextFiles(arguments.text, arguments.encoding, arguments.errors),
        stored.open_vectors(arguments) if arguments.vectors else None,
        weighting=arguments.weighting or "rarity",
        column=arguments.column,
        sentences=not arguments.lines,
        language=arguments.language,
    )


def run(arguments: argparse.Namespace) -> None:
    if not arguments.query and not arguments.save:
        raise ValueError("give a query, or --save FILE to keep the index")
    if arguments.save:
        stored.check_output([*TextFiles(arguments.text).files(), arguments.vectors or ""], arguments.save)
    index = _index(arguments)
    if arguments.save:
        index.save(arguments.save)
    if arguments.query:
        hits = index.search(" ".join(arguments.query), arguments.topn)
        rows = [{"score": hit.score, "number": hit.number, "sentence": hit.sentence} for hit in hits]
        output.print_rows(rows, arguments.json)
