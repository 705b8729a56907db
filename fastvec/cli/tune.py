"""Search for the settings that score best on your evaluation sets."""

import argparse
import logging
import shlex

from fastvec.auto.arguments import MODEL_CLASSES
from fastvec.auto.search import Search
from fastvec.auto.training import Trainer
from fastvec.cli import corpus_options, model_options, options, vector_options
from fastvec.cli.files import Files
from fastvec.models import exporting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    corpus_options.add_arguments(parser)
    vector_options.add_output(parser)
    add = parser.add_argument_group(
        "the search", "A setting of the model that is given is not searched."
    ).add_argument
    add(
        "--evaluate",
        action="append",
        required=True,
        metavar="SET",
        help="score each trial on this file or folder of sets",
    )
    add(
        "--held-out",
        action="append",
        metavar="SET",
        help="report the winner on this (default: every other question, which then does not help to choose)",
    )
    add("--seconds", type=float, default=300, metavar="X", help="how long to search (default: 300)")
    add("--trials", type=options.count, metavar="N", help="stop after this many, if there is time for more")
    model_options.add_arguments(parser, list(MODEL_CLASSES))


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    inputs = [*corpus_options.inputs(arguments), *arguments.evaluate, *(arguments.held_out or ())]
    return Files(inputs, [arguments.output])


def run(arguments: argparse.Namespace) -> None:
    """Search, write the best model, and print its scores and the command that trains it again."""
    settings = model_options.given_settings(arguments)
    format = model_options.output_format(arguments)
    search = Search(arguments.evaluate, arguments.held_out, arguments.seconds, arguments.trials)
    spare_folders = files(arguments).spare_folders(arguments.output)

    corpus = corpus_options.read_corpus(arguments, documents=arguments.model == "doc2vec")
    logging.getLogger("fastvec").setLevel(logging.WARNING)  # Each trial has a line, and needs no log.
    progress = False if arguments.quiet else None
    trainer = Trainer(corpus, arguments.effort, arguments.model, progress, settings)
    tuned = search.run(trainer, check=lambda model: exporting.check_save(model, arguments.output, format))
    exporting.save_or_rescue(tuned.model, arguments.output, format, spare_folders)

    words = ["fastvec", "train", *corpus_options.as_words(arguments), "-o", arguments.output]
    words += options.as_words({"format": arguments.format, "model": arguments.model})
    words += model_options.as_words(settings | tuned.settings)
    print(tuned.summary())
    print(f"To train it again: {shlex.join(words)}")
