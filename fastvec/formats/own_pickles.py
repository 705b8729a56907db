"""What `pickle.dump` made of fastvec's own models, vectors and phrases.

Pickles name `fastvec.unpickle` and hold the same fields as a file. Those of the first release instead name
each class by a module that has since moved, and hold its attributes, private ones included.
"""

import numpy as np

from fastvec.formats.document import PLAIN_TYPES
from fastvec.formats.inert_pickle import Record, last_name, plain, plain_key
from fastvec.formats.native import VERSION
from fastvec.formats.saved import Fields, Saved

#: The classes of the first release whose pickles open.
FIRST_RELEASE_KINDS = {
    *("Word2Vec", "FastText", "Doc2Vec", "GloVe"),
    *("KeyedVectors", "FastTextKeyedVectors"),
    *("Preprocessing", "Phrases", "FrozenPhrases"),
}
#: The fields that its private attributes became.
RENAMED = {"_seed": "random_seed", "_paths": "tree", "_padding": "padding", "_sides": "sides"}
SCORERS = {"original_scorer": "default", "npmi_scorer": "npmi"}


class _NotDataError(ValueError):
    """A value is an object or a function, which only running the pickle could make."""


def is_ours(record: Record) -> bool:
    """Tell whether a record stands for one of fastvec's objects that can be opened."""
    is_known = last_name(record) == "unpickle" or last_name(record) in FIRST_RELEASE_KINDS
    return record.name.startswith("fastvec.") and is_known


def _first_release_fields(attributes: Fields) -> Fields:
    """Turn an object's attributes into the fields that its `save` wrote."""
    fields = {name: value for name, value in attributes.items() if not name.startswith("_")}
    fields |= {new: attributes[old] for old, new in RENAMED.items() if old in attributes}
    fields |= attributes.get("_targets", {})
    fields.pop("key_to_index", None)
    if "_rare" in attributes:
        fields["rare_words"] = attributes["_rare"].arguments
        fields["temp_dir"] = None
    if last_name(attributes.get("vocab")) == "PhraseCounts":
        counter = attributes["vocab"].state
        text, bounds = map(plain, counter["table"].state)
        counts = plain(counter["_counts"])[: len(bounds)]
        fields["vocab"] = (np.frombuffer(text, np.uint8), bounds[:, 1], counts)
    return fields


class _Converter:
    """Turns records into plain data, each once, however often the pickle refers to it."""

    def __init__(self) -> None:
        #: By id. Each value is kept beside its result, so that its id is not reused.
        self._done: dict[int, tuple[object, object]] = {}

    def data(self, value: object) -> object:
        """Convert any value."""
        if id(value) not in self._done:
            self._done[id(value)] = (value, self._converted(plain(value)))
        _, result = self._done[id(value)]
        return result

    def _converted(self, value: object) -> object:
        match value:
            case Record() if is_ours(value):
                return self.saved(value)
            case Record() | type():
                raise _NotDataError(getattr(value, "name", ""))
            case list() | tuple() if set(map(type, value)) <= PLAIN_TYPES:
                return value
            case list():
                return [self.data(item) for item in value]
            case tuple():
                return tuple(self.data(item) for item in value)
            case dict():
                return {plain_key(key): self.data(item) for key, item in value.items()}
            case np.ndarray() if value.dtype.hasobject:
                return np.fromiter(map(self.data, value.flat), object).reshape(value.shape)
        return value

    def saved(self, record: Record) -> Saved:
        """Convert one of fastvec's objects."""
        if last_name(record) == "unpickle":
            kind, version = record.arguments
            if not isinstance(kind, str):
                raise ValueError(f"it holds a {kind.name}, which only pickle.load can make")
            if version > VERSION:
                raise ValueError(f"it has format version {version}. Upgrade fastvec")
            pickled, _ = record.state
        else:
            kind = last_name(record)
            pickled = _first_release_fields(record.state)
        fields: Fields = {}
        for name, value in pickled.items():
            if name == "scoring" and not isinstance(value, str):
                fields[name] = SCORERS.get(last_name(value))
            elif name == "index_to_key":
                fields[name] = list(map(plain_key, value))
            elif not isinstance(value, type):  # That is a function, which no file holds either.
                try:
                    fields[name] = self.data(value)
                except _NotDataError as error:
                    raise ValueError(
                        f"its attribute {name} holds a {error}, which only the program that made it can "
                        "rebuild. Open it there with pickle.load, and write it with save()"
                    ) from None
        return Saved(kind, fields)


def read(record: Record) -> Saved:
    """Describe the object that a record stands for, as its file would."""
    return _Converter().saved(record)
