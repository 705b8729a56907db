"""Reading input into ids."""

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.text import TextFiles

__all__ = ["Corpus", "TextFiles"]
