"""Objects that gensim 3 and 4 saved: a pickle, and large arrays in files beside it."""

import logging
import os
from collections.abc import Hashable
from typing import IO, Any

import numpy as np

from fastvec.formats.inert_pickle import Record, as_bytes, last_name, plain, plain_key
from fastvec.formats.own_pickles import SCORERS
from fastvec.formats.raw_arrays import map_array, read_array
from fastvec.formats.repeats import numbered_repeats
from fastvec.formats.saved import Fields, Saved
from fastvec.io.paths import FilePath
from fastvec.io.reading import is_plain_file, reading

logger = logging.getLogger(__name__)

#: Every object that can be opened has one of these attributes.
TELLING_ATTRIBUTES = {"wv", "index_to_key", "index2word", "delimiter"}
#: gensim's scratch values and its bookkeeping.
DROPPED = {
    *("layer1_size", "min_alpha_yet_reached", "model_trimmed_post_training", "next_index", "mapfile_path"),
    *("compatible_hash", "num_ngram_vectors", "iter", "callbacks", "hashfxn"),
}
#: Only under these names does gensim compress the side files too, as .npz.
SUFFIXES_WITH_NPZ = (".gz", ".bz2")
#: The arrays that have a row for each key, or else one value for all.
PER_KEY_ARRAYS = ("vectors", "vectors_lockf", "vectors_vocab", "vectors_vocab_lockf")
#: The key whose vector gensim's `dm_concat` takes beyond the ends of a sentence.
PADDING_KEY = "\0"


def _read_npy(file: IO[bytes], path: str, mmap: str | None) -> np.ndarray:
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError(f"{path} is not an array as gensim writes them")
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "biuf":
        raise ValueError(f"{path} does not hold numbers")
    stored_shape = shape[::-1] if fortran_order else shape
    if mmap and is_plain_file(file):
        array = map_array(file, dtype, stored_shape, path, mmap)
    else:
        array = read_array(file, dtype, stored_shape, path)
    return array.T if fortran_order else array


class _Object:
    """One of gensim's objects. The names of its side files begin with `stem` and end in `suffix`."""

    def __init__(self, record: Record, stem: str, suffix: str, mmap: str | None) -> None:
        self.state: Fields = dict(record.state.items())
        self.stem = stem
        self.suffix = suffix
        self.mmap = mmap

    def __contains__(self, name: str) -> bool:
        return name in self.state

    def child(self, name: str) -> _Object:
        """Give the object that an attribute holds."""
        return _Object(self.state[name], f"{self.stem}.{name}", self.suffix, self.mmap)

    def get(self, *names: str) -> Any:
        """Give the first of these attributes that is there. Only names given here become file names."""
        for name in names:
            if name in self.state.get("__numpys", ()):
                return self._side_array(f"{self.stem}.{name}{self.suffix}")
            if self.state.get(name) is not None:
                return plain(self.state[name])
        return None

    def _side_array(self, path: str) -> np.ndarray:
        member = "val.npy" if self.suffix == ".npz" else None
        try:
            with reading(path, member) as file:
                return _read_npy(file, path, self.mmap)
        except FileNotFoundError:
            raise FileNotFoundError(
                f"{path} is missing: gensim keeps large arrays in files beside the model"
            ) from None

    def settings(self) -> Fields:
        """Give the attributes that are single numbers or texts."""
        values = {name: plain(value) for name, value in self.state.items() if name not in DROPPED}
        return {name: value for name, value in values.items() if isinstance(value, str | int | float | None)}


def _keys(source: _Object) -> list[Hashable]:
    if "index_to_key" in source:
        keys = source.get("index_to_key")
    elif "doctags" in source:  # The documents of gensim 3: first those with numbers, then those with names.
        row_count = len(source.get("vectors_docs", "doctag_syn0"))
        numbers = range(min(source.get("max_rawint") + 1, row_count))
        keys = [*numbers, *source.get("offset2doctag")]
    else:
        keys = source.get("index2word", "index2entity")
    if set(map(type, keys)) <= {str}:
        return list(keys)
    return list(map(plain_key, keys))


