"""Pretrained vectors from the Hugging Face Hub, converted once to fastvec's format."""

import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from fastvec.core.messages import near_spellings
from fastvec.core.optional import optional_module
from fastvec.io.paths import FilePath
from fastvec.vectors import KeyedVectors, loading


class Source(NamedTuple):
    repository: str
    files: tuple[str, ...]


GENSIM_NAMES = (
    *(f"glove-wiki-gigaword-{size}" for size in (50, 100, 200, 300)),
    *(f"glove-twitter-{size}" for size in (25, 50, 100, 200)),
    "word2vec-google-news-300",
    "fasttext-wiki-news-subwords-300",
)
SOURCES = {
    **{name: Source(f"fse/{name}", (f"{name}.model", f"{name}.model.vectors.npy")) for name in GENSIM_NAMES},
    **{
        f"glove-common-crawl-{tokens}-300": Source("stanfordnlp/glove", (f"glove.{tokens}.300d.zip",))
        for tokens in ("42B", "840B")
    },
    "fasttext-en-300": Source("facebook/fasttext-en-vectors", ("model.bin",)),
}


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get("FASTVEC_CACHE") or Path(caches, "fastvec")).expanduser()


def _source(name: str) -> Source:
    if name not in SOURCES:
        raise ValueError(
            f"there are no pretrained vectors named {name!r}.{near_spellings(name, SOURCES)} "
            f"The names are {', '.join(SOURCES)}. Corpora are not offered."
        )
    return SOURCES[name]


def info(name: str | None = None, show_only_latest: bool = True, name_only: bool = False) -> dict[str, Any]:
    """Where the named vectors come from, or the same for all under "models"."""
    if name is not None:
        return {
            "name": name,
            **_source(name)._asdict(),
            "read_more": [f"https://huggingface.co/{_source(name).repository}"],
        }
    if name_only:
        return {"corpora": [], "models": list(SOURCES)}
    return {"corpora": {}, "models": {name: info(name) for name in SOURCES}}


def _convert(source: Source, target: Path) -> None:
    hub = optional_module("huggingface_hub", "hub")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".download") as folder:
        paths = [hub.hf_hub_download(source.repository, name, local_dir=folder) for name in source.files]
        loading.vectors_of(loading.load(paths[0], mmap="r"), source.repository).save(target)


def load(name: str, return_path: bool = False) -> Any:
    """The named vectors, downloaded on first use. They are mapped, so later calls return at once."""
    source, path = _source(name), cache_folder() / f"{name}.fastvec"
    if not path.exists():
        _convert(source, path)
    return str(path) if return_path else loading.load(path, mmap="c")


def path_of(name_or_path: FilePath) -> FilePath:
    """The file itself, or else that of the pretrained vectors with this name."""
    named = name_or_path in SOURCES and not os.path.exists(name_or_path)
    return load(os.fspath(name_or_path), return_path=True) if named else name_or_path


def vectors_from(given: Any, argument: str) -> KeyedVectors:
    """For an argument that takes a model, vectors, a file or a pretrained name."""
    if isinstance(given, str | os.PathLike):
        given = loading.load(path_of(given), mmap="r")
    return loading.vectors_of(given, argument)
