from collections.abc import Container

from fastvec.core.arrays import Text
from fastvec.corpus.blocks import Spellings

def find_words(text: Text) -> Spellings: ...
def prefer_known(words: Spellings, known: Container[object]) -> Spellings: ...
