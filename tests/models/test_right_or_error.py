"""No untrained vector passes for a trained one, no word is misread, and no file tells of left-out words."""

import io
import pickle
from copy import deepcopy
from functools import partial

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, Doc2Vec, FastText, GloVe, Prose, TrainingDivergedError, Word2Vec
from fastvec.models.doc2vec import TaggedDocument
from tests.samples import as_text, tagged, topic_sentences

SENTENCES = tagged(topic_sentences(100))
SMALL = {"vector_size": 8, "min_count": 1, "sample": 0, "epochs": 2}
MODELS = [Word2Vec, partial(FastText, bucket=500), Doc2Vec, GloVe]
BOOK = ["The daughters walked to the horses. A husband fed his horses."] * 30


def uses_of(vectors, folder):
    return [
        partial(vectors.most_similar, "t0w0"),
        partial(vectors.most_similar_batch, ["t0w0"]),
        partial(vectors.similarity, "t0w0", "t0w1"),
        partial(vectors.doesnt_match, ["t0w0", "t0w1", "t1w0"]),
        partial(vectors.embedding_matrix, ["t0w0"]),
        partial(vectors.save, folder / "vectors"),
        partial(vectors.save_word2vec_format, folder / "vectors.txt"),
        partial(Word2Vec, vector_size=8, init=vectors),
    ]


@pytest.mark.parametrize("make", MODELS)
def test_starting_values_are_not_served(make, tmp_path):
    model = make(**SMALL)
    model.build_vocab(SENTENCES)
    model.save(tmp_path / "model")
    for vectors in model.wv, fastvec.load(tmp_path / "model").wv, pickle.loads(pickle.dumps(model.wv)):
        for use in uses_of(vectors, tmp_path):
            with pytest.raises(ValueError, match="call train"):
                use()
    model.wv.vectors[:] = 1
    assert model.wv.similarity("t0w0", "t0w1") == pytest.approx(1)


def test_dbow_alone_has_no_word_vectors(tmp_path):
    model = Doc2Vec(SENTENCES, dm=0, **SMALL)
    model.save(tmp_path / "model")
    for each in model, fastvec.load(tmp_path / "model"):
        for use in *uses_of(each.wv, tmp_path), partial(each.save_word2vec_format, tmp_path / "words.txt"):
            with pytest.raises(ValueError, match="dbow_words=1"):
                use()
    model.save_word2vec_format(tmp_path / "tags.txt", doctag_vec=True, word_vec=False)
    assert np.array_equal(fastvec.load(tmp_path / "tags.txt").vectors, model.dv.vectors)


@pytest.mark.parametrize("make", MODELS)
def test_a_diverged_model_is_neither_queried_nor_saved(make, write):
    model, path = make(SENTENCES, **SMALL), write("the good model")
    with pytest.raises(TrainingDivergedError):
        model.train(SENTENCES * 20, start_alpha=1e6)
    for use in partial(model.save, path), partial(model.wv.most_similar, "t0w0"):
        with pytest.raises(ValueError, match="diverged"):
            use()
    assert path.read_text() == "the good model"


@pytest.mark.parametrize("make", [Word2Vec, GloVe])
def test_a_word_that_only_stands_alone_resembles_nothing_until_it_is_trained(make):
    model = make([*SENTENCES, ["hermit"], ["hermit"], ["hermit", "rare"]], **SMALL | {"min_count": 2})
    assert model.wv.vectors.any(axis=1).tolist() == [key != "hermit" for key in model.wv.index_to_key]
    model.train([["hermit", "t0w0"]] * 9)
    assert model.wv["hermit"].any()


def test_a_vocabulary_from_single_words_still_trains():
    model = Word2Vec(**SMALL)
    model.build_vocab([[word] for sentence in SENTENCES for word in sentence])
    model.train(SENTENCES * 30)
    assert model.wv.most_similar("t0w0")[0][0].startswith("t0")


def test_only_given_tags_have_vectors_and_an_empty_document_has_zeros():
    texts = [*SENTENCES[:2], []]
    model = Doc2Vec(
        [TaggedDocument(words, [tag]) for words, tag in zip(texts, [102, 100, 101], strict=True)], **SMALL
    )
    assert model.dv.index_to_key == [100, 101, 102]
    assert [tag for tag, _ in model.dv.most_similar(100) if tag != 101] == [102]
    assert model.dv.vectors.any(axis=1).tolist() == [True, False, True]
    assert 0 not in model.dv


@pytest.mark.parametrize("update", [False, True])
def test_new_documents_get_new_vectors_and_known_ones_keep_their_numbers(write, tmp_path, update):
    first, second = write(as_text(SENTENCES[:5]), "first"), write(as_text(SENTENCES[5:10]), "second")
    Doc2Vec(corpus_file=first, dm=0, **SMALL).save(tmp_path / "model")
    model = Doc2Vec.load(tmp_path / "model")

    def changed_by(corpus_file):
        before = {tag: model.dv[tag].copy() for tag in model.dv.index_to_key}
        if update:
            model.build_vocab(corpus_file=corpus_file, update=True)
        model.train(corpus_file=corpus_file)
        return [tag for tag in model.dv.index_to_key if not np.array_equal(before.get(tag), model.dv[tag])]

    assert changed_by(second) == [5, 6, 7, 8, 9]
    assert changed_by(first) == [0, 1, 2, 3, 4]
    assert changed_by(write(as_text(SENTENCES[5:12]), "second")) == [5, 6, 7, 8, 9, 10, 11]


