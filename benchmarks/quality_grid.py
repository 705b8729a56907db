"""Quality beside gensim's over a grid of settings. Exits with 1 if fastvec is behind anywhere.

    python -m benchmarks.quality_grid --corpus corpus.txt --evaluation sets/ --tasks tasks/

gensim's scores do not depend on the machine, so they are measured once for each input, and kept.
"""

import argparse
import json
import lzma
import sys
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.sparse import csr_array

from benchmarks import quality

PEER_SCORES = Path(__file__).with_name("peer_scores.jsonl")
#: How far fastvec's mean over the seeds may lie below gensim's.
TOLERANCES = {"score": 0.5, "analogy": 1.5}
WALKS_PER_NODE = 10
WALK_LENGTH = 80


@lru_cache(maxsize=1)
def first_sentences(path, tokens):
    sentences = []
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            sentences.append([sys.intern(word) for word in line.split()])
            tokens -= len(sentences[-1])
            if tokens <= 0:
                break
    return sentences


@dataclass(frozen=True)
class Text:
    """The start of the corpus, scored on the evaluation sets."""

    millions: int

    def sentences(self, options):
        return first_sentences(options.corpus, self.millions * 1_000_000)

    def scores(self, model, options):
        return quality.word_scores(model.wv, options.evaluation)


@dataclass(frozen=True)
class Graph:
    """Random walks along NAME.edges.xz, scored on NAME.labels."""

    name: str

    def sentences(self, options):
        edges = np.loadtxt(options.tasks / f"{self.name}.edges.xz", np.int64, usecols=(0, 1))
        both_ways = np.concatenate([edges, edges[:, ::-1]])
        graph = csr_array((np.ones(len(both_ways)), both_ways.T))
        degrees = np.diff(graph.indptr)
        rng = np.random.default_rng(0)
        steps = [rng.permutation(np.repeat(np.flatnonzero(degrees), WALKS_PER_NODE))]
        while len(steps) < WALK_LENGTH:
            steps.append(graph.indices[graph.indptr[steps[-1]] + rng.integers(degrees[steps[-1]])])
        names = np.array([str(node) for node in range(len(degrees))], object)
        return names[np.transpose(steps)].tolist()

    def scores(self, model, options):
        return {"score": quality.node_score(model.wv, options.tasks / f"{self.name}.labels")}


@dataclass(frozen=True)
class Purchases:
    """NAME.txt.xz has a user and then that user's items on each line. The last item is held out."""

    name: str

    def histories(self, options):
        with lzma.open(options.tasks / f"{self.name}.txt.xz", "rt") as lines:
            return [line.split()[1:] for line in lines]

    def sentences(self, options):
        return [history[:-1] for history in self.histories(options)]

    def scores(self, model, options):
        return {"score": quality.hit_rate(model, self.histories(options))}


@dataclass(frozen=True)
class Point:
    data: Text | Graph | Purchases
    settings: dict = field(default_factory=dict)
    model: str = "Word2Vec"


