"""Write out what the trainer sees: counts, ids, the starting matrix and a sample of its examples."""

import argparse
import sys

from fastvec.cli import reading, settings, stored
from fastvec.corpus import TextFiles
from fastvec.explore import Watch, inspect_training
from fastvec.explore.inspection import FILES
from fastvec.explore.tables import made_folder

LOG = "watch.tsv"
MODELS = ("word2vec", "fasttext")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reading.add_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="where the files go")
    parser.add_argument(
        "--samples", type=int, default=1000, metavar="N", help="examples to draw (default: 1000)"
    )
    parser.add_argument(
        "--watch",
        metavar="WORD,WORD",
        help=f"then train; print these words' neighbours and keep them in {LOG}",
    )
    settings.add_arguments(parser, MODELS)


def run(arguments: argparse.Namespace) -> None:
    cls, chosen = settings.chosen(arguments)
    model, inputs, folder = cls(**chosen), TextFiles(arguments.corpus).files(), made_folder(arguments.output)
    for name in (*FILES, LOG):
        stored.refuse_to_overwrite(inputs, str(folder / name))
    corpus = reading.read_corpus(arguments)
    inspect_training(model, corpus, folder, arguments.samples)
    if not arguments.quiet:
        print(f"Wrote {', '.join(FILES)} in {folder}", file=sys.stderr)
    if arguments.watch:
        (folder / LOG).unlink(missing_ok=True)
        model.train(corpus, callbacks=[Watch(stored.listed(arguments.watch), log=folder / LOG)])
