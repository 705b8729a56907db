"""Raw text, as people write it, into a corpus."""

from fastvec.text.preprocessing import Preprocessing
from fastvec.text.prose import Prose

__all__ = ["Preprocessing", "Prose"]
