import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder

from fastvec import Corpus, FastText, KeyedVectors, Prose, Word2Vec, sentence_vectors
from fastvec.features import BagOfWords, LabelEncoding, MeanVectors, OneHotEncoding, Tfidf, bags
from tests.samples import TOPICS, topic_sentences

WORDS = ["a", "b", "a b", "B", "é", "\uffff", "😀", "longer_than_eight_1", "longer_than_eight_0", ""]
corpora = st.lists(st.lists(st.sampled_from(WORDS), max_size=8), max_size=9)
COMMON = [["a", "b", "a", "é"], ["b", "a", "é", "B"], [], ["B", "B", "B"]]
AS_TOKENS = {"tokenizer": list, "lowercase": False, "token_pattern": None}


@pytest.mark.parametrize(("ours", "theirs"), [(BagOfWords, CountVectorizer), (Tfidf, TfidfVectorizer)])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 3), "max_features": 7},
        {"ngram_range": (2, 2), "binary": True},
        {"min_df": 2, "max_df": 0.95},
    ],
    ids=str,
)
@given(seen=corpora, unseen=corpora)
def test_equal_to_scikit_learn(ours, theirs, options, seen, unseen):
    seen, unseen = COMMON + seen + [[]] * 9, [["new", "a"], *unseen]
    ours, theirs = ours(**options), theirs(**options, **AS_TOKENS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bags, "TASK_TOKENS", 7)
        pairs = [(ours.fit_transform(Corpus(seen)), theirs.fit_transform(seen))]
    pairs.append((pickle.loads(pickle.dumps(ours)).transform(unseen), theirs.transform(unseen)))
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    assert ours.vocabulary_ == theirs.vocabulary_
    for found, expected in pairs:
        assert (type(found), found.dtype, found.nnz) == (type(expected), expected.dtype, expected.nnz)
        np.testing.assert_allclose(found.toarray(), expected.toarray(), rtol=1e-12)


def test_labels_and_one_hot_rows_equal_scikit_learns():
    tokens = np.array([word for sentence in COMMON for word in sentence], object)
    assert np.array_equal(LabelEncoding().fit_transform(COMMON), LabelEncoder().fit_transform(tokens))
    expected = OneHotEncoder(handle_unknown="ignore").fit(tokens[:, None]).transform([["é"], ["new"], ["a"]])
    assert np.array_equal(
        OneHotEncoding().fit(COMMON).transform([["é", "new"], ["a"]]).toarray(), expected.toarray()
    )


def test_later_texts_take_the_steps_of_the_fitted_corpus():
    bag = BagOfWords().fit(Prose(["The dogs ran.", "A cat!"], stem=True, stop_words=True))
    assert bag.get_feature_names_out().tolist() == ["cat", "dog", "ran"]
    assert bag.transform(["Cats, cats and DOGS"]).toarray().tolist() == [[2, 1, 0]]


@pytest.mark.parametrize("model", [Word2Vec, FastText])
def test_sentence_vectors_equal_a_loop(model):
    sentences = topic_sentences(100)
    wv = model(sentences, vector_size=7, **{"bucket": 99} if model is FastText else {}).wv
    asked = [*sentences[:9], ["unknown"], ["t0w0", "unknown"]]
    np.testing.assert_allclose(sentence_vectors(asked, wv), [wv.get_mean_vector(s) for s in asked], atol=1e-6)


def test_rarity_weighs_by_the_texts_own_counts_and_cased_vectors_are_matched():
    wv = KeyedVectors(2)
    wv.add_vectors(["the", "Paris"], [[5, 0], [0, 2]])
    common, rare = 0.004 / 3.004, 0.004 / 1.004
    found = sentence_vectors(["The Paris", "the the"], wv, "rarity")
    np.testing.assert_allclose(found[0], np.array([0.004 / 3.004, rare]) / (common + rare), rtol=1e-5)


@pytest.mark.parametrize("pretrained", [False, True])
def test_mean_vectors_in_a_grid_search(pretrained):
    sentences = topic_sentences(300)
    means = MeanVectors(
        Word2Vec(sentences * 5, sg=1, sample=0).wv if pretrained else None, vector_size=10, epochs=60
    )
    grid = GridSearchCV(
        make_pipeline(means, LogisticRegression(C=100)), {"meanvectors__weighting": ["mean", "rarity"]}, cv=2
    )
    assert grid.fit([" ".join(sentence) for sentence in sentences], np.arange(300) % TOPICS).best_score_ > 0.9
