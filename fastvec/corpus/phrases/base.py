"""What the live and the frozen model of phrases share: joining the pairs that a scorer accepts."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Self, overload

from fastvec.core.arguments import list_of_words, real_number
from fastvec.core.transactions import NO_COMMITS
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.inputs import checked_sentences
from fastvec.corpus.phrases.joining import BatchScorer, Phrased
from fastvec.corpus.phrases.scoring import SCORERS, Scorer, scorer_for
from fastvec.corpus.phrases.spans import analyze
from fastvec.corpus.sources import Derived, Sentences, Source
from fastvec.corpus.text_files import TextFiles
from fastvec.corpus.tokens import is_missing, tokens_of
from fastvec.formats.saveable import Fields, FileOrPath, Saveable

#: A phrase and its score, or twice None for words that make no phrase.
type Scored = tuple[str, float] | tuple[None, None]
type CandidateScorer = Callable[[str, str, list[str]], Scored]


class PhraseFinder(Saveable):
    """What `Phrases` and `FrozenPhrases` share: joining the phrases that `score_candidate` accepts."""

    delimiter = "_"
    threshold: float
    scoring: Scorer | None

    def __init__(self, connector_words: Iterable[str]) -> None:
        self.connector_words = frozenset(list_of_words("connector_words", connector_words))

    def _candidate_scorer(self) -> CandidateScorer:
        """Make the built-in `score_candidate`, for use while holding `NO_COMMITS`."""
        raise NotImplementedError("a subclass of PhraseFinder must define score_candidate")

    def _batch_scorer(self, token_count: int) -> BatchScorer | None:
        return None

    def _overrides(self, method: str) -> bool:
        """Tell whether a user has replaced a method, which the fast paths must then not go around."""
        return getattr(getattr(self, method), "__func__", None) is not getattr(PhraseFinder, method)

    def _is_customised(self) -> bool:
        return self._overrides("score_candidate") or self._overrides("analyze_sentence")

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        """Decide whether two words make a phrase. A subclass may override this.

        Parameters
        ----------
        word_a, word_b : str
            The first and the last word.
        in_between : list of str
            The connector words between them.

        Returns
        -------
        tuple
            The phrase and its score, or ``(None, None)``.
        """
        in_between = list_of_words("in_between", in_between)
        with NO_COMMITS:
            return self._candidate_scorer()(word_a, word_b, in_between)

    def _analyze(self, tokens: list[str]) -> tuple[list[str], list[float | None]]:
        if self._overrides("score_candidate"):
            return analyze(tokens, self.connector_words, self.score_candidate)
        with NO_COMMITS:
            return analyze(tokens, self.connector_words, self._candidate_scorer())

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Join the phrases of one sentence, from the left, and tell their scores.

        Parameters
        ----------
        sentence : list of str
            Its tokens.

        Returns
        -------
        iterator of tuples
            Each token after joining, with its score if it is a phrase and otherwise None.

        Raises
        ------
        TypeError
            If the sentence is one str.
        """
        tokens, scores = self._analyze(tokens_of(sentence))
        return zip(tokens, scores, strict=True)

    def _join(self, sentence: Iterable[object]) -> list[str]:
        if self._overrides("analyze_sentence"):
            return [token for token, _ in self.analyze_sentence(tokens_of(sentence))]
        tokens, _ = self._analyze(tokens_of(sentence))
        return tokens

    @overload
    def __getitem__(self, sentence: list[str] | tuple[str, ...]) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, sentence: Source) -> Phrased: ...

    def __getitem__(self, sentence: Source) -> list[str] | Phrased:
        """Join the phrases of one list of tokens, or lazily those of many sentences."""
        if type(sentence) is list and sentence and isinstance(sentence[0], str):
            return self._join(sentence)
        if isinstance(sentence, str | bytes):
            raise TypeError(f"a sentence must be a list of tokens: write {sentence[:40]!r}.split()")
        if isinstance(sentence, Corpus | TextFiles | Derived):
            return Phrased(sentence, self)

        items: Iterator[Iterable[str]] = iter(checked_sentences(sentence))  # type: ignore[arg-type]
        first = next(items, None)
        if isinstance(first, str) or (not isinstance(first, Iterable) and is_missing(first)):
            return self._join(chain([first], items))
        # An iterator has lost its first sentence to the look above.
        return Phrased(chain([first], items) if items is sentence else sentence, self)  # type: ignore[list-item]

    def find_phrases(self, sentences: Sentences) -> dict[str, float]:
        """Find the phrases that these sentences would get.

        Parameters
        ----------
        sentences : iterable of token lists
            Or a `Corpus`, or a reader of files such as `LineSentence`.

        Returns
        -------
        dict
            The score of each phrase.

        Raises
        ------
        TypeError
            If a sentence is not a list of str.
        """
        phrased = Phrased(checked_sentences(sentences), self)
        phrased.found = {}
        Corpus(phrased)
        return phrased.found

    @classmethod
    def load(cls, fname: FileOrPath, mmap: str | None = None, *, scoring: Scorer | None = None) -> Self:
        """Open what `save` wrote, in fastvec or in gensim.

        Parameters
        ----------
        fname : path or binary file
            What to read.
        mmap : {None, "r", "c"}
            Has no effect on phrases.
        scoring : callable, optional
            The model's own scoring function, if it had one, since functions are never saved.

        Returns
        -------
        object
            A new instance of this class.

        Raises
        ------
        ValueError
            If the file is damaged or holds something else, or `scoring` is needed.
        """
        return cls._load(fname, mmap, {} if scoring is None else {"scoring": scoring})

    def _fields(self) -> Fields:
        name = next((name for name, scorer in SCORERS.items() if scorer is self.scoring), None)
        return super()._fields() | {"scoring": name or self.scoring}

    def _restore(self, fields: Fields) -> None:
        super()._restore(fields)
        self.connector_words = frozenset(fields["connector_words"])
        self.delimiter = str(fields["delimiter"])
        self.threshold = real_number("threshold", fields["threshold"])
        self.scoring = scorer_for(fields["scoring"]) if fields.get("scoring") else None
