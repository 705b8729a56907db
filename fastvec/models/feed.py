"""What a model trains on, epoch after epoch."""

import os
from collections.abc import Callable, Iterator

import numpy as np

from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.documents import is_line_numbered
from fastvec.corpus.shares import share_of
from fastvec.corpus.sources import Derived, Source
from fastvec.corpus.text_files import is_plain_text
from fastvec.io.paths import resolved
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.glove.cooccurrence import Cooccurrence

UNCHANGING = (Corpus, list, tuple, np.ndarray, Iterator)


def _origin_of(source: object) -> object:
    """Find the input that a source is computed from in the end."""
    return _origin_of(source.source) if isinstance(source, Derived) else source


def is_one_shot(source: object) -> bool:
    """Tell whether reading the source uses it up."""
    return isinstance(_origin_of(source), Iterator)


def _may_change(source: object) -> bool:
    origin = _origin_of(source)
    return not (is_plain_text(origin) or is_line_numbered(origin) or isinstance(origin, UNCHANGING))


class Feed:
    """Gives this rank's share of a source as a corpus, which `encode` makes.

    The source is read just once if `once` is set, or if it cannot give other sentences on a later pass.
    """

    def __init__(
        self, source: Source, encode: Callable[[Source], Corpus], cluster: Cluster, once: bool
    ) -> None:
        self.source = source
        self.changes = not once and _may_change(source)
        #: The fingerprint of each pass over a source that may change, from `record_passes` on.
        self.passes: list[list[int]] = []
        self._encode = encode
        self._cluster = cluster
        self._records = False
        self._reads = 0
        self._waiting: Corpus | None = None

    def paths(self) -> list[str]:
        """List the files and folders that the source names, without reading them."""
        origin = _origin_of(self.source)
        if is_line_numbered(origin):
            origin = getattr(origin, "source", None)
        if isinstance(origin, TextFiles):
            return list(map(resolved, origin.paths))
        if isinstance(origin, (str, os.PathLike)):
            return [resolved(origin)]
        return list(origin._source_files) if isinstance(origin, Corpus) else []

    def record_passes(self) -> None:
        """Note each pass's fingerprint from now on, for a checkpoint."""
        self._records = self.changes

    def peek(self) -> Corpus:
        """Return the corpus that the next `read` will."""
        if self._waiting is None:
            self._waiting = self._read_source()
        return self._waiting

    def read(self) -> Corpus:
        """Return the corpus for one pass."""
        corpus = self.peek()
        if self.changes:
            self._waiting = None
        return corpus

    def _read_source(self) -> Corpus:
        share = share_of(self.source, self._cluster.rank, self._cluster.size)
        corpus = self._encode(share)
        self._reads += 1
        if not corpus.token_count and share is not self.source:
            raise RuntimeError(
                "this rank's share of the corpus is empty: the corpus is too small for so many"
            )
        if not corpus.token_count:
            raise RuntimeError(self._why_empty(corpus))
        if self._records:
            self.passes.append(corpus.fingerprint())
        return corpus

    def fingerprint(self) -> list[int]:
        """Tell this source from others. One that may change has `passes` instead."""
        if self.changes:
            return []
        if isinstance(self.source, (Corpus, Cooccurrence)):
            return self.source.fingerprint()
        return self.peek().fingerprint()

    def could_have_given(self, passes: list[list[int]]) -> bool:
        """Tell whether a source that may change could be the one whose first `passes` a checkpoint noted."""
        if not passes or passes[0] != passes[-1]:
            return True  # It differed from itself, so only its vocabulary can be compared.
        if not self.passes:
            self.peek()
        if self.passes[0] == passes[0]:
            return True
        if len(passes) > 1:
            return False
        # One pass did not show whether that source was steady. If this one is, it is another.
        self._waiting = self._read_source()
        return self.passes[-1] != self.passes[0]

    def _why_empty(self, corpus: Corpus) -> str:
        if self._reads > 1:
            return (
                f"the corpus is empty on pass {self._reads}: its __iter__ must start afresh each time. "
                "To read it only once, pass Corpus(sentences)."
            )
        cause = f"the corpus is empty: it has {len(corpus):,} sentences and no tokens."
        if is_one_shot(self.source):
            return f"{cause} An iterator can be read only once; keep it with Corpus(sentences)."
        return cause
