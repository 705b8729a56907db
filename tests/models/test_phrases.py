import io
import json
import pickle
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import gensim
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastvec
from fastvec import Corpus, Phrases, Prose, Word2Vec
from fastvec.cli import main
from fastvec.corpus import batches, text_files
from fastvec.corpus.phrases import candidates, counting
from fastvec.corpus.phrases import joining as native
from fastvec.corpus.readers import LineSentence, Text8Corpus
from fastvec.models.phrases import FrozenPhrases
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
    options = {
        "min_count": 1,
        "threshold": threshold,
        "scoring": scoring,
        "connector_words": frozenset(connectors),
    }
    corpus = [["c", "b"], *corpus]
    for _ in range(2):
        ours, theirs = Phrases(corpus, **options), gensim.models.Phrases(corpus, **options)
        assert dict(ours.vocab) == dict(theirs.vocab)
        if not any("_" in word for sentence in corpus for word in sentence):
            assert ours.export_phrases() == pytest.approx(theirs.export_phrases())
            assert ours.find_phrases(corpus) == pytest.approx(theirs.find_phrases(corpus))
        assert ours.find_phrases(corpus).keys() == theirs.find_phrases(corpus).keys()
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


@pytest.mark.parametrize(
    ("connectors", "delimiter"), [((), "_"), (("of", "a_b"), "_"), (("of",), ""), (("of",), "__")]
)
@settings(max_examples=30)
@given(corpus=corpora, unseen=corpora, threshold=st.floats(-0.5, 0.5))
def test_frozen_joins_exactly_what_the_live_model_does(connectors, delimiter, corpus, unseen, threshold):
    for _ in range(3):
        live = Phrases(corpus, 1, threshold, delimiter=delimiter, scoring="npmi", connector_words=connectors)
        frozen = pickle.loads(pickle.dumps(live.freeze()))
        every_pair = [[first, last] for first in list(live.vocab)[:12] for last in list(live.vocab)[:12]]
        asked = corpus + unseen + every_pair
        for sentence in asked:
            assert list(frozen.analyze_sentence(sentence)) == list(live.analyze_sentence(sentence))
        assert list(frozen[asked]) == list(live[asked]) == [live[sentence] for sentence in asked]
        corpus = list(live[corpus])
        unseen = list(live[unseen])


def test_long_phrases_survive_freezing_and_saving(tmp_path):
    corpus = Prose([f"a{n} old mill pond b{n}" for n in range(20)], phrases=2)
    assert corpus[0] == ["a0", "old_mill_pond", "b0"]
    corpus.preprocessing.phrases[1].save(tmp_path / "phrases")
    frozen = FrozenPhrases.load(tmp_path / "phrases")
    assert frozen[["old_mill", "pond"]] == ["old_mill_pond"]
    assert frozen[["old", "mill_pond"]] == ["old", "mill_pond"]
    del frozen.phrasegrams["old_mill_pond"]
    assert frozen[["old_mill", "pond"]] == ["old_mill", "pond"]


