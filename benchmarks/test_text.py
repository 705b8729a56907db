"""From raw text to tokens, features and answers, beside the usual tools."""

from pathlib import Path

import gensim
import numpy as np
import pytest
from bm25s.stopwords import STOPWORDS_EN_PLUS
from nltk.stem import SnowballStemmer
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from sklearn.feature_extraction.text import CountVectorizer

import fastvec
from fastvec.features import BagOfWords


@pytest.fixture(scope="module")
def lines(prose):
    return Path(prose).read_text("utf-8").split("\n")


@pytest.mark.parametrize("contestant", ["fastvec", "fastvec sentences", "gensim"])
def test_tokenising(race, prose, contestant):
    def simple_preprocess():
        with open(prose, encoding="utf-8") as file:
            return sum(len(gensim.utils.simple_preprocess(line)) for line in file)

    def ours():
        return fastvec.Prose(prose, sentences="sentences" in contestant).token_count

    race("tokenising", contestant, simple_preprocess if contestant == "gensim" else ours)


@pytest.mark.parametrize("contestant", ["fastvec", "sklearn"])
@pytest.mark.parametrize("given", ["texts", "tokens"])
@pytest.mark.parametrize("longest", [1, 2])
def test_bag_of_words(race, lines, longest, given, contestant):
    documents = lines
    options = {"ngram_range": (1, longest)}
    if given == "tokens":
        documents = fastvec.Prose(lines, sentences=False)
    if given == "tokens" and contestant == "sklearn":
        documents = list(documents)
        options |= {"tokenizer": list, "lowercase": False, "token_pattern": None}
    counter = (BagOfWords if contestant == "fastvec" else CountVectorizer)(**options)
    race(f"bag of {given}, n<={longest}", contestant, lambda: counter.fit_transform(documents))


@pytest.mark.parametrize("contestant", ["fastvec", "fastvec lists", "gensim"])
def test_sentence_vectors(race, prose, contestant):
    corpus = fastvec.Prose(prose)
    words = corpus.word_counts.words_at(corpus.word_counts.commonest(5))
    vectors = (gensim.models if contestant == "gensim" else fastvec).KeyedVectors(100)
    vectors.add_vectors(words, np.random.default_rng(0).standard_normal((len(words), 100), np.float32))
    sentences = corpus if contestant == "fastvec" else list(filter(None, corpus))

    def embed():
        if contestant == "gensim":
            return np.array([vectors.get_mean_vector(sentence) for sentence in sentences])
        return fastvec.sentence_vectors(sentences, vectors)

    race("sentence vectors", contestant, embed)


@pytest.mark.parametrize("contestant", ["fastvec", "nltk+gensim"])
def test_prose_to_answer(race, prose, lines, threads, contestant):
    def ours():
        return fastvec.Word2Vec(
            fastvec.Prose(prose, stop_words=True, stem=True, phrases=1), sg=1, workers=threads
        )

    def theirs():
        split = PunktSentenceTokenizer().tokenize
        words = NLTKWordTokenizer().tokenize
        stem = SnowballStemmer("english").stem
        stops = set(STOPWORDS_EN_PLUS)
        sentences = [
            [stem(word) for word in words(sentence.lower()) if word.isalnum() and word not in stops]
            for line in lines
            for sentence in split(line)
        ]
        phrases = gensim.models.Phrases(sentences, scoring="npmi", threshold=0.5).freeze()
        return gensim.models.Word2Vec(list(phrases[sentences]), sg=1, workers=threads)

    def answer():
        wv = (ours if contestant == "fastvec" else theirs)().wv
        *positive, negative = ["husband", "woman", "man"] if "husband" in wv else wv.index_to_key[:3]
        return wv.most_similar(positive, [negative])

    print(race("prose to answer", contestant, answer)[:5])
