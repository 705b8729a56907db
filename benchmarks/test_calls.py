"""Every call that gensim has too, most of them in loops over small inputs, where overhead decides."""

import logging
import pickle
from copy import deepcopy
from functools import cache
from importlib import import_module
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

import fastvec

SIZES = {"small": 2_000, "large": 20_000}  # Paragraphs.


@cache
def prepared(contestant, path, paragraphs, threads):
    library = import_module(contestant)
    logging.getLogger(contestant).setLevel(logging.ERROR)
    with open(path, encoding="utf-8") as file:
        lines = list(islice(file, paragraphs))
    texts = [fastvec.utils.simple_preprocess(line) for line in lines]
    models = library.models
    quick = {"workers": threads, "epochs": 1, "min_count": 2}
    tagged = [models.doc2vec.TaggedDocument(text, [number]) for number, text in enumerate(texts)]
    model = models.Word2Vec(texts, **quick)
    phrases = models.Phrases(texts)
    words = np.random.default_rng(0).choice(sorted(model.wv.index_to_key), 2000).tolist()
    return SimpleNamespace(
        library=library,
        threads=threads,
        lines=lines[:1000],
        texts=texts,
        some=[text for text in texts if sum(word in model.wv for word in text) > 5][:300],
        words=words,
        pairs=list(zip(words, reversed(words), strict=True)),
        model=model,
        wv=deepcopy(model.wv),
        tree=models.Word2Vec(texts, hs=1, negative=0, **quick),
        subwords=models.FastText(texts, bucket=200_000, **quick),
        dm=models.Doc2Vec(tagged, **quick),
        dbow=models.Doc2Vec(tagged, dm=0, **quick),
        phrases=phrases,
        frozen=phrases.freeze(),
    )


def add_one_by_one(given):
    vectors = given.library.models.KeyedVectors(100, count=len(given.words))
    row = np.ones(100, np.float32)
    return [vectors.add_vector(f"w{number}", row) for number in range(len(given.words))]


def save_and_load(thing, path):
    thing.save(path)
    return type(thing).load(path).__class__


def facebook_round_trip(given, path):
    given.library.models.fasttext.save_facebook_model(given.subwords, path)
    return len(given.library.models.fasttext.load_facebook_vectors(path))


def train_in_batches(model, texts, size):
    return [model.train(texts[at : at + size], total_examples=size, epochs=1) for at in range(0, 300, size)]


def update_vocabulary(given):
    model = given.library.models.Word2Vec(workers=given.threads)
    model.build_vocab(given.texts[::2])
    return [model.build_vocab(given.texts[n:1000:10], update=True) for n in range(1, 10, 2)]


# Each takes what `prepared` gives, as g.
CALLS = {
    "wv[word]": lambda g: [g.wv[word] for word in g.words],
    "wv[words]": lambda g: [g.wv[g.words[at : at + 20]] for at in range(500)],
    "word in wv": lambda g: [word in g.wv for text in g.some for word in text],
    "get_vector, normed": lambda g: [g.wv.get_vector(word, norm=True) for word in g.words],
    "get_vecattr": lambda g: [g.wv.get_vecattr(word, "count") for word in g.words],
    "set_vecattr": lambda g: [g.wv.set_vecattr(word, "mark", 1) for word in g.words],
    "add_vector": add_one_by_one,
    "similarity": lambda g: [g.wv.similarity(*pair) for pair in g.pairs],
    "n_similarity": lambda g: [g.wv.n_similarity(text, g.some[0]) for text in g.some],
    "get_mean_vector": lambda g: [g.wv.get_mean_vector(text) for text in g.some],
    "doesnt_match": lambda g: [g.wv.doesnt_match(g.words[at : at + 4]) for at in range(300)],
    "most_similar": lambda g: [g.wv.most_similar(word) for word in g.words[:100]],
    "most_similar of 100": lambda g: [g.wv.most_similar(word, restrict_vocab=100) for word in g.words[:500]],
    "most_similar_cosmul": lambda g: [g.wv.most_similar_cosmul(list(p), g.words[:1]) for p in g.pairs[:50]],
    "most_similar_to_given": lambda g: [g.wv.most_similar_to_given(w, g.words[:20]) for w in g.words[:100]],
    "distances": lambda g: [g.wv.distances(word) for word in g.words[:30]],
    "rank": lambda g: [g.wv.rank(*pair) for pair in g.pairs[:30]],
    "wmdistance": lambda g: [g.wv.wmdistance(text[:30], g.some[0][:30]) for text in g.some[:50]],
    "vectors_for_all": lambda g: len(g.wv.vectors_for_all(g.wv.index_to_key)),
    "get_normed_vectors": lambda g: g.wv.get_normed_vectors().shape,
    "predict_output_word": lambda g: [g.model.predict_output_word(text[:9]) for text in g.some[:50]],
    "score": lambda g: g.tree.score(g.texts[:2000], 2000),
    "score, one by one": lambda g: [g.tree.score([text], 1) for text in g.some[:100]],
    "train on 10 texts": lambda g: train_in_batches(g.model, g.texts, 10),
    "train subwords on 10 texts": lambda g: train_in_batches(g.subwords, g.texts[:300], 10),
    "update the vocabulary": update_vocabulary,
    "unknown words' vectors": lambda g: [g.subwords.wv[word + "qz"] for word in g.words],
    "infer_vector, DM": lambda g: [g.dm.infer_vector(text, epochs=10) for text in g.some],
    "infer_vector, DBOW": lambda g: [g.dbow.infer_vector(text, epochs=10) for text in g.some],
    "infer_vector, 8 words": lambda g: [g.dbow.infer_vector(text[:8], epochs=10) for text in g.some],
    "phrases[sentence]": lambda g: [g.phrases[text] for text in g.some],
    "frozen[sentence]": lambda g: [g.frozen[text] for text in g.some],
    "add_vocab": lambda g: [g.phrases.add_vocab(g.texts[at : at + 10]) for at in range(0, 300, 10)],
    "export_phrases": lambda g: g.phrases.export_phrases(),
    "simple_preprocess": lambda g: [g.library.utils.simple_preprocess(line) for line in g.lines],
    "pickle": lambda g: len(pickle.loads(pickle.dumps(g.model)).wv),
}
WITH_FILES = {
    "save and load a model": lambda g, path: save_and_load(g.model, path),
    "save and load phrases": lambda g, path: save_and_load(g.phrases, path),
    "fastText's .bin": facebook_round_trip,
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("contestant", ["fastvec", "gensim"])
@pytest.mark.parametrize("call", CALLS | WITH_FILES)
@pytest.mark.parametrize("size", SIZES)
def test_call(race, prose, threads, tmp_path, size, call, contestant):
    given = prepared(contestant, prose, SIZES[size], threads)
    arguments = [given, str(tmp_path / "file")] if call in WITH_FILES else [given]
    race(f"{call}, {size}", contestant, lambda: (CALLS | WITH_FILES)[call](*arguments), rounds=3)
