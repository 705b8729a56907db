"""Whatever is done to a model, and wherever Ctrl-C falls, it stays whole: it saves, opens and trains on."""

import io
import pickle
import sys
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from fastvec import Doc2Vec, FastText, GloVe, Word2Vec
from tests.samples import tagged

SIZE = 4
SMALL = {"vector_size": SIZE, "min_count": 2, "sample": 0, "workers": 1, "epochs": 1, "window": 2}
MODELS = {
    "word2vec": partial(Word2Vec, sg=1, hs=1, **SMALL),
    "refined": partial(Word2Vec, refine=True, alpha=0.5, **SMALL),
    "fasttext": partial(FastText, hs=1, bucket=40, **SMALL),
    "dm": partial(Doc2Vec, **SMALL),
    "dm-concat": partial(Doc2Vec, dm_concat=1, hs=1, **SMALL),
    "glove": partial(GloVe, **SMALL),
}
START = [["ant", "bee", "cow", "ant"], ["bee", "cow", "doe", "doe"]]

words = st.sampled_from(["ant", "bee", "cow", "doe", "elk", "fox", "gnu", "hen", "<pad>"])
texts = st.lists(st.lists(words, max_size=6), max_size=3).map(lambda sentences: START + sentences)
vectors = st.lists(st.floats(-2, 2, width=32), min_size=SIZE, max_size=SIZE).map(np.float32)


def interrupted(call, step):
    """Raise KeyboardInterrupt at the step-th place where Python handles signals. Returns the places seen."""
    seen = 0

    def count(frame, event, argument):
        nonlocal seen
        if event == "c_return" and argument.__name__ == "__enter__":
            return  # Python 3.15 handles no signal between taking a lock and guarding its release.
        if event in ("call", "c_return") and "fastvec" in frame.f_globals["__name__"]:
            is_generator = frame.f_code.co_flags & 0x20 and event == "call"  # Perhaps only being closed.
            seen += not is_generator
            if seen == step and not is_generator:
                raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        sys.setprofile(count)
        try:
            call()
        finally:
            sys.setprofile(None)
    return seen


def reopened(model):
    model.save(file := io.BytesIO(), rare_counts=True)
    file.seek(0)
    return type(model).load(file)


def contents(model):
    tables = model.weights.all_vectors()
    arrays = [table.vectors for table in tables] + model.weights.trainable_arrays() + [model.weights.counts]
    return [list(table.index_to_key) for table in tables], [array.tobytes() for array in arrays]


def learned_outputs(model):
    """What belongs to each word besides its vector."""
    rows = model.context_biases if isinstance(model, GloVe) else model.syn1neg
    return {key: row.tobytes() for key, row in zip(model.wv.index_to_key, rows, strict=True)}


class Life(RuleBasedStateMachine):
    def __init__(self, make):
        super().__init__()
        self.model = make(tagged(START))
        self.documents = len(START)

    def new_documents(self, sentences):
        self.documents += len(sentences)
        return tagged(sentences, self.documents - len(sentences))

    def whole_or_nothing(self, change, share):
        before, twin = contents(self.model), reopened(self.model)
        places = interrupted(partial(change, twin), step=-1)
        interrupted(partial(change, self.model), step=1 + int(share * places))
        assert contents(self.model) in (before, contents(twin))

    @rule(word=words, vector=vectors)
    def set_a_vector(self, word, vector):
        outputs = learned_outputs(self.model)
        self.model.wv[word] = vector
        assert learned_outputs(self.model).items() >= outputs.items()
        self.edit_survives_training(word, vector)

    @rule(vector=vectors)
    def write_into_the_matrix(self, vector):
        self.model.wv.vectors[0] = vector
        self.edit_survives_training(self.model.wv.index_to_key[0], vector)

    def edit_survives_training(self, word, vector):
        self.model.train(tagged(START), start_alpha=1e-9, end_alpha=0)
        np.testing.assert_allclose(self.model.wv[word], vector, atol=1e-4)

    @rule()
    def sort(self):
        outputs = learned_outputs(self.model)
        self.model.wv.sort_by_descending_frequency()
        assert learned_outputs(self.model) == outputs

    @rule(sentences=texts)
    def update_and_train(self, sentences):
        keys, documents = list(self.model.wv.index_to_key), self.new_documents(sentences)
        self.model.build_vocab(documents, update=True)
        assert self.model.wv.index_to_key[: len(keys)] == keys
        assert self.model.train(documents)[0] > 0

    @rule(sentences=texts, share=st.floats(0, 1.2))
    def interrupt_an_update(self, sentences, share):
        documents = self.new_documents(sentences)
        self.whole_or_nothing(lambda model: model.build_vocab(documents, update=True), share)

    @rule(sentences=texts, share=st.floats(0, 1.2))
    def interrupt_a_new_vocabulary(self, sentences, share):
        self.whole_or_nothing(lambda model: model.build_vocab(tagged(sentences)), share)
        self.model.train(tagged(START))

    @rule(word=words, vector=vectors, share=st.floats(0, 1.2))
    def interrupt_adding(self, word, vector, share):
        self.whole_or_nothing(lambda model: model.wv.add_vectors([word, "new"], [vector, vector]), share)

    @rule(sentences=texts, step=st.integers(1, 700))
    def interrupt_training(self, sentences, step):
        keys = list(self.model.wv.index_to_key)
        interrupted(partial(self.model.train, self.new_documents(sentences)), step)
        assert self.model.wv.index_to_key == keys

    @rule(through_pickle=st.booleans())
    def go_on_with_the_saved_model(self, through_pickle):
        self.model = pickle.loads(pickle.dumps(self.model)) if through_pickle else reopened(self.model)

    @invariant()
    def what_is_saved_opens_whole(self):
        assert contents(reopened(self.model)) == contents(self.model)
        assert np.isfinite(self.model.wv.vectors).all()


@pytest.mark.parametrize("kind", MODELS)
def test_any_life_of_a_model(kind):
    quick = settings(max_examples=15, stateful_step_count=15)
    run_state_machine_as_test(partial(Life, MODELS[kind]), settings=quick)


@pytest.mark.parametrize("kind", MODELS)
def test_an_update_is_whole_or_nothing_at_every_place(kind):
    model, more = MODELS[kind](tagged(START)), tagged([["elk", "fox", "ant"]] * 2, first=2)
    before, updated = contents(model), reopened(model)
    places = interrupted(partial(updated.build_vocab, more, update=True), step=-1)
    outcomes = set()
    for step in range(1, places + 2):
        twin = pickle.loads(pickle.dumps(model))
        interrupted(partial(twin.build_vocab, more, update=True), step)
        outcomes.add([before, contents(updated)].index(contents(twin)))
    assert outcomes == {0, 1}
