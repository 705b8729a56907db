"""Draw a map of words or the loss curve, or export for TensorBoard's projector."""

import argparse

from fastvec.cli import stored
from fastvec.explore import export_projector, plot_loss, plot_words
from fastvec.explore.maps import METHODS
from fastvec.vectors import loading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stored.add_input(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help=".png, .svg, .pdf, or .html for zoom and search"
    )
    parser.add_argument(
        "--highlight", default="", metavar="WORD,WORD", help="mark these; add their neighbours"
    )
    parser.add_argument("--words", metavar="WORD,WORD", help="draw only these")
    parser.add_argument(
        "-n", "--count", type=int, metavar="N", help="the N commonest words (default: 300; to export, 10000)"
    )
    parser.add_argument("--method", choices=METHODS, default="tsne", help="the projection (default: tsne)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives another layout")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--loss", action="store_true", help="draw each epoch's loss instead")
    instead.add_argument("--projector", action="store_true", help="write two TSV files into the folder -o")


def run(arguments: argparse.Namespace) -> None:
    stored.refuse_to_overwrite([arguments.vectors], arguments.output)
    model, count = stored.open_input(arguments), {} if arguments.count is None else {"count": arguments.count}
    if arguments.loss:
        plot_loss(model, arguments.output)
    elif arguments.projector:
        export_projector(model, arguments.output, **count)
    else:
        vectors = loading.vectors_of(model, arguments.vectors)
        words, marked = (
            [stored.key_for(word, vectors) for word in stored.listed(text or "")]
            for text in (arguments.words, arguments.highlight)
        )
        options = {"method": arguments.method, "seed": arguments.seed, **count}
        plot_words(model, arguments.output, words=words or None, highlight=marked, **options)
