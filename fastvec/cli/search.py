"""Find the sentences of a text that are nearest in meaning to a query."""

import argparse

from fastvec.cli import corpus_options, options, printing, vector_options
from fastvec.cli.files import Files
from fastvec.corpus import TextFiles
from fastvec.corpus.opening import is_saved
from fastvec.explore import SentenceIndex
from fastvec.models import exporting
from fastvec.vectors import loading
from fastvec.vectors.means import WEIGHTINGS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("text", help="a file or a folder of prose, or an index that --save wrote")
    parser.add_argument("query", nargs="*", help="what to look for")
    parser.add_argument(
        "--vectors", help="a file of vectors or a pretrained name (default: train on the text)"
    )
    parser.add_argument("--save", metavar="FILE", help="write the index, to search it again at once")
    parser.add_argument(
        "--weighting", choices=WEIGHTINGS, help="how a sentence's words count (default: rarity)"
    )
    options.add_topn(parser, 5, "sentences to list")
    corpus_options.add_text_options(parser)
    vector_options.add_input_options(parser)
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    return Files([arguments.text, *vector_options.inputs(arguments.vectors)], outputs=[arguments.save])


def _open_index(arguments: argparse.Namespace) -> SentenceIndex:
    options_for_text = {
        "--vectors": arguments.vectors,
        "--weighting": arguments.weighting,
        "--column": arguments.column,
        "--lines": arguments.lines,
        "--language": arguments.language,
    }
    for option, value in options_for_text.items():
        if value:
            raise ValueError(f"{option} applies to a text, but {arguments.text} is a saved index")
    return loading.load(arguments.text, kind=SentenceIndex, mmap="r", verify=True)


def _make_index(arguments: argparse.Namespace) -> SentenceIndex:
    text = TextFiles(arguments.text, arguments.encoding, arguments.errors)
    vectors = None if arguments.vectors is None else vector_options.open_vectors(arguments.vectors, arguments)
    return SentenceIndex(
        text,
        vectors,
        weighting=arguments.weighting or "rarity",
        column=arguments.column,
        sentences=not arguments.lines,
        language=arguments.language,
    )


def run(arguments: argparse.Namespace) -> None:
    """Make or open the index, save it if asked to, and print the hits."""
    if not arguments.query and not arguments.save:
        raise ValueError("give a query, or --save FILE to keep the index")
    if arguments.save:
        exporting.choose_format(SentenceIndex, arguments.save)
    index = _open_index(arguments) if is_saved(arguments.text) else _make_index(arguments)
    if arguments.save:
        exporting.save_or_rescue(
            index, arguments.save, "fastvec", files(arguments).spare_folders(arguments.save)
        )
    if arguments.query:
        hits = index.search(" ".join(arguments.query), arguments.topn)
        rows = [{"score": hit.score, "number": hit.number, "sentence": hit.sentence} for hit in hits]
        printing.print_rows(rows, arguments.json)
