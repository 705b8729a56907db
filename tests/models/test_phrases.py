import json

import gensim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastvec
from fastvec import Corpus, Phrases, Word2Vec
from fastvec.cli import main
from fastvec.corpus.phrases import joining as native
from tests.samples import as_text

SENTENCES = [["the", "bank", "of", "england", "in", "new", "york", f"w{n}", f"w{n % 7}"] for n in range(60)]
corpora = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "of", "é", "a_b"]), max_size=9), min_size=4, max_size=25
)


def custom(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count * len_vocab / (worda_count + wordb_count)


@pytest.mark.parametrize(("scoring", "threshold"), [("default", 0.1), ("npmi", -0.2), (custom, 2)])
@pytest.mark.parametrize("connectors", [(), ("of",)])
@given(corpus=corpora)
def test_same_phrases_and_scores_as_gensim_in_two_passes(scoring, threshold, connectors, corpus):
    settings = {
        "min_count": 1,
        "threshold": threshold,
        "scoring": scoring,
        "connector_words": frozenset(connectors),
    }
    corpus = [["c", "b"], *corpus]
    for _ in range(2):
        ours, theirs = Phrases(corpus, **settings), gensim.models.Phrases(corpus, **settings)
        assert dict(ours.vocab) == dict(theirs.vocab)
        assert ours.export_phrases() == pytest.approx(theirs.export_phrases())
        assert ours.find_phrases(corpus) == pytest.approx(theirs.find_phrases(corpus))
        assert list(ours.freeze()[corpus]) == list(theirs.freeze()[corpus])
        joined = list(theirs[corpus])
        assert list(ours[corpus]) == [ours[sentence] for sentence in corpus] == joined
        corpus = joined


def test_training_on_joined_sentences_never_spells_them_out(monkeypatch):
    phrases = Phrases(SENTENCES, threshold=0.5, connector_words={"of"})
    expected = Word2Vec(list(phrases[SENTENCES]), workers=1)
    monkeypatch.delattr(native.Phrased, "__iter__")
    monkeypatch.delattr(Corpus, "__iter__")
    model = Word2Vec(phrases[SENTENCES], workers=1)
    assert "new_york" in model.wv
    assert np.array_equal(model.wv.vectors, expected.wv.vectors)


def test_a_scoring_function_is_asked_for_again(tmp_path):
    phrases = Phrases(SENTENCES, scoring=custom)
    phrases.save(tmp_path / "phrases")
    with pytest.raises(ValueError, match="scoring=function"):
        fastvec.load(tmp_path / "phrases")
    assert Phrases.load(tmp_path / "phrases", scoring=custom).export_phrases() == phrases.export_phrases()


def test_command_lists_and_joins(write, tmp_path, capsys):
    text, joined = str(write(as_text(SENTENCES))), tmp_path / "joined.txt"
    assert (
        main(
            ["phrases", text, "-o", str(joined), "--threshold", "1", "--connector-words", "english", "--json"]
        )
        == 0
    )
    assert {row["phrase"]: row["count"] for row in json.loads(capsys.readouterr().out)}[
        "bank_of_england"
    ] == 60
    assert joined.read_text().startswith("the bank_of_england in new_york w0")