SG = {"sg": 1}
HS = {"hs": 1, "negative": 0}
RECIPE = {"alpha": 0.05, "sample": 1e-4}
HARSH = {"alpha": 0.1, "sample": 0, "window": 20}
DEEPWALK = SG | {"vector_size": 128, "window": 10, "epochs": 1, "min_count": 1}
ITEM2VEC = SG | {"ns_exponent": 0, "sample": 0, "epochs": 40, "window": 10, "negative": 10, "min_count": 1}
GRID = {
    "sg-1m": Point(Text(1), SG),
    "sg-20-negatives": Point(Text(1), SG | {"negative": 20}),
    "sg-harsh": Point(Text(1), SG | HARSH),
    "cbow-hs-harsh": Point(Text(1), HS | HARSH),
    "sg-rate-0.1": Point(Text(2), SG | {"alpha": 0.1}),
    "sg-size-300": Point(Text(2), SG | {"vector_size": 300}),
    "sg-hs": Point(Text(2), SG | HS),
    "cbow-harsh": Point(Text(2), HARSH),
    "subwords-sg": Point(Text(2), SG, "FastText"),
    "subwords-cbow": Point(Text(2), {"alpha": 0.05}, "FastText"),
    "dbow": Point(Text(2), {"dm": 0, "dbow_words": 1}, "Doc2Vec"),
    "sg": Point(Text(3), SG),
    "sg-recipe": Point(Text(3), SG | RECIPE),
    "sg-size-32": Point(Text(3), SG | {"vector_size": 32}),
    "sg-narrow": Point(Text(3), SG | {"window": 2, "negative": 2}),
    "cbow": Point(Text(3)),
    "cbow-rate-0.1": Point(Text(3), {"alpha": 0.1}),
    "cbow-narrow": Point(Text(3), {"window": 2}),
    "cbow-size-300": Point(Text(3), {"vector_size": 300}),
    "cbow-hs": Point(Text(3), HS),
    "dm": Point(Text(3), {"dm": 1}, "Doc2Vec"),
    "sg-sample-1e-5": Point(Text(8), SG | {"alpha": 0.05, "sample": 1e-5}),
    "ppi": Point(Graph("ppi"), DEEPWALK),
    "blogcatalog": Point(Graph("blogcatalog"), DEEPWALK),
    "beauty": Point(Purchases("beauty"), ITEM2VEC),
    "cbow-17m": Point(Text(17)),
    "cbow-wide-17m": Point(Text(17), RECIPE | {"window": 10, "negative": 10}),
    "sg-recipe-17m": Point(Text(17), SG | RECIPE),
    "sg-17m": Point(Text(17), SG),
}


def trained_scores(library, point, sentences, options, **settings):
    """Both libraries get lists: from a file, gensim lowers its rate too slowly."""
    models = import_module(f"{library}.models")
    if point.model == "Doc2Vec":
        tagged = import_module(f"{library}.models.doc2vec").TaggedDocument
        sentences = [tagged(words, [number]) for number, words in enumerate(sentences)]
    model = getattr(models, point.model)(sentences, **point.settings, **settings)
    scores = point.data.scores(model, options)
    return {name: round(float(scores[name]), 2) for name in TOLERANCES if name in scores}


def peer_scores(point, sentences, options, seed):
    checksum = zlib.crc32("\n".join(map(" ".join, sentences)).encode())
    run = {"model": point.model, "settings": point.settings, "input": f"{checksum:08x}", "seed": seed}
    for kept in map(json.loads, PEER_SCORES.read_text().splitlines()):
        if kept["run"] == run:
            return kept["scores"]
    scores = trained_scores("gensim", point, sentences, options, seed=seed, workers=1)
    with PEER_SCORES.open("a") as file:
        print(json.dumps({"run": run, "scores": scores}), file=file)
    return scores


def compare(name, options):
    """Print one point's row, and say whether fastvec keeps up there."""
    point = GRID[name]
    sentences = point.data.sentences(options)
    settings = {"workers": options.threads, "deterministic": options.deterministic, "progress": False}
    ours = [
        trained_scores("fastvec", point, sentences, options, seed=seed, **settings) for seed in options.seeds
    ]
    theirs = [peer_scores(point, sentences, options, seed) for seed in options.seeds]

    keeps_up = True
    row = f"{name:<18}"
    for kind in ours[0]:
        our_mean, their_mean = (fmean(scores[kind] for scores in runs) for runs in (ours, theirs))
        keeps_up &= our_mean >= their_mean - TOLERANCES[kind]
        row += f"{kind:>10} {our_mean:5.1f} gensim {their_mean:5.1f}"
    print(row if keeps_up else f"{row}   BEHIND", flush=True)
    return keeps_up


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, required=True, help="plain text, a sentence on each line")
    parser.add_argument("--evaluation", type=Path, required=True, help="questions-words.txt and *.tsv pairs")
    parser.add_argument("--tasks", type=Path, required=True, help="the graphs and the purchases")
    parser.add_argument("--points", nargs="+", choices=GRID, default=list(GRID))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--deterministic", action="store_true")
    options = parser.parse_args()
    outcomes = [compare(name, options) for name in options.points]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
