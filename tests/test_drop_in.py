"""What programs written for gensim rely on, beyond gensim's own tests."""

import subprocess
import sys

import gensim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastvec
from fastvec import Corpus, Word2Vec, utils
from fastvec.models import word2vec
from tests.samples import topic_sentences

GRAPH = """
import fastvec; fastvec.patch_gensim()
import networkx, numpy as np
from tests.samples import purity
graph, planted = networkx.planted_partition_graph(4, 25, 0.4, 0.01, seed=0), np.arange(100) // 25
"""
LIBRARIES = {
    "node2vec": """
from node2vec import Node2Vec
model = Node2Vec(graph, dimensions=16, walk_length=20, num_walks=20, quiet=True, seed=0).fit(min_count=1)
assert type(model) is fastvec.Word2Vec
assert purity(model.wv[[str(node) for node in graph]], planted) > 0.95
""",
    "karateclub": """
import karateclub
from karateclub.node_embedding.neighbourhood import deepwalk
assert deepwalk.Word2Vec is fastvec.Word2Vec
model = karateclub.DeepWalk(dimensions=16)
model.fit(graph)
assert purity(model.get_embedding(), planted) > 0.95
assert karateclub.graph_embedding.graph2vec.Doc2Vec is fastvec.Doc2Vec
""",
}
NEEDS = "networkx decorator python-louvain pygsp Levenshtein rapidfuzz six"


@pytest.mark.full
@pytest.mark.parametrize("library", LIBRARIES)
def test_libraries_that_import_gensim_recover_communities(tmp_path, library):
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path]
    subprocess.run([*install, library, *NEEDS.split()], check=True)
    script = f"import sys; sys.path.append({str(tmp_path)!r})" + GRAPH + LIBRARIES[library]
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_patched_gensim_is_fastvec():
    script = """
import fastvec; fastvec.patch_gensim()
import gensim, gensim.downloader
from gensim.models.doc2vec import Doc2Vec
print(gensim.models.Word2Vec is fastvec.Word2Vec, Doc2Vec is fastvec.Doc2Vec, gensim.__version__[0])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True True 4\n"


def test_parts_that_are_left_out_are_plainly_absent():
    assert not hasattr(fastvec, "corpora")
    assert not hasattr(fastvec.models, "LdaModel")
    assert not [finder for finder in sys.meta_path if type(finder).__module__.startswith("fastvec")]


@given(st.text(), st.booleans())
def test_text_helpers_agree_with_gensims(text, deacc):
    assert utils.simple_preprocess(text, deacc) == gensim.utils.simple_preprocess(text, deacc)
    assert list(utils.tokenize(text, deacc=deacc)) == list(gensim.utils.tokenize(text, deacc=deacc))


@pytest.mark.parametrize("options", [{}, {"max_sentence_length": 2}, {"limit": 3}], ids=str)
def test_line_sentence_agrees_with_gensims_natively_and_in_a_loop(write, options):
    path = str(write("a b c d e\n\nf é\r\ng\nh i"))
    ours, expected = (
        word2vec.LineSentence(path, **options),
        list(gensim.models.word2vec.LineSentence(path, **options)),
    )
    assert list(ours) == list(Corpus(ours)) == expected


@pytest.mark.parametrize("sg", [0, 1])
def test_scores_and_predictions_of_gensims_model_agree(tmp_path, sg):
    sentences = topic_sentences(200)
    theirs = gensim.models.Word2Vec(sentences, sg=sg, hs=1, vector_size=8, sample=0)
    theirs.save(str(tmp_path / "model"))
    ours = fastvec.load(tmp_path / "model")
    # gensim reads its logarithms from a table, which is about 2% off.
    np.testing.assert_allclose(ours.score(sentences[:9]), theirs.score(sentences[:9], 9), rtol=0.03)
    assert dict(ours.predict_output_word(sentences[0])) == pytest.approx(
        dict(theirs.predict_output_word(sentences[0])), rel=1e-4
    )


def test_intersected_vectors_stay_locked(write):
    model = Word2Vec(vector_size=2, sample=0)
    model.build_vocab(sentences := topic_sentences(200))
    model.wv.intersect_word2vec_format(write("2 2\nt0w0 1 2\nabsent 3 4\n"))
    before = model.wv["t0w1"].copy()
    model.train(sentences)
    assert model.wv["t0w0"].tolist() == [1, 2]
    assert not np.array_equal(model.wv["t0w1"], before)
