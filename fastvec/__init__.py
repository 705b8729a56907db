"""Fast word embeddings with gensim's interface."""

from functools import partial

from fastvec import downloader, models, scope, utils
from fastvec.corpus import Corpus
from fastvec.loading import load
from fastvec.models import Doc2Vec, FastText, GloVe, KeyedVectors, Phrases, Word2Vec
from fastvec.patching import patch_gensim
from fastvec.training.driver import TrainingDivergedError
from fastvec.training.glove.cooccurrence import Cooccurrence

__version__ = "0.1.0.dev0"
__all__ = [
    "Cooccurrence",
    "Corpus",
    "Doc2Vec",
    "FastText",
    "GloVe",
    "KeyedVectors",
    "Phrases",
    "TrainingDivergedError",
    "Word2Vec",
    "downloader",
    "load",
    "models",
    "patch_gensim",
    "utils",
]
__getattr__ = partial(scope.missing, __name__)
