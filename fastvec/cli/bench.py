"""Measure words per second on this machine, beside gensim and fasttext where they are installed."""

import argparse
import os
import platform
import sys
import tempfile
from dataclasses import asdict

from fastvec._native import simd
from fastvec.bench.cases import CASES
from fastvec.bench.chart import draw_chart
from fastvec.bench.corpora import copy_corpus, write_zipf_corpus
from fastvec.bench.running import Benchmark, Result, times_best_peer
from fastvec.cli import options, printing
from fastvec.cli.files import Files
from fastvec.core.arguments import whole_number
from fastvec.core.display import note
from fastvec.core.limits import usable_cores
from fastvec.explore.figures import check_picture
from fastvec.models.evaluation_sets import readable_sets

USUAL_CASES = "sg,cbow,sg-hs,subwords-sg,dm,glove"
# The corpus grows with the cores, so that the usual run takes about as long on any machine.
TOKENS_PER_CORE = 200_000
MAX_CORES = 12
EPOCHS_TO_EVALUATE = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("corpus", nargs="?", help="tokens with white space between them (default: generated)")
    add(
        "--cases",
        default=USUAL_CASES,
        metavar="A,B",
        help=f"of {', '.join(CASES)}; or all (default: {USUAL_CASES})",
    )
    add("--threads", metavar="N,N", help="default: 1, 2, 4 and so on, up to all usable cores")
    add(
        "--simd",
        default="all",
        metavar="A,B",
        help=f"instruction sets (default: {','.join(simd.supported())})",
    )
    add("--words", type=int, metavar="N", help="use the first N tokens; 0 for all (default: 200000 a core)")
    add("--epochs", type=int, metavar="N", help="passes over them (default: 1)")
    add(
        "--evaluate",
        metavar="SETS",
        help="score on this file or folder, by default after 5 epochs on all tokens",
    )
    add("--no-peers", action="store_true", help="time fastvec alone")
    add("--chart", metavar="FILE", help="draw the results as .png, .svg or .pdf")
    options.add_decoding(parser)
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads and writes."""
    return Files([arguments.corpus, arguments.evaluate], outputs=[arguments.chart])


def _chosen_names(option: str, text: str, known: list[str]) -> list[str]:
    names = known if text == "all" else options.comma_separated(text)
    if not names or not set(names) <= set(known):
        raise ValueError(f"{option} takes some of {', '.join(known)}, not {text!r}")
    return names


def _thread_counts(text: str | None) -> list[int]:
    if text is None:
        cores = usable_cores()
        powers_of_two = [2**exponent for exponent in range(cores.bit_length())]
        return sorted({*powers_of_two, cores})
    numbers = options.comma_separated(text)
    if not numbers or not all(number.isdecimal() for number in numbers):
        raise ValueError(f"--threads takes numbers such as 1,2,4, not {text!r}")
    return [whole_number("--threads", int(number), 1) for number in numbers]


def _epochs(arguments: argparse.Namespace) -> int:
    if arguments.epochs is not None:
        return whole_number("--epochs", arguments.epochs, 1)
    return EPOCHS_TO_EVALUATE if arguments.evaluate else 1


def _token_limit(arguments: argparse.Namespace) -> int | None:
    """Say how many tokens to use. None stands for all."""
    if arguments.words is not None:
        return whole_number("--words", arguments.words, 0, sys.maxsize) or None
    if arguments.evaluate:
        return None
    return TOKENS_PER_CORE * min(usable_cores(), MAX_CORES)


def _write_corpus(arguments: argparse.Namespace, path: str) -> int:
    limit = _token_limit(arguments)
    if arguments.corpus is not None:
        return copy_corpus(arguments.corpus, path, limit, arguments.encoding, arguments.errors)
    if limit is None or arguments.evaluate:
        raise ValueError("--evaluate and --words 0 need a corpus")
    return write_zipf_corpus(path, limit)


def run(arguments: argparse.Namespace) -> None:
    """Time the cases, and print a row for each run."""
    cases = _chosen_names("--cases", arguments.cases, list(CASES))
    instruction_sets = _chosen_names("--simd", arguments.simd, list(simd.supported()))
    thread_counts = _thread_counts(arguments.threads)
    epochs = _epochs(arguments)
    evaluation_sets = readable_sets([arguments.evaluate]) if arguments.evaluate else []
    check_picture(arguments.chart)

    results: list[Result] = []
    with tempfile.TemporaryDirectory() as folder:
        corpus_file = os.path.join(folder, "corpus.txt")
        tokens = _write_corpus(arguments, corpus_file)
        caption = f"From text to vectors: {tokens:,} tokens, epochs={epochs}, {platform.machine()}"
        note(caption)
        benchmark = Benchmark(
            corpus_file=corpus_file,
            tokens=tokens,
            epochs=epochs,
            thread_counts=thread_counts,
            instruction_sets=instruction_sets,
            evaluation_sets=evaluation_sets,
            with_peers=not arguments.no_peers,
        )
        for number, case in enumerate(cases, 1):
            note(f"timing {case} ({number}/{len(cases)})")
            results += benchmark.run(case)

    rows = [asdict(result) | {"times_best_peer": times_best_peer(result, results)} for result in results]
    printing.print_rows(rows, arguments.json, decimals={"seconds": 2, "times_best_peer": 1})
    if arguments.chart:
        draw_chart(results, arguments.chart, caption)
