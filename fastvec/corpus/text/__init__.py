"""Raw text, as people write it, into a corpus."""

from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.corpus.text.prose import Prose

__all__ = ["Preprocessing", "Prose"]
