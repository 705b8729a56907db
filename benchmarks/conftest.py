"""Options, inputs, and the closing table that sets each result beside its peers."""

from collections import defaultdict
from pathlib import Path

import pytest

from benchmarks.effort_chart import draw_efforts
from benchmarks.quality import mean_score
from fastvec.bench.corpora import write_zipf_corpus

RESULTS = defaultdict(dict)
GENERATED_TOKENS = 1_000_000


def pytest_addoption(parser):
    parser.addoption("--corpus", type=Path, help="plain text, a sentence on each line (default: generated)")
    parser.addoption("--prose", type=Path, help="text as people write it (default: the corpus)")
    parser.addoption("--evaluation", type=Path, help="folder with questions-words.txt and *.tsv word pairs")
    parser.addoption("--tasks", type=Path, help="folder with cooking.train.xz and cooking.test.xz")
    parser.addoption("--stanford", type=Path, help="folder with the built programs of Stanford's GloVe")
    parser.addoption("--glove-epochs", type=int, default=15, help="epochs beside Stanford's programs")
    parser.addoption("--chart", type=Path, help="draw the results of test_corpus in test_efforts.py here")
    parser.addoption("--threads", type=int, default=2, help="threads for every contestant")
    parser.addoption("--epochs", type=int, default=5, help="epochs in test_speed.py")
    parser.addoption("--rounds", type=int, default=3, help="rounds for fastvec; slow peers run once")


@pytest.fixture(scope="session")
def threads(pytestconfig):
    return pytestconfig.getoption("threads")


@pytest.fixture(scope="session")
def epochs(pytestconfig):
    return pytestconfig.getoption("epochs")


@pytest.fixture(scope="session")
def corpus_file(pytestconfig, tmp_path_factory):
    named = pytestconfig.getoption("corpus")
    if named:
        return str(named.resolve())
    path = tmp_path_factory.mktemp("corpus") / "zipf.txt"
    write_zipf_corpus(path, GENERATED_TOKENS)
    return str(path)


@pytest.fixture(scope="session")
def prose(pytestconfig, corpus_file):
    return str(pytestconfig.getoption("prose") or corpus_file)


@pytest.fixture
def sentences(corpus_file):
    with open(corpus_file, encoding="utf-8") as lines:
        return [line.split() for line in lines]


def vectors_if_any(result):
    return getattr(result, "wv", None)


@pytest.fixture
def race(benchmark, pytestconfig):
    """Times `run` for a contestant on a case, scores what it returns, and returns that.

    `score` is a function of the result. Without one, the result's `vectors` are scored on --evaluation.
    """

    def race(case, contestant, run, *, score=None, vectors=vectors_if_any, rounds=None):
        benchmark.group = case
        if rounds is None:
            rounds = pytestconfig.getoption("rounds") if contestant.startswith("fastvec") else 1
        result = benchmark.pedantic(run, rounds=rounds)
        folder = pytestconfig.getoption("evaluation")
        if score is not None:
            benchmark.extra_info["score"] = score(result)
        elif folder:
            word_vectors = vectors(result)
            if word_vectors is not None:
                benchmark.extra_info["score"] = mean_score(word_vectors, folder)
        RESULTS[case][contestant] = benchmark.stats["median"], benchmark.extra_info.get("score")
        print(f"\n{case}, {contestant}: {RESULTS[case][contestant]}", flush=True)
        return result

    return race


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("chart"):
        draw_efforts(RESULTS["the corpus"], config.getoption("chart"))
    terminalreporter.section("median seconds, times faster than the fastest peer, score")
    for case, results in RESULTS.items():
        peers = [seconds for name, (seconds, _) in results.items() if not name.startswith("fastvec")]
        for name, (seconds, score) in results.items():
            ratio = f"{min(peers) / seconds:.1f}x" if peers else ""
            shown = "" if score is None else f"{score:.1f}"
            terminalreporter.line(f"{case:<34}{name:<20}{seconds:>10.3f}{ratio:>9}{shown:>7}")