def test_tags_that_were_never_counted_are_trained():
    model = Doc2Vec(SENTENCES * 5, dm=0, **SMALL | {"epochs": 10})
    model.train([TaggedDocument(SENTENCES[3] * 9, ["new"])])
    assert model.dv.most_similar("new")[0][0] % 5 == 3


def test_every_way_in_for_a_word_applies_the_preprocessing(write):
    book = Prose(BOOK, stem=True, stop_words=True)
    raw, stems = ["The", "Daughters", "walked"], ["daughter", "walk"]
    documents = Doc2Vec(book, **SMALL)
    assert np.array_equal(documents.infer_vector(raw), documents.infer_vector(stems))
    assert np.array_equal(documents.infer_vectors([raw, raw]), documents.infer_vectors([stems, stems]))
    model = Word2Vec(book, hs=1, **SMALL)
    assert model.score([raw]) == model.score([stems]) < 0
    assert model.predict_output_word(raw) == model.predict_output_word(stems)
    assert model.wv.evaluate(write("Daughters horses 1\nwalking husbands 2\nhorse walks 3\n")).coverage == 1
    assert model.train([raw], epochs=1)[0] == 2
    model.build_vocab([["The", "Unicorns", "unicorn"]], update=True)
    assert (model.wv.index_to_key[-1], model.wv.get_vecattr("Unicorns", "count")) == ("unicorn", 2)


def test_a_string_is_never_read_as_letters():
    model = FastText(SENTENCES, bucket=500, **SMALL)
    wv, text = model.wv, "t0w0 t0w1"
    for call in (
        *(wv.get_sentence_vector, wv.get_mean_vector, wv.doesnt_match, wv.vectors_for_all),
        *(wv.embedding_matrix, wv.similarity_matrix, model.predict_output_word),
        *(partial(ask, ["t0w0"]) for ask in (wv.n_similarity, wv.wmdistance)),
        *(partial(ask, "t0w0") for ask in (wv.distances, wv.most_similar_to_given)),
        Doc2Vec(SENTENCES, **SMALL).infer_vector,
    ):
        with pytest.raises(TypeError, match=r"\['t0w0', 't0w1'\]"):
            call(text)


def test_a_word_too_long_for_subwords_is_refused_and_the_model_kept():
    model = FastText(SENTENCES, bucket=500, **SMALL)
    for call in (
        partial(model.build_vocab, [["x" * 10_001]], update=True),
        partial(model.wv.get_vector, "x" * 10**7),
    ):
        with pytest.raises(ValueError, match="limit for subwords is 10,000"):
            call()
    assert len(model.wv) == 60


@pytest.mark.parametrize("make", MODELS)
def test_files_and_pickles_hold_nothing_about_left_out_words_unless_asked(make):
    def model_with(secret):
        model = make(tagged([["ant", "bee"] * 5 + [secret] * 3]), **SMALL | {"min_count": 5})
        return model

    def saved(model, **options):
        model.save(file := io.BytesIO(), **options)
        return file.getvalue()

    model, other = model_with("1234"), model_with("9876")
    assert saved(model) == saved(other)
    assert pickle.dumps(model) == pickle.dumps(other)
    for twin in deepcopy(model), type(model).load(io.BytesIO(saved(model, rare_counts=True))):
        twin.build_vocab(tagged([["1234"] * 3], first=1), update=True)
        assert twin.wv.get_vecattr("1234", "count") == 6


def test_numbered_documents_leave_no_trace_of_left_out_words():
    def saved(secret):
        model = Doc2Vec(Corpus([["ant", "bee"] * 5 + [secret]]), **SMALL | {"min_count": 5})
        return pickle.dumps(model)

    assert saved("1234") == saved("9876")


def test_a_left_out_phrase_is_not_spelled_in_the_file(tmp_path):
    book = Prose([*BOOK, *["Agent Zebulon"] * 6], phrases=True)
    assert "agent_zebulon" in book.words
    Word2Vec(book, min_count=20).save(tmp_path / "model")
    assert b"zebulon" not in (tmp_path / "model").read_bytes()


def test_a_pickled_model_keeps_its_pretrained_start_and_a_subclasss_attributes():
    start = Word2Vec(SENTENCES, **SMALL).wv
    model = Labelled(init=start, freeze=True, **SMALL)
    model._label = "mine"
    twin = pickle.loads(pickle.dumps(model))
    twin.build_vocab(SENTENCES)
    twin.train(SENTENCES)
    assert (type(twin), twin._label) == (Labelled, "mine")
    assert np.array_equal(twin.wv.vectors, start.vectors)


class Labelled(Word2Vec):
    pass


def test_load_refuses_unknown_keywords(tmp_path):
    Word2Vec(SENTENCES, **SMALL).save(tmp_path / "model")
    with pytest.raises(TypeError, match="mmpa"):
        Word2Vec.load(tmp_path / "model", mmpa="r")
