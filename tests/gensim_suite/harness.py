"""A pytest plugin that puts fastvec in gensim's place, with stand-ins for what gensim's tests import."""

import itertools
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from unittest.mock import NonCallableMock

import numpy as np
import pytest
import smart_open

import fastvec
from fastvec.corpus.phrases.finders import PhraseFinder
from fastvec.models import fasttext, keyedvectors, phrases

TESTS = Path(find_spec("gensim").origin).parent / "test"
LISTS = tomllib.loads(Path(__file__).with_name("differences.toml").read_text())
# These start a process that imports the real gensim, so they say nothing about fastvec.
ELSEWHERE = "stand_alone_script"
REASONS = {test: f"{kind}: {reason}" for kind, tests in LISTS.items() for test, reason in tests.items()}
PRIVATE = NonCallableMock(spec=[])


class RepeatCorpus:
    def __init__(self, corpus, count):
        self.corpus, self.count = corpus, count

    def __iter__(self):
        return itertools.islice(itertools.cycle(self.corpus), self.count)


class Dictionary:
    """gensim.test.utils builds one on import, which no test here uses."""

    def __init__(self, texts):
        self.doc2bow = list


def add_module(name, **attributes):
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(attributes)
    parent, _, child = name.rpartition(".")
    setattr(sys.modules[parent], child, module)


def load_in_chunks(cls, binary_chunk_size, **arguments):
    return cls.load_word2vec_format(**arguments)


fastvec.patch_gensim()
add_module("gensim.test", __path__=[str(TESTS)])
add_module("gensim.corpora", Dictionary=Dictionary)
add_module("gensim.models._fasttext_bin")
add_module(
    "gensim.models.fasttext_inner",
    compute_ngrams=PRIVATE,
    compute_ngrams_bytes=PRIVATE,
    ft_hash_bytes=PRIVATE,
)
vars(fastvec.utils).update(
    open=smart_open.open, RepeatCorpus=RepeatCorpus, check_output=subprocess.check_output
)
vars(keyedvectors).update(
    REAL=np.float32,
    pseudorandom_weak_vector=lambda size, rng=np.random.default_rng(0): rng.random(size, np.float32) / size,  # noqa: B008
    _load_word2vec_format=load_in_chunks,
)
fasttext._unpack, phrases._PhrasesTransformation = PRIVATE, PhraseFinder


def name_of(item):
    return ".".join([item.path.stem.removeprefix("test_"), *item.nodeid.split("::")[1:]])


def pytest_collection_modifyitems(items):
    """A listed test must fail, so that the list cannot go stale."""
    # One file imports a class of another, whose tests would count twice.
    items[:] = [item for item in items if not item.cls or item.cls.__module__.endswith(item.path.stem)]
    for item in items:
        if reason := REASONS.get(name_of(item)):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
        if ELSEWHERE in item.name:
            item.add_marker(pytest.mark.skip("runs gensim's own script in another process"))
