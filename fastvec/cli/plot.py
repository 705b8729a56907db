"""Draw a map of words or the loss curve, or export for TensorBoard's projector."""

import argparse
from pathlib import Path

from fastvec.cli import options, vector_options
from fastvec.cli.files import Files
from fastvec.explore import export_projector, plot_loss, plot_words
from fastvec.explore.figures import check_picture
from fastvec.explore.maps import METHODS
from fastvec.explore.plots import DEFAULT_MAP_WORDS, MAP_SUFFIXES
from fastvec.explore.projector import DEFAULT_PROJECTOR_WORDS, METADATA_FILE, VECTORS_FILE
from fastvec.explore.typed_words import TypedWords
from fastvec.io.paths import resolved
from fastvec.models.base import Model
from fastvec.vectors.loading import vectors_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    vector_options.add_input(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help=".png, .svg, .pdf, or .html for zoom and search"
    )
    parser.add_argument(
        "--highlight",
        type=options.comma_separated,
        default=[],
        metavar="WORD,WORD",
        help="mark these; add their neighbours",
    )
    parser.add_argument(
        "--words", type=options.comma_separated, default=[], metavar="WORD,WORD", help="draw only these"
    )
    parser.add_argument(
        "-n",
        "--count",
        type=options.count,
        metavar="N",
        help=f"the N commonest words (default: {DEFAULT_MAP_WORDS}; to export, {DEFAULT_PROJECTOR_WORDS})",
    )
    parser.add_argument("--method", choices=METHODS, default="tsne", help="the projection (default: tsne)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives another layout")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--loss", action="store_true", help="draw each epoch's loss instead")
    instead.add_argument("--projector", action="store_true", help="write two TSV files into the folder -o")


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    inputs = vector_options.inputs(arguments.vectors)
    if not arguments.projector:
        return Files(inputs, outputs=[arguments.output])
    outputs = [Path(resolved(arguments.output), name) for name in (VECTORS_FILE, METADATA_FILE)]
    return Files(inputs, outputs, output_folder=arguments.output)


def _draw_loss(arguments: argparse.Namespace) -> None:
    check_picture(arguments.output)
    model = vector_options.open_file(arguments.vectors, arguments)
    if not isinstance(model, Model):
        raise ValueError(f"{arguments.vectors} holds {type(model).__name__}, and only a model has losses")
    plot_loss(model, arguments.output)


def _export(arguments: argparse.Namespace) -> None:
    count = DEFAULT_PROJECTOR_WORDS if arguments.count is None else arguments.count
    export_projector(vector_options.open_vectors(arguments.vectors, arguments), arguments.output, count)


def _draw_map(arguments: argparse.Namespace) -> None:
    check_picture(arguments.output, MAP_SUFFIXES)
    loaded = vector_options.open_file(arguments.vectors, arguments)
    vectors = vectors_of(loaded, arguments.vectors)
    typed_words = TypedWords(vectors)
    plot_words(
        loaded if isinstance(loaded, Model) else vectors,
        arguments.output,
        words=[typed_words.key_for(word) for word in arguments.words] or None,
        highlight=[typed_words.key_for(word) for word in arguments.highlight],
        count=DEFAULT_MAP_WORDS if arguments.count is None else arguments.count,
        method=arguments.method,
        seed=arguments.seed,
    )


def run(arguments: argparse.Namespace) -> None:
    """Write the picture, the page or the projector's files."""
    if arguments.loss:
        _draw_loss(arguments)
    elif arguments.projector:
        _export(arguments)
    else:
        _draw_map(arguments)