@given(corpus=corpora, block_tokens=st.integers(1, 6))
def test_a_long_sentence_is_cut_without_changing_the_result(corpus, block_tokens):
    sentences = [*corpus, [word for sentence in corpus for word in sentence], ["a", "b"]]
    whole = Phrases(sentences, 1, 0.3, connector_words=["of"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(candidates, "BLOCK_TOKENS", block_tokens)
        cut = Phrases(sentences, 1, 0.3, connector_words=["of"])
        assert dict(cut.vocab) == dict(whole.vocab)
        joined = [whole[sentence] for sentence in sentences]
        assert list(cut[sentences]) == list(cut.freeze()[sentences]) == joined


@pytest.mark.parametrize("connectors", [(), ("w0", "w1")])
def test_pairs_that_crowd_the_hash_table_are_all_counted_in_order(monkeypatch, connectors):
    # All pairs of these words fall in one shard, which has too few slots for them.
    monkeypatch.setattr(candidates, "BLOCK_TOKENS", 4000)
    words = [f"w{n}" for n in range(800)]
    sentence = np.random.default_rng(0).choice([*words[::4], "w1"], 20_000).tolist()
    sentences = [*([word] for word in words), sentence]
    places = [at for at, word in enumerate(sentence) if word not in connectors]
    expected = Counter("_".join(sentence[start : last + 1]) for start, last in pairwise(places))
    vocab = Phrases(sentences, connector_words=connectors).vocab
    assert [item for item in vocab.items() if "_" in item[0]] == list(expected.items())


@settings(max_examples=60)
@given(
    corpus=corpora, batch_bytes=st.integers(1, 40), longest=st.integers(1, 12), end=st.sampled_from("\n\r")
)
def test_a_file_is_joined_in_batches_as_its_sentences_would_be(corpus, batch_bytes, longest, end):
    text = end.join(map(" ".join, corpus)).encode()
    frozen = Phrases(corpus, 1, 0.1).freeze()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "BLOCK_BYTES", 5)
        patch.setattr(batches, "BATCH_BYTES", batch_bytes)
        uncut = LineSentence(io.BytesIO(text))
        uncut.max_sentence_length = None
        for lines in uncut, LineSentence(io.BytesIO(text), longest), Text8Corpus(io.BytesIO(text), longest):
            assert list(frozen[lines]) == [frozen[sentence] for sentence in lines]


def test_joining_a_file_reads_ahead_one_batch_and_names_the_place_of_bad_bytes(monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 16)
    monkeypatch.setattr(batches, "BATCH_BYTES", 32)
    lines = LineSentence(io.BytesIO(b"new york\n" * 100 + b"caf\xe9\n"))
    joined = iter(Phrases(SENTENCES, threshold=0.5).freeze()[lines])
    assert next(joined) == ["new_york"]
    with pytest.raises(ValueError, match="at byte 903"):
        list(joined)


class OnlyBanks(Phrases):
    def score_candidate(self, word_a, word_b, in_between):
        if (word_a, in_between) == ("bank", ["of"]):
            return f"bank_of_{word_b}", 0.5
        return None, None


def test_a_subclass_decides_everywhere():
    phrases = OnlyBanks(SENTENCES, connector_words=["of"])
    expected = ["the", "bank_of_england", "in", "new", "york", "w0", "w0"]
    for finder in phrases, phrases.freeze():
        assert finder[SENTENCES[0]] == finder[SENTENCES][0] == Corpus(finder[SENTENCES])[0] == expected
        assert finder.find_phrases(SENTENCES) == {"bank_of_england": 0.5}
    assert phrases.export_phrases() == {"bank_of_england": 0.5}
    with pytest.raises(ValueError, match="frozen model cannot"):
        OnlyBanks(SENTENCES, connector_words=["of"], delimiter="-").freeze()


def test_a_str_is_never_read_as_letters_and_padding_is_skipped():
    phrases = Phrases(SENTENCES, threshold=0.5)
    for call in phrases.__getitem__, phrases.analyze_sentence, phrases.find_phrases, phrases.add_vocab:
        with pytest.raises(TypeError, match="split"):
            call("new york")
    assert phrases[[None, "new", "york", float("nan")]] == ["new_york"]


@pytest.mark.parametrize("most", [10**6, 90])
def test_counting_in_batches_keeps_the_commonest(most):
    phrases = Phrases(max_vocab_size=most)
    for start in range(0, 60, 10):
        phrases.add_vocab(SENTENCES[start : start + 10])
    assert (phrases.vocab["new_york"], phrases.corpus_word_count) == (60, 540)
    whole = Phrases(SENTENCES)
    assert dict(phrases.vocab) == dict(whole.vocab) if most > len(whole.vocab) else len(phrases.vocab) <= most


@pytest.mark.parametrize("most", [10**6, 150])
def test_an_interrupted_update_leaves_the_old_model_or_the_new(monkeypatch, most):
    monkeypatch.setattr(counting, "ENTRIES_AT_ONCE", 2)
    more = Corpus([["new", "york", "x", "y"]])
    last = [["z", "new"]]

    def state(*batches, start=None):
        phrases = start or Phrases(SENTENCES[:45], max_vocab_size=most)
        for batch in batches:
            phrases.add_vocab(batch)
        return dict(phrases.vocab), len(phrases.vocab), phrases.corpus_word_count

    def interrupt_after(calls):
        def trace(frame, event, argument):
            nonlocal calls
            if "phrases" in frame.f_code.co_filename or "transactions" in frame.f_code.co_filename:
                calls -= 1
                if calls < 0:
                    raise KeyboardInterrupt

        return trace

    outcomes = [(state(), state(last)), (state(more), state(more, last))]
    for calls in range(1000):
        phrases = Phrases(SENTENCES[:45], max_vocab_size=most)
        sys.settrace(interrupt_after(calls))
        try:
            phrases.add_vocab(more)
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(None)
        assert (state(start=phrases), state(last, start=phrases)) in outcomes
    assert 10 < calls < 999


def test_queries_and_updates_run_side_by_side():
    phrases = Phrases(SENTENCES, threshold=0.5, scoring="npmi")

    def add(thread):
        for batch in range(8):
            phrases.add_vocab([[f"t{thread}b{batch}w{n}" for n in range(4000)]])

    with ThreadPoolExecutor(2) as pool:
        updates = [pool.submit(add, thread) for thread in range(2)]
        while not all(update.done() for update in updates):
            assert phrases[["new", "york"]] == next(iter(phrases[[["new", "york"]]])) == ["new_york"]
    assert phrases.corpus_word_count == 540 + 64_000
    assert len(phrases.vocab) == len(Phrases(SENTENCES).vocab) + 16 * 7999
