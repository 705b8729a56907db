"""Following some words' neighbours while a model trains."""

from collections.abc import Iterable
from typing import Any

from fastvec.core.messages import near_spellings, printable
from fastvec.explore.tables import table_lines
from fastvec.io.paths import FilePath
from fastvec.io.reading import open_bytes
from fastvec.models.callbacks import CallbackAny2Vec


class Watch(CallbackAny2Vec):
    """Prints some words' neighbours after each epoch, keeps them in `history`, and adds them to a `log`."""

    def __init__(self, words: Iterable[Any], topn: int = 8, log: FilePath | None = None) -> None:
        if isinstance(words, str):
            raise TypeError(f"words must be a list: write {words.split(',')}")
        self.words, self.topn, self.log = list(words), topn, log
        #: (epoch, word, neighbour, cosine)
        self.history: list[tuple[int, Any, Any, float]] = []

    def _write(self, rows: Iterable[Iterable[Any]], model: Any) -> None:
        if self.log is not None and not model._cluster.rank:
            with open_bytes(self.log, "ab") as file:
                file.writelines(table_lines(rows))

    def on_train_begin(self, model: Any) -> None:
        for word in self.words:
            if word not in model.wv:
                near = near_spellings(str(word), model.wv.index_to_key)
                raise ValueError(f"{word!r} cannot be watched: it is not in the vocabulary.{near}")
        self._write([] if model.loss_history else [["epoch", "word", "neighbour", "cosine"]], model)

    def on_epoch_end(self, model: Any) -> None:
        epoch, before = len(model.loss_history), len(self.history)
        for word in self.words:
            found = model.wv.most_similar([word], topn=self.topn)
            self.history += [(epoch, word, neighbour, round(cosine, 4)) for neighbour, cosine in found]
            if not model._cluster.rank:
                print(
                    printable(f"epoch {epoch}  {word}: {', '.join(str(key) for key, _ in found)}"), flush=True
                )
        self._write(self.history[before:], model)
