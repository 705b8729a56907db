"""Phrases and documents, beside gensim."""

import gensim
import numpy as np
import pytest

import fastvec
from fastvec._native.lengths import unit_rows
from fastvec.bench.cases import CASES

LIBRARIES = {"fastvec": fastvec.models, "gensim": gensim.models}
each_library = pytest.mark.parametrize("contestant", LIBRARIES)
each_mode = pytest.mark.parametrize("contestant", ["fastvec-file", "gensim-file", "gensim-list"])
ARCHITECTURES = {name: CASES[name].settings for name in ("dbow", "dm")}
HELD_OUT = 10_000  # Paragraphs that are cut in two.
SHORTEST = 60  # Tokens in such a paragraph.


@each_library
def test_phrases(race, corpus_file, contestant):
    def learn_freeze_apply():
        models = LIBRARIES[contestant]
        lines = models.word2vec.LineSentence(corpus_file)
        if contestant == "gensim":
            return sum(map(len, models.Phrases(lines).freeze()[lines]))
        corpus = fastvec.Corpus(lines)
        return fastvec.Corpus(models.Phrases(corpus).freeze()[corpus]).token_count

    race("phrases (tokens as score)", contestant, learn_freeze_apply, score=float)


@each_library
def test_phrases_from_a_file_to_lists(race, corpus_file, contestant):
    def learn_freeze_apply():
        models = LIBRARIES[contestant]
        lines = models.word2vec.LineSentence(corpus_file)
        return sum(map(len, models.Phrases(lines).freeze()[lines]))

    race("phrases, from a file to lists", contestant, learn_freeze_apply, score=float)


@each_library
def test_phrases_of_lists(race, sentences, contestant):
    def learn_freeze_apply():
        return sum(map(len, LIBRARIES[contestant].Phrases(sentences).freeze()[sentences]))

    race("phrases, lists in and out", contestant, learn_freeze_apply, score=float)


@pytest.fixture
def halves(sentences):
    """Cuts the second half off some paragraphs, and returns those halves by number."""
    long = [number for number, words in enumerate(sentences) if len(words) >= SHORTEST]
    long = long or list(range(len(sentences)))
    held = {}
    step = max(len(long) // HELD_OUT, 1)
    for number in long[::step][:HELD_OUT]:
        words = sentences[number]
        middle = len(words) // 2
        sentences[number] = words[:middle]
        held[number] = words[middle:]
    return held


def retrieval(model, halves, inferred):
    """How often, out of 100, a half's own paragraph is among its 10 nearest of those that were cut."""
    known = unit_rows(model.dv.vectors[list(halves)])
    inferred = unit_rows(np.array(inferred))
    own = np.einsum("ij,ij->i", known, inferred)
    nearer_than_own = (inferred @ known.T > own[:, None] + 1e-6).sum(axis=1)
    return 100 * float(np.mean(nearer_than_own < 10))


@each_mode
@pytest.mark.parametrize("case", ARCHITECTURES)
def test_documents(race, sentences, halves, threads, tmp_path, case, contestant):
    library, mode = contestant.split("-")
    models = LIBRARIES[library]
    settings = {"workers": threads, "epochs": 5, **ARCHITECTURES[case]}
    if mode == "file":
        settings["corpus_file"] = str(tmp_path / "paragraphs.txt")
        fastvec.utils.save_as_line_sentence(sentences, settings["corpus_file"])
    else:
        settings["documents"] = [models.doc2vec.TaggedDocument(s, [n]) for n, s in enumerate(sentences)]

    def score(model):
        return retrieval(model, halves, [model.infer_vector(words) for words in halves.values()])

    race(f"documents {case}", contestant, lambda: models.Doc2Vec(**settings), score=score)


@pytest.mark.parametrize("contestant", ["fastvec-batch", "fastvec-loop", "gensim"])
@pytest.mark.parametrize("case", ARCHITECTURES)
def test_inference(race, sentences, halves, threads, case, contestant):
    """Both infer with the same weights."""
    trained = fastvec.Doc2Vec(fastvec.Corpus(sentences), workers=threads, **ARCHITECTURES[case])
    model = trained
    if contestant == "gensim":
        model = gensim.models.Doc2Vec(**ARCHITECTURES[case])
        model.build_vocab([gensim.models.doc2vec.TaggedDocument(s, [0]) for s in sentences])
        rows = [trained.wv.key_to_index[key] for key in model.wv.index_to_key]
        model.wv.vectors[:] = trained.wv.vectors[rows]
        model.syn1neg[:] = trained.syn1neg[rows]

    def infer():
        if contestant == "fastvec-batch":
            return model.infer_vectors(list(halves.values()))
        return [model.infer_vector(words) for words in halves.values()]

    race(f"inference {case}", contestant, infer, score=lambda found: retrieval(trained, halves, found))