def _key_attributes(source: _Object, keys: list[Hashable]) -> dict[str, np.ndarray]:
    """gensim 4 keeps an array for each attribute, and gensim 3 an object for each key."""
    attributes = {}
    if "index_to_key" in source:
        attributes = {name: plain(values) for name, values in source.state.get("expandos", {}).items()}
    elif "doctags" not in source and keys:
        entries = {plain_key(key): entry.state for key, entry in source.state["vocab"].items()}
        for name in "count", "code", "point":
            if name in entries[keys[0]]:
                attributes[name] = np.fromiter((plain(entries[key].get(name)) for key in keys), object)
    attributes.pop("sample_int", None)
    if "count" in attributes:
        attributes["count"] = np.array([count or 0 for count in attributes["count"].tolist()], np.int64)
    return attributes


def _all_buckets(source: _Object) -> np.ndarray:
    """Give a row for every bucket. Some releases kept rows only for the n-grams that training met."""
    stored: np.ndarray = source.get("vectors_ngrams")
    row_of = {plain(bucket): plain(row) for bucket, row in (source.get("hash2index") or {}).items()}
    if len(stored) == source.get("bucket") and all(bucket == row for bucket, row in row_of.items()):
        return stored
    rows = np.zeros((source.get("bucket"), stored.shape[1]), np.float32)
    rows[list(row_of)] = stored[list(row_of.values())]
    return rows


def _subword_fields(source: _Object) -> Fields:
    fields = {name: source.get(name) for name in ("min_n", "max_n", "bucket", "vectors_vocab")}
    fields["vectors_ngrams"] = _all_buckets(source)
    if "index_to_key" in source:
        fields |= {name: source.get(name) for name in ("vectors_vocab_lockf", "vectors_ngrams_lockf")}
    return fields


def _drop_spare_rows(fields: Fields, source: _Object) -> None:
    """Remove the rows that gensim set aside and never filled. It lists their keys as None."""
    keys = fields["index_to_key"]
    row_of_none = plain((source.get("key_to_index") or {}).get(None))
    rows = [row for row, key in enumerate(keys) if key is not None or row == row_of_none]
    fields["index_to_key"] = [keys[row] for row in rows]
    spare_rows_are_last = rows == list(range(len(rows)))
    for name in PER_KEY_ARRAYS:
        if name in fields and len(fields[name]) == len(keys):
            # A slice leaves a mapped array mapped.
            fields[name] = fields[name][: len(rows)] if spare_rows_are_last else fields[name][rows]
    for name, values in fields["expandos"].items():
        fields["expandos"][name] = values[[row for row in rows if row < len(values)]]


def _vectors(source: _Object) -> Saved:
    keys = _keys(source)
    matrix_names = ("vectors_docs", "doctag_syn0") if "doctags" in source else ("vectors", "syn0")
    fields: Fields = {
        "index_to_key": keys,
        "expandos": _key_attributes(source, keys),
        "vectors": source.get(*matrix_names),
        "vectors_lockf": source.get("vectors_lockf"),
    }
    kind = "KeyedVectors"
    if source.get("compatible_hash"):
        kind = "FastTextKeyedVectors"
        fields |= _subword_fields(source)
    elif "min_n" in source:
        logger.warning("this model hashes n-grams unlike fastText, so only its words' vectors are loaded")
    fields = {name: value for name, value in fields.items() if value is not None}
    if None in keys:
        _drop_spare_rows(fields, source)
    # Of a key that it lists twice, gensim answers with the last row.
    fields["index_to_key"] = numbered_repeats(fields["index_to_key"][::-1], source.stem)[::-1]
    return Saved(kind, fields)


