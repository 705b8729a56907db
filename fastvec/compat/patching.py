"""Stands in for gensim where other libraries import it themselves."""

import logging
import sys
from importlib import import_module
from types import ModuleType

logger = logging.getLogger(__name__)

GENSIM_VERSION = "4.4.0"
MODELS = ("callbacks", "doc2vec", "fasttext", "keyedvectors", "phrases", "word2vec")
MODULES = ("downloader", "utils", "models", *(f"models.{name}" for name in MODELS))


def patch_gensim() -> None:
    """Make `import gensim` give fastvec from now on.

    Call this before importing the libraries that use gensim. One that has imported it already goes on
    using it, and the log says so.
    """
    present = sys.modules.get("gensim")
    if present is not None and present.__name__ != "fastvec":
        logger.warning("gensim is imported already, and whatever imported it goes on using it")
    for name in list(sys.modules):
        if name.partition(".")[0] == "gensim":
            del sys.modules[name]
    package = ModuleType("fastvec")
    vars(package).update(vars(import_module("fastvec")))
    vars(package).update(__version__=GENSIM_VERSION, __path__=[])
    sys.modules["gensim"] = package
    for name in MODULES:
        sys.modules[f"gensim.{name}"] = import_module(f"fastvec.{name}")
