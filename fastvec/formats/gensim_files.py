"""Objects that gensim 3 and 4 saved: a pickle, and large arrays in files beside it."""

import logging
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.formats import inert_pickle
from fastvec.formats.inert_pickle import Record, as_bytes, last_name, plain
from fastvec.formats.saved import DamagedFileError, Saved, damage_in, read_array
from fastvec.io.paths import FilePath, is_compressed
from fastvec.io.reading import reading

logger = logging.getLogger(__name__)

# gensim's scratch values and its bookkeeping.
DROPPED = {
    *("layer1_size", "min_alpha_yet_reached", "model_trimmed_post_training", "next_index", "mapfile_path"),
    *("compatible_hash", "num_ngram_vectors", "iter", "callbacks", "hashfxn"),
}
SUBWORD_ARRAYS = ("vectors_vocab", "vectors_ngrams")
SCORERS = {"original_scorer": "default", "npmi_scorer": "npmi"}


class _Object:
    """One of gensim's objects. Its arrays and its children lie under the name `stem`."""

    def __init__(self, record: Any, stem: str, compressed: bool, mmap: str | None) -> None:
        self.state: dict[str, Any] = dict(record.state.items())
        self.stem, self.compressed, self.mmap = stem, compressed, mmap

    def child(self, name: str) -> "_Object":
        return _Object(self.state[name], f"{self.stem}.{name}", self.compressed, self.mmap)

    def get(self, *names: str) -> Any:
        """The first of these attributes that is there. Only names given here become file names."""
        for name in names:
            if name in self.state.get("__numpys", ()):
                return self._side_array(f"{self.stem}.{name}.np{'z' if self.compressed else 'y'}")
            if self.state.get(name) is not None:
                return plain(self.state[name])
        return None

    def _side_array(self, path: str) -> NDArray[Any]:
        try:
            with reading(path, "val.npy" if self.compressed else None) as file:
                if np.lib.format.read_magic(file) != (1, 0):
                    raise ValueError(f"{path} is not an array as gensim writes them")
                shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
                if dtype.kind not in "biuf":
                    raise ValueError(f"{path} does not hold numbers")
                if self.mmap and not self.compressed:
                    return np.asarray(np.load(path, self.mmap))  # type: ignore[arg-type]
                return read_array(file, dtype, shape[::-1]).T if fortran else read_array(file, dtype, shape)
        except FileNotFoundError:
            raise FileNotFoundError(
                f"{path} is missing: gensim keeps large arrays in files beside the model"
            ) from None

    def settings(self) -> dict[str, Any]:
        values = {name: plain(value) for name, value in self.state.items() if name not in DROPPED}
        return {name: value for name, value in values.items() if isinstance(value, str | int | float | None)}


def _keys_and_attributes(source: _Object) -> tuple[list[Any], dict[str, Any]]:
    if "index_to_key" in source.state:
        attributes = {name: plain(values) for name, values in source.state.get("expandos", {}).items()}
        return list(source.get("index_to_key")), attributes
    if "doctags" in source.state:
        numbered = range(min(source.get("max_rawint") + 1, len(source.get("vectors_docs", "doctag_syn0"))))
        return [*numbered, *source.get("offset2doctag")], {}
    keys = list(source.get("index2word", "index2entity"))
    entries = {plain(key): entry.state for key, entry in source.state["vocab"].items()}
    columns = {
        name: np.fromiter((plain(entries[plain(key)].get(name)) for key in keys), object)
        for name in ("count", "code", "point")
        if keys and name in entries[plain(keys[0])]
    }
    return keys, columns


def _all_buckets(source: _Object, packed: NDArray[Any]) -> NDArray[Any]:
    """Some releases kept rows only for the n-grams that training met."""
    places = {plain(bucket): plain(row) for bucket, row in (source.get("hash2index") or {}).items()}
    if len(packed) == source.get("bucket") and all(bucket == row for bucket, row in places.items()):
        return packed
    rows = np.zeros((source.get("bucket"), packed.shape[1]), np.float32)
    rows[list(places)] = packed[list(places.values())]
    return rows


