"""Measure words per second on this machine, beside gensim and fasttext where they are installed."""

import argparse
import os
import platform
import sys
import tempfile

from fastvec._native import simd
from fastvec.bench.cases import CASES, write_zipf_corpus
from fastvec.bench.running import Race, Result, draw_chart
from fastvec.cli import output, reading, stored
from fastvec.core.arguments import whole_number
from fastvec.core.limits import usable_cores
from fastvec.core.optional import optional_module
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.readers import LineSentence
from fastvec.corpus.sources import Selected
from fastvec.explore.figures import check_picture

USUAL_CASES = "sg,cbow,sg-hs,subwords-sg,dm,glove"
# So that the usual run takes about as long on any machine.
WORDS_PER_CORE, MOST_CORES = 200_000, 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="?", help="tokens with white space between them (default: generated)")
    add(
        "--cases",
        default=USUAL_CASES,
        metavar="A,B",
        help=f"of {', '.join(CASES)}; or all (default: {USUAL_CASES})",
    )
    add("--threads", metavar="N,N", help="default: 1, 2, 4 and so on, up to all usable cores")
    add("--simd", metavar="A,B", help=f"instruction sets (default: {','.join(simd.supported())})")
    add("--words", type=int, metavar="N", help="use the first N tokens; 0 for all (default: 200000 a core)")
    add("--epochs", type=int, metavar="N", help="passes over them (default: 1)")
    add(
        "--evaluate",
        metavar="SETS",
        help="score on this file or folder, by default after 5 epochs on all tokens",
    )
    add("--no-peers", action="store_true", help="time fastvec alone")
    add("--chart", metavar="FILE", help="draw the results as .png, .svg or .pdf")
    reading.add_decoding(parser)
    output.add_json_option(parser)


def _among(option: str, text: str, known: list[str]) -> list[str]:
    names = known if text == "all" else stored.listed(text)
    if not names or set(names) - set(known):
        raise ValueError(f"{option} takes some of {', '.join(known)}, not {text!r}")
    return names


def _thread_counts(text: str | None) -> list[int]:
    if text is None:
        return sorted({min(2**power, usable_cores()) for power in range(usable_cores().bit_length() + 1)})
    if not stored.listed(text) or not all(map(str.isdecimal, stored.listed(text))):
        raise ValueError(f"--threads takes numbers such as 1,2,4, not {text!r}")
    return [whole_number("--threads", int(number), 1) for number in stored.listed(text)]


def _write_corpus(arguments: argparse.Namespace, path: str) -> int:
    """Every library reads the same plain file, in lines short enough for gensim. Returns its tokens."""
    words = WORDS_PER_CORE * min(usable_cores(), MOST_CORES)
    words = (0 if arguments.evaluate else words) if arguments.words is None else arguments.words
    whole_number("--words", words, 0, 2**63 - 1)
    if arguments.corpus is None:
        if not words or arguments.evaluate:
            raise ValueError("--evaluate and --words 0 need a corpus")
        write_zipf_corpus(path, words)
        return Corpus(path).token_count
    lines = LineSentence(
        arguments.corpus, limit=words or None, encoding=arguments.encoding, errors=arguments.errors
    )
    corpus = Corpus(lines)
    corpus = Corpus(Selected(corpus, 0, words)) if 0 < words < corpus.token_count else corpus
    corpus.save_text(path)
    return corpus.token_count


def run(arguments: argparse.Namespace) -> None:
    cases, threads = _among("--cases", arguments.cases, list(CASES)), _thread_counts(arguments.threads)
    instruction_sets = _among("--simd", arguments.simd or "all", list(simd.supported()))
    sets = TextFiles(arguments.evaluate or []).files()
    epochs = (5 if sets else 1) if arguments.epochs is None else whole_number("--epochs", arguments.epochs, 1)
    if arguments.chart:
        check_picture(arguments.chart)
        optional_module("matplotlib", "plot")
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as folder:
        tokens = _write_corpus(arguments, path := os.path.join(folder, "corpus.txt"))
        caption = f"From text to vectors: {tokens:,} tokens, epochs={epochs}, {platform.machine()}"
        print(caption, file=sys.stderr)
        race = Race(path, tokens, epochs, threads, instruction_sets, sets, not arguments.no_peers)
        for number, case in enumerate(cases, 1):
            print(f"timing {case} ({number}/{len(cases)})", file=sys.stderr)
            results += race.run(case)
    rows = []
    for result in results:
        rivals = (
            r.seconds for r in results if (r.case, r.threads) == (result.case, result.threads) and not r.simd
        )
        fastest = min(rivals, default=None) if result.simd else None
        rows.append(result._asdict() | {"times_best_peer": fastest and fastest / result.seconds})
    output.print_rows(rows, arguments.json, seconds=2, times_best_peer=1)
    if arguments.chart:
        draw_chart(results, arguments.chart, caption)
