"""gensim's separate steps of building a vocabulary, which some programs call in place of `build_vocab`."""

from abc import ABC

from fastvec.core.transactions import Transaction
from fastvec.corpus.counts import TrimRule, keep_probabilities
from fastvec.models.base import CorpusFile, Model, Sentences
from fastvec.models.rare_counts import RareCounts
from fastvec.models.vocabulary import Choice, counts_from


class StepwiseModel(Model, ABC):
    """A model that can count its words and choose among them in separate calls."""

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFile | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count the words of a corpus into `raw_vocab`, for `prepare_vocab`.

        Parameters
        ----------
        corpus_iterable, corpus_file
            As for `build_vocab`.
        progress_per, workers, trim_rule
            gensim's arguments, which have no effect.

        Returns
        -------
        tokens, sentences : int
            The size of the corpus.
        """
        with self._changing():
            corpus = self._feed(corpus_iterable, corpus_file).read()
            transaction = Transaction()
            transaction.set(self, raw_vocab=self._counts_on_all_ranks(corpus).as_dict())
            self._note_corpus(transaction, corpus)
            transaction.commit()
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the vocabulary from `raw_vocab`, and give its words their starting vectors.

        Parameters
        ----------
        update, keep_raw_vocab, trim_rule
            As for `build_vocab`.
        min_count, sample : optional
            New values for these settings.
        dry_run : bool
            Change nothing, and only report what would be kept.

        Returns
        -------
        dict
            The words that are left out ("drop_unique") and kept ("num_retained_words"), the tokens of those
            kept ("retain_total"), the words that subsampling thins ("downsample_unique"), and the tokens that
            it leaves ("downsample_total").
        """
        seen = counts_from(self.raw_vocab)
        with self._changing():
            before = self.min_count, self.sample
            self.min_count = min_count or self.min_count
            self.sample = self.sample if sample is None else sample
            applied = False
            try:
                self._check_settings()
                rules = self._rules(trim_rule)
                counts = seen.counts[rules.choose(seen, rules.least_count(seen.counts), None, 0)]
                probabilities = keep_probabilities(counts, self.sample)
                if not dry_run:
                    self._adopt(seen, None, update, trim_rule)
                    applied = True
            finally:
                if not applied:
                    self.min_count, self.sample = before
            if applied and not keep_raw_vocab:
                self.raw_vocab = {}
        return {
            "drop_unique": len(seen) - len(counts),
            "retain_total": int(counts.sum()),
            "downsample_unique": int((probabilities < 1).sum()),
            "downsample_total": int(counts @ probabilities),
            "num_retained_words": len(counts),
        }

    def prepare_weights(self, update: bool = False) -> None:
        """Do nothing, since words get their weights as they enter the vocabulary.

        Parameters
        ----------
        update : bool
            Has no effect.
        """

    def reset_from(self, other_model: Model) -> None:
        """Take another model's vocabulary, with fresh weights.

        Parameters
        ----------
        other_model : Model
            The model whose words and counts are copied.
        """
        with other_model.weights.held_still():
            choice = Choice(
                list(other_model.wv.index_to_key), other_model.weights.counts.copy(), self.min_count
            )
        with self._changing(), self.weights.held_still():
            transaction = Transaction()
            self._start_afresh(transaction, choice, None)
            transaction.set(self._vocabulary, rare=RareCounts())
            transaction.set(self.wv, preprocessing=other_model.wv.preprocessing)
            transaction.set(
                self, corpus_count=other_model.corpus_count, corpus_total_words=other_model.corpus_total_words
            )
            transaction.commit()
