"""One epoch of skip-gram on generated text with two million words. Needs 12 GB of disk, and Linux."""

import numpy as np
import pytest

import fastvec
from benchmarks.test_memory import peak_megabytes

WORDS = 2_000_000
PART_TOKENS = 100_000_000
LINE_TOKENS = 100


@pytest.fixture(scope="module")
def part(tmp_path_factory):
    """Zipf's law, and each word at least once."""
    rng = np.random.default_rng(0)
    path = tmp_path_factory.mktemp("scale") / "part.txt"
    ranks = np.concatenate(
        [(WORDS ** rng.random(PART_TOKENS - WORDS)).astype(np.int32), np.arange(WORDS, dtype=np.int32)]
    )
    rng.shuffle(ranks)
    spelled = fastvec.corpus.sources.Respelled(
        ranks.reshape(-1, LINE_TOKENS), lambda ids: [f"w{id}" for id in ids]
    )
    fastvec.Corpus(spelled).save_text(path)
    yield str(path)
    path.unlink()


@pytest.mark.parametrize(("copies", "huge_pages"), [(1, 1), (1, 0), (10, 1)])
def test_scale(race, monkeypatch, part, threads, copies, huge_pages):
    monkeypatch.setenv("NUMPY_MADVISE_HUGEPAGE", str(huge_pages))
    settings = f"corpus_file=[{part!r}] * {copies}, sg=1, min_count=1, epochs=1, workers={threads}"
    script = f"import fastvec; m = fastvec.Word2Vec({settings}); print(len(m.wv), m.total_train_time)"
    name = f"fastvec {copies}x{'' if huge_pages else ' 4k pages'}"
    race("scale (peak MB as score)", name, lambda: peak_megabytes(script), score=float, rounds=1)
