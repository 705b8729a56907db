"""Fast word embeddings with gensim's interface.

`train` makes word vectors from any input, with settings that suit it, and `tune` searches for better ones.
`Word2Vec`, `FastText`, `GloVe` and `Doc2Vec` are the models, which take token lists, files or raw `Prose`.
`KeyedVectors` answers queries about them. `load` and `save` read and write their files.
"""

from fastvec import downloader, models, utils
from fastvec.auto.search import Tuned, tune
from fastvec.auto.training import train
from fastvec.compat.patching import patch_gensim
from fastvec.core.version import VERSION
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.text import Preprocessing, Prose
from fastvec.explore import SentenceIndex, export_projector, inspect_training, plot_loss, plot_words
from fastvec.formats.saveable import unpickle
from fastvec.models import Doc2Vec, FastText, GloVe, KeyedVectors, Phrases, Word2Vec
from fastvec.models.exporting import save
from fastvec.training.driver import TrainingDivergedError
from fastvec.training.glove.cooccurrence import Cooccurrence
from fastvec.vectors.alignment import Alignment
from fastvec.vectors.loading import load
from fastvec.vectors.means import sentence_vectors

__version__ = VERSION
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
    "Tuned",
    "Word2Vec",
    "downloader",
    "export_projector",
    "inspect_training",
    "load",
    "models",
    "patch_gensim",
    "plot_loss",
    "plot_words",
    "save",
    "sentence_vectors",
    "train",
    "tune",
    "unpickle",
    "utils",
]
