import numpy as np
import pytest

from fastvec import Corpus, FastText, Word2Vec, inspect_training
from fastvec.explore import Watch
from tests.samples import topic_sentences


@pytest.mark.parametrize("sg", [0, 1])
def test_recorded_examples_are_those_that_are_trained(tmp_path, sg):
    corpus = Corpus(topic_sentences(200))
    model = FastText(sg=sg, hs=1, bucket=100, epochs=1, workers=1, sample=0.01)
    inspect_training(model, corpus, tmp_path, samples=10**6)
    assert not model.syn1neg.any()
    assert not model.syn1.any()
    rows = (tmp_path / "samples.tsv").read_text().splitlines()[1:]
    model.train(corpus)
    assert len(rows) == round(model.get_latest_training_loss() / model.loss_history[0]) > 1000


def test_inspection_replaces_no_file_of_its_corpus(write, tmp_path):
    text = write("1 2 3\n" * 9, "ids.txt")
    model = Word2Vec()
    with pytest.raises(ValueError, match=r"ids\.txt"):
        inspect_training(model, Corpus(text), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["ids.txt"]
    assert not len(model.wv)


def test_log_has_one_header_whenever_it_was_begun(tmp_path):
    sentences, log = topic_sentences(200), tmp_path / "watch.tsv"
    model = Word2Vec(sentences, epochs=1)
    watch = Watch(["t0w0"], topn=1, log=log)
    for _ in range(2):
        model.train(sentences, epochs=1, callbacks=[watch])
    assert [line.split("\t")[0] for line in log.read_text().splitlines()] == ["epoch", "2", "3"]
    neighbour, cosine = model.wv.most_similar("t0w0")[0]
    assert watch.history[-1] == (3, "t0w0", neighbour, np.round(cosine, 4))
