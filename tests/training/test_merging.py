from collections import Counter
from itertools import chain

import numpy as np
import pytest

from fastvec.corpus import sources
from fastvec.corpus.documents import Documents, TaggedDocument
from fastvec.training.distributed import merging, messages, timetable
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.distributed.documents import own_documents
from fastvec.training.distributed.merging import Merger, Traffic
from fastvec.training.distributed.timetable import Timetable

ZIPF = 1e5 / np.arange(1, 3001)


class Twins(Cluster):
    """Two ranks that do exactly the same."""

    size = 2

    def all_reduce(self, array):
        array *= 2


@pytest.mark.parametrize("rounds", [1, 2, 50, 128])
def test_timetable_spreads_a_bounded_number_of_exchanges_evenly(rounds):
    touches = np.append(ZIPF, 0)
    is_shared = np.arange(len(touches)) != 7
    table = Timetable(
        touches, is_shared, ranks=32, rounds=rounds, thread_tokens=0, alpha=0.025, may_be_late=True
    )
    assert sorted(table.rows) == list(range(len(ZIPF)))

    sent = [[place for due in table.due(stage) for place in due.places] for stage in range(rounds - 1)]
    times = np.bincount(table.rows[list(chain(*sent))], minlength=len(ZIPF))
    assert all(len(set(places)) == len(places) for places in sent)
    assert times[7] == 0
    assert times[0] == rounds - 1
    assert (np.diff(np.delete(times, 7)) <= 1).all()
    assert times.sum() + len(ZIPF) == pytest.approx(table.exchanges, rel=0.01)
    assert table.exchanges <= timetable.EXCHANGES_PER_ROW * len(ZIPF)
    assert np.ptp(list(map(len, sent)) or [0]) <= rounds.bit_length()


def merged_in_rounds(threads):
    rng = np.random.default_rng(0)
    matrices = [rng.standard_normal((len(ZIPF), width), np.float32) for width in (5, 16)]
    facing = rng.standard_normal((9, 16), np.float32)
    traffic = [Traffic(matrix, ZIPF, facing) for matrix in matrices]
    merger = Merger(Twins(), traffic, rounds=8, threads=threads, thread_tokens=0, alpha=0.025)
    expected = [matrix.copy() for matrix in matrices]
    for stage in range(8):
        merger.send()
        for matrix, total in zip(matrices, expected, strict=True):
            step = rng.standard_normal(matrix.shape, np.float32)
            matrix += step
            total += 2 * step
        merger.exchange(stage, everything=stage in (2, 7))
    return matrices, expected


@pytest.mark.parametrize("travelling_floats", [1, 1 << 30])
def test_every_change_counts_once_on_any_number_of_threads(monkeypatch, travelling_floats):
    monkeypatch.setattr(messages, "GAIN_ALONG", 9)  # Plain sums.
    monkeypatch.setattr(messages, "GAIN_ACROSS", 9)
    monkeypatch.setattr(messages, "SMALLEST_TASK_FLOATS", 10)
    monkeypatch.setattr(merging, "BATCH_FLOATS_PER_THREAD", 4000)
    monkeypatch.setattr(merging, "TRAVELLING_FLOATS", travelling_floats)
    monkeypatch.setattr(merging, "TRAVELLING_SHARE", 0.05)
    matrices, expected = merged_in_rounds(threads=2)
    on_threads, _ = merged_in_rounds(threads=5)
    for matrix, total, same in zip(matrices, expected, on_threads, strict=True):
        np.testing.assert_allclose(matrix, total, atol=1e-4)
        assert np.array_equal(matrix, same)


@pytest.mark.parametrize("ranks", [2, 3, 7, 40])
def test_shares_of_documents_keep_each_token_with_its_tags(monkeypatch, ranks):
    monkeypatch.setattr(sources, "DERIVED_TOKENS", 4)
    rng = np.random.default_rng(ranks)
    tagged = [
        TaggedDocument([f"{number}.{place}" for place in range(length)], [number, "all"][: number % 3])
        for number, length in enumerate(rng.choice([0, 0, 1, 2, 9], 60))
    ]
    documents, cluster, found = Documents(tagged), Cluster(), Counter()
    cluster.size = ranks
    for cluster.rank in range(ranks):
        share = own_documents(documents, cluster, 1, None)
        for words, tags in zip(share, share.tags, strict=True):
            found.update((word, *tags) for word in words)
    assert found == Counter((word, *tags) for words, tags in tagged for word in words)
    with pytest.raises(RuntimeError, match="too small"):
        own_documents(Documents([TaggedDocument(["one"], [0])]), cluster, 1, None)
