"""Reading further text in the spelling of a model's keys."""

from collections.abc import Hashable, Sequence

from fastvec.corpus import Corpus
from fastvec.corpus.sources import Respelled
from fastvec.io.paths import FilePath
from fastvec.vectors import KeyedVectors


def keys_for[Word: Hashable](words: Sequence[Word], wv: KeyedVectors) -> list[Word | str]:
    """Keep each word that is a key, and send the others through the preprocessing. "" is a dropped word."""
    if wv.preprocessing is None:
        return list(words)
    others = [word for word in words if isinstance(word, str) and word not in wv.key_to_index]
    spellings: dict[Hashable, str] = dict(zip(others, wv.preprocessing.keys_for(others), strict=True))
    return [spellings.get(word, word) for word in words]


def spelled_as_keys(corpus: Corpus, wv: KeyedVectors, workers: int, temp_dir: FilePath | None) -> Corpus:
    """Apply `keys_for` to a corpus, unless the same preprocessing has made it. No sentence is dropped."""
    if wv.preprocessing is None or wv.preprocessing.spells_like(corpus.preprocessing):
        return corpus
    words = corpus.word_counts.words()
    spellings = keys_for(words, wv)
    if spellings == words or not all(isinstance(word, str) for word in words):
        return corpus
    return Corpus(Respelled(corpus, lambda _: list(map(str, spellings))), workers=workers, temp_dir=temp_dir)
