"""Write out what the trainer sees: counts, ids, the starting matrix and a sample of its examples."""

import argparse
from pathlib import Path
from typing import cast

from fastvec.auto.recipes import ModelName
from fastvec.auto.training import Trainer
from fastvec.cli import corpus_options, model_options, options
from fastvec.cli.files import Files
from fastvec.core.display import note
from fastvec.explore import Watch, inspect_training
from fastvec.explore.inspection import FILES
from fastvec.io.paths import resolved
from fastvec.models import Word2Vec

WATCH_LOG = "watch.tsv"
MODELS: tuple[ModelName, ...] = ("word2vec", "fasttext")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    corpus_options.add_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="where the files go")
    parser.add_argument(
        "--samples", type=options.count, default=1000, metavar="N", help="examples to draw (default: 1000)"
    )
    parser.add_argument(
        "--watch",
        type=options.comma_separated,
        metavar="WORD,WORD",
        help=f"then train; print these words' neighbours and keep them in {WATCH_LOG}",
    )
    model_options.add_arguments(parser, MODELS)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    names = [*FILES, WATCH_LOG] if arguments.watch else FILES
    outputs = [Path(resolved(arguments.output), name) for name in names]
    return Files(corpus_options.inputs(arguments), outputs, output_folder=arguments.output)


def run(arguments: argparse.Namespace) -> None:
    """Write the files, and then train if there are words to watch."""
    settings = model_options.given_settings(arguments)
    corpus = corpus_options.read_corpus(arguments)
    trainer = Trainer(corpus, arguments.effort, arguments.model, False if arguments.quiet else None, settings)
    model = cast(Word2Vec, trainer.empty_model())
    inspect_training(model, corpus, arguments.output, arguments.samples)
    if not arguments.quiet:
        note(f"Wrote {', '.join(FILES)} in {arguments.output}")
    if arguments.watch:
        log = Path(resolved(arguments.output), WATCH_LOG)
        log.unlink(missing_ok=True)
        model.train(corpus, callbacks=[Watch(arguments.watch, log=log)])
