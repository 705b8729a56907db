"""What a model trains on, epoch after epoch."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fastvec.corpus import Corpus
from fastvec.corpus.documents import is_line_numbered
from fastvec.corpus.sources import Derived
from fastvec.corpus.text_files import is_plain_text

UNCHANGING = (Corpus, list, tuple, np.ndarray, Iterator)


def is_one_shot(source: Any) -> bool:
    return is_one_shot(source.source) if isinstance(source, Derived) else isinstance(source, Iterator)


def _may_change(source: Any) -> bool:
    if isinstance(source, Derived):
        return _may_change(source.source)
    return not (is_plain_text(source) or is_line_numbered(source) or isinstance(source, UNCHANGING))


class Feed:
    """Encodes its source once, unless it is an iterable that may give other sentences on each pass."""

    def __init__(
        self, source: Any, encode: Callable[[Any], Corpus], once: bool, share: Callable[[Any], Any]
    ) -> None:
        self.source, self._encode, self._share = source, encode, share
        self._changes = not once and _may_change(source)
        self._corpus: Corpus | None = None
        self._passes = 0

    def read(self) -> Corpus:
        if self._corpus is not None:
            return self._corpus
        share = self._share(self.source)
        corpus = self._encode(share)
        self._passes += 1
        if not corpus.token_count and share is not self.source:
            raise RuntimeError(
                "this rank's share of the corpus is empty: the corpus is too small for so many"
            )
        if not corpus.token_count:
            raise RuntimeError(self._why_empty(corpus))
        if not self._changes:
            self._corpus = corpus
        return corpus

    def fingerprint(self) -> list[int]:
        """Tells this input from others, unless it may change from pass to pass anyway."""
        if self._changes:
            return []
        return list((self.source if hasattr(self.source, "fingerprint") else self.read()).fingerprint())

    def _why_empty(self, corpus: Corpus) -> str:
        if self._passes > 1:
            return (
                f"the corpus is empty on pass {self._passes}: its __iter__ must start afresh each time. "
                "To read it only once, pass Corpus(sentences)."
            )
        hint = " An iterator can be read only once; keep it with Corpus(sentences)." * is_one_shot(
            self.source
        )
        return f"the corpus is empty: it has {len(corpus):,} sentences and no tokens.{hint}"
