"""Vectors by key, with their files."""

from fastvec.files import FilePath, replacing
from fastvec.formats.word2vec import write_vectors
from fastvec.vectors.queries import Queries


class KeyedVectors(Queries):
    """A vector for each key, with the interface of gensim's class."""

    def save_word2vec_format(
        self, fname: FilePath, *, binary: bool = False, write_header: bool = True
    ) -> None:
        """Write word2vec's text or binary format. The old file is replaced only once all is written."""
        with replacing(fname) as file:
            write_vectors(file, self.index_to_key, self.vectors, binary, len(self) if write_header else None)