def _tree_fields(inner_nodes: np.ndarray, codes: np.ndarray, points: np.ndarray) -> Fields:
    """Renumber the Huffman tree: gensim's root is its last inner node, and here it is the first.

    For each word, `points` has the inner nodes on its path, and `codes` the branch taken at each.
    """
    root = len(codes) - 2
    no_path = np.zeros(0, np.int32)
    branches = [path if isinstance(path, np.ndarray) else no_path for path in codes]
    nodes = [path if isinstance(path, np.ndarray) else no_path for path in points]
    renumbered_nodes = root - np.concatenate(nodes).astype(np.int32)
    steps = 2 * renumbered_nodes + np.concatenate(branches).astype(np.int32)
    starts = np.cumsum([0, *map(len, branches)], dtype=np.int64)
    matrix = np.concatenate([inner_nodes[: root + 1][::-1], inner_nodes[root + 1 :]])
    return {"syn1": matrix, "tree": (starts, steps)}


def _model_kind(source: _Object) -> str:
    if "dm_concat" in source:
        return "Doc2Vec"
    return "FastText" if "word_ngrams" in source else "Word2Vec"


def _model(source: _Object) -> Saved:
    kind = _model_kind(source)
    wv = _vectors(source.child("wv"))
    codes = wv.fields["expandos"].pop("code", None)
    points = wv.fields["expandos"].pop("point", None)
    if kind == "FastText" and wv.kind == "KeyedVectors":
        return wv
    # gensim 3 spread a model's attributes over these objects.
    parts = [source.child(name) for name in ("vocabulary", "trainables") if name in source]
    fields: Fields = {}
    for part in *parts, source:
        fields |= part.settings()
    fields["wv"] = wv
    fields["corpus_total_words"] = source.get("corpus_total_words")
    fields["epochs"] = source.get("epochs", "iter")
    weights = parts[-1] if parts else source
    output_matrix = weights.get("syn1neg")
    if output_matrix is not None:
        fields["syn1neg"] = output_matrix
    inner_nodes = weights.get("syn1")
    if inner_nodes is not None and codes is not None:
        fields |= _tree_fields(inner_nodes, codes, points)
    if kind == "Doc2Vec":
        fields["dv"] = _vectors(source.child("dv" if "dv" in source else "docvecs"))
        words = wv.fields["index_to_key"]
        if fields["dm_concat"] and PADDING_KEY in words:
            fields["padding"] = wv.fields["vectors"][[words.index(PADDING_KEY)]]
    return Saved(kind, fields)


def _phrases(source: _Object) -> Saved:
    is_gensim_4 = "connector_words" in source

    def text(value: object) -> str:
        """gensim 3 kept words as bytes, and a frozen phrase as a tuple of them."""
        if isinstance(value, tuple):
            return text(source.state["delimiter"]).join(map(text, value))
        return plain(value) if is_gensim_4 else as_bytes(value).decode()

    def score(value: object) -> object:
        """Some releases kept a count before the score."""
        return plain(value[1] if isinstance(value, tuple) else value)

    scoring = source.state.get("scoring", "default")
    fields = source.settings() | {
        "delimiter": text(source.state["delimiter"]),
        "connector_words": frozenset(map(text, source.get("connector_words", "common_terms") or ())),
        "scoring": scoring if isinstance(scoring, str) else SCORERS.get(last_name(scoring)),
    }
    if "phrasegrams" in source:
        fields["phrasegrams"] = {text(key): score(value) for key, value in source.get("phrasegrams").items()}
        return Saved("FrozenPhrases", fields)
    counts = source.get("vocab")
    fields["vocab"] = (list(map(text, counts)), np.fromiter(map(plain, counts.values()), np.int64))
    return Saved("Phrases", fields)


def is_gensims(record: Record) -> bool:
    """Know an object by its attributes, so that those of users' subclasses open too."""
    return isinstance(record.state, dict) and not TELLING_ATTRIBUTES.isdisjoint(record.state)


def read(record: Record, path: FilePath, mmap: str | None) -> Saved:
    """Describe the object in the pickle at `path` as fastvec's file would. `mmap` maps its side files."""
    name = os.fspath(path)
    source = _Object(record, name, ".npz" if name.endswith(SUFFIXES_WITH_NPZ) else ".npy", mmap)
    if "wv" in source:
        return _model(source)
    return _phrases(source) if "delimiter" in source else _vectors(source)
