"""The same questions to both libraries, on the same vectors."""

import inspect

import gensim
import numpy as np
import pytest

from fastvec import KeyedVectors

KEYS = [f"w{n}" for n in range(1500)] + ["W3", "W1400"]
MATRIX = np.random.default_rng(0).normal(size=(len(KEYS), 6)).astype(np.float32)
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def both():
    pair = KeyedVectors(6), gensim.models.KeyedVectors(6)
    for vectors in pair:
        vectors.add_vectors(KEYS, MATRIX)
        vectors.expandos["count"] = np.arange(len(KEYS)) % 11
    return pair


def assert_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(theirs, str | dict):
        assert ours == theirs
    else:
        np.testing.assert_allclose(ours, theirs, atol=2e-6, rtol=1e-4)


@pytest.mark.parametrize(
    "call",
    [
        "most_similar_cosmul(['w1', 'w2'], 'w3')",
        "most_similar_cosmul([MATRIX[4] / 9, 'w2'], topn=None)",
        "similar_by_word('w1', 3, 100)",
        "similar_by_vector(MATRIX[7])",
        "distance('w1', 'w2')",
        "distances('w1')",
        "distances(MATRIX[3], ['w5', 'w6'])",
        "cosine_similarities(MATRIX[0], MATRIX[:9])",
        "n_similarity(['w1', 'w2', 'absent'], ['w3'])",
        "doesnt_match(['w1', 'w2', 'w3', 'absent', 'w4'])",
        "rank_by_centrality(KEYS[:9], use_norm=False)",
        "rank('w1', 'w2')",
        "closer_than('w1', 'w2')",
        "most_similar_to_given('w1', KEYS[5:50])",
        "relative_cosine_similarity('w1', 'w2', 4)",
        "get_mean_vector(['w1', 'absent', MATRIX[9], 'w1'], [1, 5, -2, 0.5])",
        "get_mean_vector(KEYS, pre_normalize=False, post_normalize=True)",
        "get_mean_vector(['absent'])",
        "get_normed_vectors()",
        "wmdistance(['w1', 'w2', 'w2', 'absent'], ['w2', 'w3'])",
        "wmdistance(['w1', 'w9'], ['w2'], norm=False)",
        "wmdistance(['absent'], ['w2'])",
        "vectors_for_all(['w9', 'absent', 'w2', 'w9'], copy_vecattrs=True).expandos['count']",
        "add_vectors(['new', 'w1'], MATRIX[:2]) or [v.vectors, v.index_to_key]",
        "add_vectors(['new', 'w1'], MATRIX[5:7], replace=True) or v.vectors",
        "sort_by_descending_frequency() or [v.vectors, v.key_to_index]",
        "unit_normalize_all() or v.vectors",
    ],
)
def test_same_answer(both, call):
    assert_same(*(eval(f"v.{call}", globals(), {"v": vectors}) for vectors in both))


def test_every_method_takes_gensims_arguments():
    logging_or_dead = {
        "log_accuracy",
        "log_evaluate_word_pairs",
        "similarity_unseen_docs",
        "add_lifecycle_event",
    }
    for name, theirs in inspect.getmembers(gensim.models.KeyedVectors, inspect.isroutine):
        if name[0] != "_" and name not in logging_or_dead:
            ours, theirs = (inspect.signature(f).parameters for f in (getattr(KeyedVectors, name), theirs))
            assert "args" in theirs or list(ours)[: len(theirs)] == list(theirs), name


@pytest.mark.parametrize(
    "options", [{}, {"restrict_vocab": 900, "dummy4unknown": True}, {"case_insensitive": False}]
)
def test_evaluation(both, write, options):
    # gensim takes w3 for W3, and fastvec the key as it is written, so the sets ask for neither capital.
    rng, lines = np.random.default_rng(1), []
    for number, (a, b, c) in enumerate(rng.choice(KEYS[:-2], (1200, 3)).tolist()):
        lines += [f": part {number}"] * (number % 500 == 0)
        lines.append(
            f"{a} {b} {c} {both[1].most_similar([b, c], [a])[number % 2][0] if number % 9 else 'absent'}"
        )
    path = str(write("\n".join(lines)))
    ours, theirs = (vectors.evaluate_word_analogies(path, **options) for vectors in both)
    assert ours == theirs
    assert 0.03 < ours[0] < 0.6
    pairs = [f"{a}\t{b}\t{rng.random()}\n" for a, b in rng.choice([*KEYS[:-2], *["absent"] * 99], (300, 2))]
    path = str(write("# comment\nWord 1\tWord 2\tHuman\n" + "".join(pairs)))
    assert_same(*(vectors.evaluate_word_pairs(path, **options) for vectors in both))


def test_analogies_by_cosmul(both, write):
    ours, triples = both[0], np.reshape(KEYS[10:100], (-1, 3)).tolist()
    lines = [f"{a} {b} {c} {ours.most_similar_cosmul([b, c], [a])[0][0]}\n" for a, b, c in triples]
    path = write(": all\n" + "".join(lines))
    assert ours.evaluate_word_analogies(path, similarity_function="most_similar_cosmul")[0] == 1
    assert ours.evaluate_word_analogies(path)[0] < 1


@pytest.mark.parametrize("line", ["{},{},{}\r\n", '"{}";"{}";{},0\n', "{} {}  {}\n", "{}\t{}\t{}\t\n"])
def test_pairs_as_spreadsheets_save_them(both, write, line):
    rows = [("w1", "w2", 3), ("w1", "w4", 1), ("w5", "w6", 8), ("w7", "w8", 2)]
    expected = both[0].evaluate(write("".join("{}\t{}\t{}\n".format(*row) for row in rows)))
    assert both[0].evaluate(write("\ufeff" + "".join(line.format(*row) for row in rows))) == expected


def test_batch_equals_a_loop(both):
    queries = [*KEYS[:1100], MATRIX[3]]
    for options in {}, {"topn": 3, "restrict_vocab": 50}:
        loop = [both[1].most_similar([query], **options) for query in queries]
        batch = both[0].most_similar_batch(queries, **options)
        assert_same(*([[score for _, score in found] for found in results] for results in (batch, loop)))
        assert [found[0][0] for found in batch[4:-1]] == [found[0][0] for found in loop[4:-1]]


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_writes_the_same_files(both, tmp_path, binary):
    loaded = []
    for name, vectors in zip("ab", both, strict=True):
        path = str(tmp_path / name)
        vectors.save_word2vec_format(path, path + ".counts", binary, total_vec=2 * len(KEYS))
        vectors.save_word2vec_format(
            path, path + ".counts", binary, write_header=False, prefix="*", append=True
        )
        again = gensim.models.KeyedVectors.load_word2vec_format(path, path + ".counts", binary)
        loaded.append((again.index_to_key, again.vectors.tolist(), again.expandos["count"].tolist()))
    assert loaded[0] == loaded[1]
