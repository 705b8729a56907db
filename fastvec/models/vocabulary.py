"""Choosing a model's words, and giving them their starting vectors."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np

from fastvec import downloader
from fastvec.core.arrays import Floats, Longs, checksum
from fastvec.core.limits import usable_memory
from fastvec.corpus import Corpus
from fastvec.corpus.counts import RareCounts, TrimRule, WordCounts, threshold_for
from fastvec.models.feed import Feed
from fastvec.training.distributed.cluster import Cluster
from fastvec.vectors import KeyedVectors

logger = logging.getLogger(__name__)

# A key's string, its place in a list and in a dict, and its count.
BYTES_PER_KEY = 170


class Vocabulary(ABC):
    wv: KeyedVectors
    vector_size: int
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: int
    #: After `init=`: the share of the words, and of the tokens, that it had vectors for.
    init_coverage: dict[str, float]
    _rare: RareCounts
    _cluster: Cluster

    @abstractmethod
    def _grow(self, old_words: int) -> None:
        """Give starting weights to the words after the first `old_words`."""

    @abstractmethod
    def _set_rows(self, rows: Longs, vectors: Floats) -> None:
        """Change the weights so that these words have these vectors."""

    @abstractmethod
    def _freeze_rows(self, rows: Longs) -> None:
        """Keep training from changing these words' vectors."""

    def _word_counts(self, corpus: Corpus) -> WordCounts:
        return self._cluster.reduce(
            corpus.word_counts, lambda one, other: one.plus(other.words(), other.counts)
        )

    def _count(self, feed: Feed, update: bool, trim_rule: TrimRule | None) -> WordCounts:
        corpus = feed.read()
        if not update:
            self.wv.preprocessing = corpus.preprocessing
        self._adopt(seen := self._word_counts(corpus), update, trim_rule)
        self._note_corpus(corpus, update)
        return seen

    def _note_corpus(self, corpus: Corpus, update: bool) -> None:
        self.corpus_count = sum(self._cluster.all_gather(len(corpus)))
        self.corpus_total_words = sum(self._cluster.all_gather(corpus.token_count))

    def _adopt(self, seen: WordCounts, update: bool, trim_rule: TrimRule | None) -> None:
        if update and not len(self.wv):
            raise RuntimeError("update=True needs a vocabulary to update: call build_vocab without it first")
        old_keys, rare = self.wv.index_to_key if update else [], RareCounts()
        if update:
            seen, rare = self._rare.moved_into(seen.plus(old_keys, self.wv.expandos["count"]))
        old_ids = seen.ids_of(old_keys)
        new_ids = self._choose_words(seen, old_ids, trim_rule)
        if not update and not len(new_ids):
            raise RuntimeError(self._why_no_words(seen, trim_rule))
        ids, keys = np.concatenate([old_ids, new_ids]), [*old_keys, *seen.words_at(new_ids)]
        self._set_vocabulary(keys, seen.counts[ids], rare.plus_the_rest(seen, ids), len(old_keys))
        logger.info("kept %d of %d distinct words, %d of them new", len(keys), len(seen), len(new_ids))

    def _set_vocabulary(self, keys: list[Any], counts: Longs, rare: RareCounts, old_words: int) -> None:
        self._check_fit(len(keys))
        self.wv.set_keys(keys, keep=old_words)
        self.wv.expandos["count"] = counts
        self._rare = rare
        self._grow(old_words)
        self._apply_start()

    def _choose_words(self, seen: WordCounts, old_ids: Any, trim_rule: TrimRule | None) -> Longs:
        threshold = 0 if self.max_final_vocab is None else threshold_for(seen.counts, self.max_final_vocab)
        self.effective_min_count = max(self.min_count, threshold)
        ids = seen.commonest(self.effective_min_count, trim_rule)
        ids = ids[~np.isin(ids, old_ids)]
        if self.max_vocab_size is not None:
            ids = ids[: max(self.max_vocab_size - len(old_ids), 0)]
        return ids if self.sorted_vocab else np.sort(ids)

    def _why_no_words(self, seen: WordCounts, trim_rule: TrimRule | None) -> str:
        highest = seen.counts.max(initial=0)
        if not highest or highest < self.min_count:
            return seen.why_none_reach(self.min_count)
        if trim_rule is not None:
            return f"trim_rule kept no word; the highest count is {highest}"
        return f"more than max_final_vocab={self.max_final_vocab} words share the highest count, {highest}"

    def _need_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("the model has no vocabulary: call build_vocab first")

    def _memory_parts(self, words: int) -> dict[str, int]:
        return {"vocab": words * BYTES_PER_KEY, "vectors": 4 * words * self.vector_size}

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Bytes for each part of the model, and their "total"."""
        parts = (report or {}) | self._memory_parts(vocab_size or len(self.wv))
        return parts | {"total": sum(parts.values())}

    def _check_fit(self, words: int) -> None:
        # Ranks keep a second copy of the rows, as they last agreed on them.
        needed = self.estimate_memory(words)["total"] * min(self._cluster.size, 2)
        if needed > usable_memory():
            raise MemoryError(
                f"the weights of {words:,} words of size {self.vector_size} need {needed / 1e9:,.1f} GB, and "
                f"this process may use {usable_memory() / 1e9:,.1f} GB. Lower vector_size or raise min_count."
            )

    def _plan_start(self, init: Any, freeze: Iterable[Any] | bool) -> None:
        """Check `init` and `freeze` before the corpus is read. They apply to the first vocabulary."""
        self._init = None if init is None else downloader.vectors_from(init, "init")
        if self._init is not None and self._init.vector_size != self.vector_size:
            size = self._init.vector_size
            raise ValueError(
                f"init has vectors of size {size}, not {self.vector_size}: set vector_size={size}"
            )
        if isinstance(freeze, str | bytes):
            raise TypeError(f"freeze must be a collection of words: write freeze=[{freeze!r}]")
        if freeze is True and init is None:
            raise ValueError("freeze=True stands for the words that init= has, so it needs init=")
        self._freeze = freeze if isinstance(freeze, bool) else list(freeze or ())
        self._started_from = 0

    def _apply_start(self) -> None:
        init, freeze, wv = self._init, self._freeze, self.wv
        rows = np.zeros(0, np.int64)
        if init is not None:
            known = (
                key in init.key_to_index or (isinstance(key, str) and key in init) for key in wv.index_to_key
            )
            rows, counts = np.flatnonzero(np.fromiter(known, bool)), wv.expandos["count"]
            if not len(rows):
                raise ValueError(f"init has none of the corpus's words, such as {wv.index_to_key[:3]}")
            vectors = np.asarray(init[[wv.index_to_key[row] for row in rows.tolist()]], np.float32)
            self._set_rows(rows, vectors)
            self._started_from = checksum(vectors)
            shares = {
                "words": len(rows) / len(wv),
                "tokens": float(counts[rows].sum() / max(counts.sum(), 1)),
            }
            self.init_coverage = shares
            logger.info(
                "init covers %.1f%% of the words and %.1f%% of the tokens",
                *(100 * x for x in shares.values()),
            )
        if freeze and freeze is not True:
            rows = wv._known_rows(freeze)
            if missing := [word for word, row in zip(freeze, rows, strict=True) if row < 0]:
                text = f"{len(missing):,} of the words to freeze, such as {missing[0]!r}, have no vector"
                if len(missing) == len(freeze):
                    raise ValueError(text)
                logger.warning(text)
        if freeze:
            self._freeze_rows(frozen := np.unique(rows[rows >= 0]))
            self._started_from ^= checksum(frozen)
        self._init, self._freeze = None, False
