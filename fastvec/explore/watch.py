"""Following some words' neighbours while a model trains."""

import os
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from fastvec.core.arguments import list_of_words, whole_number
from fastvec.core.messages import near_spellings, printable
from fastvec.explore.tables import table_lines
from fastvec.io.paths import FilePath, resolved
from fastvec.io.reading import open_bytes
from fastvec.io.writing import check_writable
from fastvec.models.base import Model
from fastvec.models.callbacks import CallbackAny2Vec


class Sighting(NamedTuple):
    """One neighbour of a watched word after one epoch.

    Attributes
    ----------
    epoch : int
        The number of epochs that the model had been trained for.
    word, neighbour : Hashable
        The watched word, and a word near it.
    cosine : float
        Their similarity, to four decimals.
    """

    epoch: int
    word: Hashable
    neighbour: Hashable
    cosine: float


class Watch(CallbackAny2Vec):
    """A callback that prints some words' nearest neighbours after each epoch.

    Parameters
    ----------
    words : list
        The words to watch. They must be in the vocabulary when training begins.
    topn : int, default=8
        The number of neighbours of each.
    log : path, optional
        A file to which the neighbours are added, as a table with tabs between its columns.

    Attributes
    ----------
    history : list of Sighting
        Every (epoch, word, neighbour, cosine) so far.

    Raises
    ------
    TypeError
        If `words` is one string.

    Examples
    --------
    >>> from fastvec import Word2Vec
    >>> from fastvec.explore import Watch
    >>> watch = Watch(["tea"], topn=1)
    >>> model = Word2Vec([["tea", "milk"]] * 9, sample=0, epochs=2, callbacks=[watch])
    epoch 1  tea: milk
    epoch 2  tea: milk
    >>> watch.history[0].neighbour
    'milk'
    """

    def __init__(self, words: Iterable[Hashable], topn: int = 8, log: FilePath | None = None) -> None:
        self.words = list_of_words("words", words)
        self.topn = whole_number("topn", topn, 1)
        self.log = log
        self.history: list[Sighting] = []

    def on_train_begin(self, model: Model) -> None:
        """Check the words, and give a new log its header.

        Parameters
        ----------
        model : Model
            The model that is being trained.

        Raises
        ------
        ValueError
            If the model does not know one of the words.
        OSError
            If the log cannot be written.
        """
        for word in self.words:
            if word not in model.wv:
                near = near_spellings(str(word), model.wv.index_to_key)
                raise ValueError(f"{word!r} cannot be watched: it is not in the vocabulary.{near}")
        if self.log is not None and model.rank == 0:
            check_writable(self.log)
            if not os.path.isfile(resolved(self.log)) or not os.path.getsize(resolved(self.log)):
                self._add_to_log([Sighting._fields])

    def on_epoch_end(self, model: Model) -> None:
        """Find, print and log the neighbours. Of several ranks, only the first prints and logs.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """
        epoch = len(model.loss_history)
        for word in self.words:
            found = model.wv.most_similar([word], topn=self.topn)
            sightings = [Sighting(epoch, word, neighbour, round(cosine, 4)) for neighbour, cosine in found]
            self.history += sightings
            if model.rank == 0:
                neighbours = ", ".join(str(sighting.neighbour) for sighting in sightings)
                print(printable(f"epoch {epoch}  {word}: {neighbours}"), flush=True)
                self._add_to_log(sightings)

    def _add_to_log(self, rows: Iterable[Iterable[object]]) -> None:
        if self.log is not None:
            with open_bytes(self.log, "ab") as file:
                file.writelines(table_lines(rows))
