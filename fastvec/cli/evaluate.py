"""Score one or more models on files of analogy questions or of rated word pairs."""

import argparse
from itertools import chain, takewhile
from statistics import fmean

from fastvec import downloader
from fastvec.cli import options, printing, vector_options
from fastvec.cli.files import Files
from fastvec.core.messages import printable
from fastvec.corpus import TextFiles
from fastvec.io.paths import FilePath, plain_suffix
from fastvec.vectors.evaluation import Score

MODEL_SUFFIXES = (".fastvec", ".bin", ".vec", ".model", ".kv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "names",
        nargs="+",
        metavar="FILE",
        help="one or more models or files of vectors, then the evaluation sets",
    )
    parser.add_argument(
        "--sets",
        nargs="+",
        metavar="SET",
        help="files or folders: analogies of four words a line, or pairs of words with a rating. Name them "
        "here if a model after the first does not end in .fastvec, .bin, .vec, .model or .kv",
    )
    vector_options.add_input_options(parser)
    parser.add_argument(
        "--restrict-vocab",
        type=options.count,
        default=300000,
        metavar="N",
        help="use only the first N words (default: 300000)",
    )
    parser.add_argument("--case-sensitive", action="store_true", help="match words in their own case")
    printing.add_json_option(parser)


def _is_model(name: str) -> bool:
    return plain_suffix(name) in MODEL_SUFFIXES or name in downloader.SOURCES


def _models_and_sets(arguments: argparse.Namespace) -> tuple[list[str], list[str]]:
    names = arguments.names
    if arguments.sets:
        return names, arguments.sets
    count = 1 + len(list(takewhile(_is_model, names[1:])))
    if count == len(names):
        raise ValueError("name the evaluation sets after the vectors, or with --sets")
    return names[:count], names[count:]


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads."""
    models, sets = _models_and_sets(arguments)
    return Files([*chain.from_iterable(map(vector_options.inputs, models)), *sets])


def _scores(name: str, paths: list[FilePath], arguments: argparse.Namespace) -> list[Score]:
    vectors = vector_options.open_vectors(name, arguments)
    case_insensitive = not arguments.case_sensitive
    return [
        vectors.evaluate(path, arguments.restrict_vocab, case_insensitive, arguments.encoding)
        for path in paths
    ]


def _with_mean(scores: list[Score]) -> list[Score]:
    if len(scores) == 1:
        return scores
    mean = Score("mean", "", fmean(each.score for each in scores), fmean(each.coverage for each in scores))
    return [*scores, mean]


def _side_by_side(scores: dict[str, list[Score]]) -> list[dict[str, object]]:
    """A row for each set, with each model's score and, in brackets, its coverage."""
    rows = []
    for on_one_set in zip(*map(_with_mean, scores.values()), strict=True):
        cells = [f"{each.score:.4f} ({each.coverage:.0%})" for each in on_one_set]
        # The space keeps a model that is named "set" or "measure" apart from those columns.
        names = [f" {printable(name)}" for name in scores]
        rows.append(
            {"set": on_one_set[0].set, "measure": on_one_set[0].measure}
            | dict(zip(names, cells, strict=True))
        )
    return rows


def run(arguments: argparse.Namespace) -> None:
    """Print the score of each model on each set."""
    models, sets = _models_and_sets(arguments)
    paths = TextFiles(sets).files()
    if not paths:
        raise ValueError(f"there is no evaluation set in {', '.join(sets)}")
    scores = {name: _scores(name, paths, arguments) for name in models}
    if arguments.json:
        printing.print_json([each._asdict() | {"model": name} for name in scores for each in scores[name]])
    elif len(scores) == 1:
        printing.print_table([each._asdict() for each in _with_mean(scores[models[0]])])
    else:
        printing.print_table(_side_by_side(scores))
