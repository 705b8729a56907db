"""Fast word embeddings with gensim's interface."""

from functools import partial

from fastvec import downloader, models, scope, utils
from fastvec.corpus import Corpus, TextFiles
from fastvec.explore import SentenceIndex, export_projector, inspect_training, plot_loss, plot_words
from fastvec.loading import load
from fastvec.models import Doc2Vec, FastText, GloVe, KeyedVectors, Phrases, Word2Vec
from fastvec.patching import patch_gensim
from fastvec.text import Preprocessing, Prose
from fastvec.text.embedding import sentence_vectors
from fastvec.training.driver import TrainingDivergedError
from fastvec.training.glove.cooccurrence import Cooccurrence
from fastvec.vectors.alignment import Alignment

__version__ = "0.1.0.dev0"
__all__ = [
    "Alignment",
    "Cooccurrence",
    "Corpus",
    "Doc2Vec",
    "FastText",
    "GloVe",
    "KeyedVectors",
    "Phrases",
    "Preprocessing",
    "Prose",
    "SentenceIndex",
    "TextFiles",
    "TrainingDivergedError",
    "Word2Vec",
    "downloader",
    "export_projector",
    "inspect_training",
    "load",
    "models",
    "patch_gensim",
    "plot_loss",
    "plot_words",
    "sentence_vectors",
    "utils",
]
__getattr__ = partial(scope.missing, __name__)
