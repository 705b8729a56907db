"""Files and queries, beside gensim, on generated vectors."""

import subprocess
import sys
from types import SimpleNamespace

import gensim
import numpy as np
import pytest

import fastvec
from benchmarks.test_memory import peak_megabytes

LIBRARIES = {"fastvec": fastvec.KeyedVectors, "gensim": gensim.models.KeyedVectors}
QUESTIONS = 4000
each_library = pytest.mark.parametrize("contestant", LIBRARIES)


@pytest.fixture(scope="module", params=[(200_000, 300), (2_000_000, 100)], ids=["200k", "2M"])
def files(request, tmp_path_factory):
    rows, size = request.param
    rng = np.random.default_rng(0)
    folder = tmp_path_factory.mktemp("vectors")
    vectors = fastvec.KeyedVectors(size)
    vectors.add_vectors([f"word{n}" for n in range(rows)], rng.standard_normal((rows, size), np.float32) / 4)
    vectors.save_word2vec_format(folder / "text")
    vectors.save_word2vec_format(folder / "binary", binary=True)
    vectors.save(folder / "native")
    np.savetxt(
        folder / "questions", rng.integers(900, size=(QUESTIONS, 4)), "word%d", header=": all", comments=""
    )
    paths = {path.name: str(path) for path in folder.iterdir()}
    yield SimpleNamespace(name=f"{rows}x{size}", megabytes=vectors.vectors.nbytes / 2**20, **paths)
    for path in folder.iterdir():
        path.unlink()


@pytest.fixture
def vectors(files, contestant):
    return LIBRARIES[contestant].load_word2vec_format(files.binary, binary=True)


@each_library
@pytest.mark.parametrize("kind", ["text", "binary"])
def test_load(race, files, kind, contestant):
    load = LIBRARIES[contestant].load_word2vec_format
    race(f"load {kind} {files.name}", contestant, lambda: load(getattr(files, kind), binary=kind == "binary"))


@each_library
def test_save_text(race, files, vectors, contestant):
    race(f"save text {files.name}", contestant, lambda: vectors.save_word2vec_format(files.text + contestant))


@each_library
def test_one_query(race, files, vectors, contestant):
    race(f"one query {files.name}", contestant, lambda: vectors.most_similar("word7"), rounds=31)


@each_library
def test_many_queries(race, files, vectors, contestant):
    ask = getattr(vectors, "most_similar_batch", lambda keys: list(map(vectors.most_similar, keys)))
    race(f"1000 queries {files.name}", contestant, lambda: ask(vectors.index_to_key[:1000]))


@each_library
def test_analogies(race, files, vectors, contestant):
    race(f"analogies {files.name}", contestant, lambda: vectors.evaluate_word_analogies(files.questions))


def test_command_line(race, files):
    command = [sys.executable, "-m", "fastvec", "similar", files.native, "word7"]
    race(f"similar {files.name}", "fastvec", lambda: subprocess.check_output(command), rounds=5)


@pytest.mark.parametrize("kind", ["text", "binary", "native"])
def test_memory(race, files, kind):
    def overhead():
        """What the peak holds beyond the interpreter and the keys, in percent of the matrix."""
        path = getattr(files, kind)
        keys_alone = peak_megabytes(
            f"import fastvec, time; v = fastvec.load({files.native!r}, mmap='r'); time.sleep(0.1)"
        )
        whole = peak_megabytes(f"import fastvec; v = fastvec.load({path!r})")
        return 100 * (whole - keys_alone) / files.megabytes

    race(f"peak % of matrix {files.name}", f"fastvec {kind}", overhead, score=float, rounds=1)
