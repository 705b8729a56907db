"""Reading any input into a `Corpus`, which holds its tokens as ids.

Every input takes the same way. `splitting` turns it into a stream of `blocks` of tokens, `encoder`
numbers those in a hash `table` on several threads, and `encoded` keeps the result.
"""

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.text_files import TextFiles

__all__ = ["Corpus", "TextFiles"]
