"""Reading input into ids."""

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.text_files import TextFiles

__all__ = ["Corpus", "TextFiles"]