def _vectors(source: _Object) -> Saved:
    keys, attributes = _keys_and_attributes(source)
    keys = keys if set(map(type, keys)) <= {str} else [plain(key) for key in keys]
    if not set(map(type, keys)) <= {str, bytes, int, float, tuple, type(None)}:
        raise ValueError("its keys are objects of a class that only its author's program has")
    attributes.pop("sample_int", None)
    if "count" in attributes:
        attributes["count"] = np.array([count or 0 for count in attributes["count"].tolist()], np.int64)
    fields = {"index_to_key": keys, "expandos": attributes}
    names = ("vectors_docs", "doctag_syn0") if "doctags" in source.state else ("vectors", "syn0")
    arrays = {"vectors": source.get(*names), "vectors_lockf": source.get("vectors_lockf")}
    subwords = bool(source.get("compatible_hash"))
    if subwords:
        arrays |= {name: source.get(name) for name in SUBWORD_ARRAYS}
        arrays["vectors_ngrams"] = _all_buckets(source, arrays["vectors_ngrams"])
        if "index_to_key" in source.state:
            arrays |= {f"{name}_lockf": source.get(f"{name}_lockf") for name in SUBWORD_ARRAYS}
        fields |= {name: source.get(name) for name in ("min_n", "max_n", "bucket")}
    elif "min_n" in source.state:
        logger.warning("this model hashes n-grams unlike fastText, so only its words' vectors are loaded")
    fields |= {name: array for name, array in arrays.items() if array is not None}
    return Saved("FastTextKeyedVectors" if subwords else "KeyedVectors", fields)


def _tree(rows: NDArray[Any], codes: Any, points: Any) -> dict[str, Any]:
    """gensim's root is its last inner node, and here it is the first."""
    last = len(codes) - 2
    codes, points = (
        [path if isinstance(path, np.ndarray) else [] for path in paths] for paths in (codes, points)
    )
    steps = 2 * (last - np.concatenate(points).astype(np.int32)) + np.concatenate(codes).astype(np.int32)
    starts = np.cumsum([0, *map(len, codes)], dtype=np.int64)
    return {"syn1": np.concatenate([rows[: last + 1][::-1], rows[last + 1 :]]), "tree": (starts, steps)}


def _model(kind: str, source: _Object) -> Saved:
    wv = _vectors(source.child("wv"))
    codes, points = (wv.fields["expandos"].pop(name, None) for name in ("code", "point"))
    if kind == "FastText" and wv.kind == "KeyedVectors":
        return wv
    parts = [source.child(name) for name in ("vocabulary", "trainables") if name in source.state]
    fields = {name: value for part in [*parts, source] for name, value in part.settings().items()}
    fields |= {
        "corpus_total_words": source.get("corpus_total_words"),
        "wv": wv,
        "epochs": source.get("epochs", "iter"),
    }
    weights = parts[-1] if parts else source
    if (noise_rows := weights.get("syn1neg")) is not None:
        fields["syn1neg"] = noise_rows
    if (tree_rows := weights.get("syn1")) is not None and codes is not None:
        fields |= _tree(tree_rows, codes, points)
    if kind == "Doc2Vec":
        fields["dv"] = _vectors(source.child("dv" if "dv" in source.state else "docvecs"))
        if fields["dm_concat"] and "\0" in (keys := wv.fields["index_to_key"]):
            fields["padding"] = wv.fields["vectors"][[keys.index("\0")]]
    return Saved(kind, fields)


def _phrases(source: _Object) -> Saved:
    modern = "connector_words" in source.state

    def text(value: Any) -> Any:
        if isinstance(value, tuple):
            return text(source.state["delimiter"]).join(map(text, value))
        return plain(value) if modern else as_bytes(value).decode()

    scoring = source.state.get("scoring", "default")
    fields = source.settings() | {
        "delimiter": text(source.state["delimiter"]),
        "connector_words": frozenset(map(text, source.get("connector_words", "common_terms") or ())),
        "scoring": scoring if isinstance(scoring, str) else SCORERS.get(last_name(scoring)),
    }
    if "phrasegrams" in source.state:
        scores = source.get("phrasegrams").items()
        fields["phrasegrams"] = {text(key): plain(s[1] if isinstance(s, tuple) else s) for key, s in scores}
        return Saved("FrozenPhrases", fields)
    counts = source.get("vocab")
    return Saved(
        "Phrases",
        fields | {"vocab": (list(map(text, counts)), np.fromiter(map(plain, counts.values()), np.int64))},
    )


def read(data: bytes, path: FilePath, mmap: str | None) -> Saved:
    """Objects are known by their attributes, so that those of users' subclasses open too."""
    with damage_in(os.fspath(path)):
        record = inert_pickle.read(data)
        del data
        state = record.state if isinstance(record, Record) and isinstance(record.state, dict) else {}
        if not state.keys() & {"wv", "index_to_key", "index2word", "delimiter"} or record.name.startswith(
            "fastvec"
        ):
            raise DamagedFileError(
                f"{os.fspath(path)} is not a vector file: it is a pickle of "
                f"{getattr(record, 'name', type(record).__name__)}, "
                "not of gensim's word2vec, fastText, doc2vec, vectors or phrases"
            )
        source = _Object(record, os.fspath(path), is_compressed(path), mmap)
        if "wv" in state:
            kind = "Doc2Vec" if "dm_concat" in state else "FastText" if "word_ngrams" in state else "Word2Vec"
            return _model(kind, source)
        return _phrases(source) if "delimiter" in state else _vectors(source)
