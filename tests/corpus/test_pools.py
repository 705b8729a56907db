"""Every object that reads text gives, in a pool of threads or of processes, what it gives alone."""

import multiprocessing
import operator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from fastvec import Corpus, KeyedVectors, Phrases, Prose, TextFiles, sentence_vectors
from fastvec.corpus import spill
from fastvec.corpus.documents import Documents
from fastvec.corpus.readers import LineSentence
from fastvec.features import BagOfWords, LabelEncoding, MeanVectors

TEXTS = [f"A{number} walked to New York, e-mail in hand." for number in range(30)]
POOLS = {
    "threads": partial(ThreadPoolExecutor, 4),
    "fork": partial(ProcessPoolExecutor, 2, multiprocessing.get_context("fork")),
    "spawn": partial(ProcessPoolExecutor, 1, multiprocessing.get_context("spawn")),
}


def plain(result):
    result = result.toarray() if hasattr(result, "toarray") else result
    return result.tolist() if isinstance(result, np.ndarray) else result


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("kind", POOLS)
def test_same_results_in_a_pool(write, monkeypatch, kind):
    monkeypatch.setattr(spill, "MEMORY_BYTES", 100)
    path = write("\n".join(TEXTS))
    prose = Prose(path, stem=True, phrases=1)
    phrases = Phrases(Corpus(path), threshold=0.5)
    wv = KeyedVectors(2)
    wv.add_vectors(["e-mail", "hand"], np.eye(2))
    readers = [
        Corpus(path),
        prose,
        Documents(prose),
        TextFiles(path),
        LineSentence(path),
        phrases[Corpus(path)],
    ]
    tasks = [
        *(partial(list, reader) for reader in readers),
        partial(prose.preprocessing, TEXTS[0]),
        partial(operator.getitem, phrases, TEXTS[0].split()),
        partial(operator.getitem, phrases.freeze(), TEXTS[0].split()),
        partial(sentence_vectors, TEXTS, wv),
        *(
            partial(made.fit(TEXTS).transform, TEXTS)
            for made in (BagOfWords((1, 2)), LabelEncoding(), MeanVectors(wv))
        ),
    ]
    with POOLS[kind]() as pool:
        results = list(map(plain, pool.map(operator.call, tasks * 3)))
    assert results == [plain(task()) for task in tasks] * 3
