import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder

from fastvec import Corpus, FastText, KeyedVectors, Preprocessing, Prose, Word2Vec, sentence_vectors
from fastvec.features import BagOfWords, LabelEncoding, MeanVectors, OneHotEncoding, Tfidf, ngrams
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
        patch.setattr(ngrams, "TASK_TOKENS", 7)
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
        make_pipeline(means, LogisticRegression(alpha=0.01)),
        {"meanvectors__weighting": ["mean", "rarity"]},
        cv=2,
    )
    assert grid.fit([" ".join(sentence) for sentence in sentences], np.arange(300) % TOPICS).best_score_ > 0.9


@pytest.mark.parametrize("transformer", [BagOfWords, LabelEncoding])
def test_a_table_gives_its_texts_or_an_error(transformer):
    frame = pd.DataFrame({"title": ["A fox", "A hen"], "text": ["Red fox", "Hen"]})
    for documents in frame["text"], frame[["text"]], frame[["text"]].values:
        assert transformer().fit(documents).get_feature_names_out().tolist() == ["fox", "hen", "red"]
    for documents in frame, frame.values, frame[["text"]].values.tolist(), {"a": "Red fox"}, "Red fox":
        with pytest.raises(TypeError):
            transformer().fit(documents)


def test_token_lists_take_the_fitted_steps():
    for documents in ["The dogs ran", "A cat"], [["The", "dogs", "ran"], ["A", "cat"]]:
        bag = BagOfWords(preprocessing=Preprocessing(stem=True, stop_words=True)).fit(documents)
        assert bag.get_feature_names_out().tolist() == ["cat", "dog", "ran"]
        assert bag.transform([["Cats", "cat-dogs", "and"]]).toarray().tolist() == [[2, 1, 0]]


def test_texts_are_matched_to_fitted_tokens_as_written():
    bag = BagOfWords().fit([["今天", "天气"], ["C++", "fox"]])
    assert bag.transform(["今天 天气", "C++, Fox"]).toarray().tolist() == [[0, 0, 1, 1], [1, 1, 0, 0]]


def test_tokens_take_the_steps_of_the_vectors():
    texts = [f"a{n} Miss Taylor b{n} universities" for n in range(20)]
    corpus = Prose(texts, stem=True, phrases=1)
    wv = Word2Vec(corpus, min_count=1, sample=0, vector_size=4).wv
    expected = sentence_vectors(corpus, wv)
    tokens = [text.split() for text in texts]
    for documents in texts, tokens, Corpus(tokens), list(corpus), Prose(texts), Prose(texts, stem=True):
        np.testing.assert_allclose(sentence_vectors(documents, wv), expected, atol=1e-6)
        np.testing.assert_allclose(MeanVectors(wv).fit(texts).transform(documents), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("今天 天气", "今天 天气"),
        ("今天天气。", "今天 天气"),
        ("(C++), E-mail!", "C++ e-mail"),
        ("mail-e , U.S.", "mail e U.S."),
        ("\ufb01sh don\u2019t", "\ufb01sh don\u2019t"),
        ("L'école", "école"),
    ],
)
def test_a_token_is_tried_as_written_first(text, keys):
    known = "今天 天气 天 C++ C e-mail e mail U.S. , \ufb01sh fish don\u2019t don't école".split()
    wv = KeyedVectors(len(known))
    wv.add_vectors(known, np.eye(len(known)))
    means = pickle.loads(pickle.dumps(MeanVectors(wv).fit(["e"])))
    for found in sentence_vectors([text], wv), means.transform([text]):
        assert {known[column] for column in np.flatnonzero(found[0])} == set(keys.split())
