"""The scaling table: from a text file to saved vectors, on more and more threads.

    python -m benchmarks.scaling --corpus corpus.txt --evaluation sets/ --threads 1 4 16

A row gives the seconds of each phase, the speed-up over the first row of its case, the processor time over
that of the same row, and the mean score.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import fastvec
from fastvec.bench.cases import CASES, train
from fastvec.bench.corpora import write_zipf_corpus
from fastvec.core.limits import usable_cores
from fastvec.corpus.text_files import TextFiles

GENERATED_TOKENS = 20_000_000
COLUMNS = ["case", "threads", "read", "train", "save", "total", "speed-up", "processor", "score"]


class Run(NamedTuple):
    """The seconds of each phase, the processor's seconds in all, and the score if there is one."""

    reading: float
    training: float
    saving: float
    processor: float
    score: float | None

    @property
    def total(self):
        return self.reading + self.training + self.saving


def mean_score(vectors, folder):
    sets = [*folder.glob("*.tsv"), *folder.glob("questions-words.txt")]
    return 100 * fmean(vectors.evaluate(path).score for path in sets)


def run(case, threads, options, output):
    processor_before = time.process_time()
    started = time.perf_counter()
    files = [options.corpus] * options.copies
    corpus = fastvec.Corpus(TextFiles(files), workers=threads)
    read = time.perf_counter()

    arguments = {"documents" if case.model == "Doc2Vec" else "sentences": corpus}
    if options.deterministic and case.model != "GloVe":
        arguments["deterministic"] = True
    model = train("fastvec", case, arguments, threads, options.epochs)
    trained = time.perf_counter()

    vectors = model.wv if case.trains_words else model.dv
    vectors.save_word2vec_format(output, binary=True)
    saved = time.perf_counter()
    processor = time.process_time() - processor_before

    score = mean_score(model.wv, options.evaluation) if options.evaluation and case.trains_words else None
    return Run(read - started, trained - read, saved - trained, processor, score)


def print_row(cells):
    print(f"{cells[0]:<14}" + "".join(f"{cell:>10}" for cell in cells[1:]), flush=True)


def print_case(name, options, output):
    first = None
    for threads in options.threads:
        result = run(CASES[name], threads, options, output)
        first = first or result
        figures = [result.reading, result.training, result.saving, result.total]
        figures += [first.total / result.total, result.processor / first.processor]
        score = "" if result.score is None else f"{result.score:.1f}"
        print_row([name, threads, *(f"{figure:.2f}" for figure in figures), score])


def doubling_up_to(most):
    return sorted({most, *(1 << power for power in range(most.bit_length()))})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, help="a sentence on each line (default: generated)")
    parser.add_argument("--copies", type=int, default=1, help="read the corpus this many times over")
    parser.add_argument("--evaluation", type=Path, help="folder with questions-words.txt and *.tsv pairs")
    parser.add_argument("--threads", type=int, nargs="+", default=doubling_up_to(usable_cores()))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--deterministic", action="store_true")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        if options.corpus is None:
            options.corpus = Path(folder, "zipf.txt")
            write_zipf_corpus(options.corpus, GENERATED_TOKENS)
        print_row(COLUMNS)
        for name in options.cases:
            print_case(name, options, Path(folder, "vectors.bin"))


if __name__ == "__main__":
    main()
