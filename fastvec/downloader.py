"""Pretrained vectors from the Hugging Face Hub, converted once to fastvec's format."""

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple, overload

from fastvec.core.messages import near_spellings
from fastvec.core.optional import optional_module
from fastvec.core.signals import unwinding_on_sigterm
from fastvec.formats.saved import DamagedFileError
from fastvec.io.drafts import draft_of
from fastvec.io.paths import FilePath, resolved
from fastvec.io.writing import check_writable, remove_drafts
from fastvec.vectors import KeyedVectors, loading


class Source(NamedTuple):
    """A repository on the Hub, and the files to fetch from it. The first is the one to open."""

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
    "glove-common-crawl-42B-300": Source("stanfordnlp/glove", ("glove.42B.300d.zip",)),
    "glove-common-crawl-840B-300": Source("stanfordnlp/glove", ("glove.840B.300d.zip",)),
    "fasttext-en-300": Source("facebook/fasttext-en-vectors", ("model.bin",)),
}


def cache_folder() -> Path:
    """Say where downloaded vectors are kept.

    Returns
    -------
    Path
        The folder that `FASTVEC_CACHE` names, or else one in the system's place for caches. On Linux that
        is ~/.cache/fastvec.
    """
    import platformdirs  # Late, so that importing fastvec stays quick.

    chosen = os.environ.get("FASTVEC_CACHE") or platformdirs.user_cache_dir("fastvec", appauthor=False)
    return Path(resolved(chosen))


def _source(name: str) -> Source:
    if name not in SOURCES:
        raise ValueError(
            f"there are no pretrained vectors named {name!r}.{near_spellings(name, SOURCES)} "
            f"The names are {', '.join(SOURCES)}. Corpora are not offered."
        )
    return SOURCES[name]


def info(name: str | None = None, show_only_latest: bool = True, name_only: bool = False) -> dict[str, Any]:
    """Describe the pretrained vectors on offer, without using the network.

    Parameters
    ----------
    name : str, optional
        The vectors to describe. By default, all.
    show_only_latest : bool
        gensim's argument, which has no effect.
    name_only : bool
        Without `name`, list just the names.

    Returns
    -------
    dict
        For one name, its "repository", its "files" and a link to "read_more". Otherwise "models" holds
        that for each name, and "corpora" is empty.

    Raises
    ------
    ValueError
        If no vectors have that name.

    Examples
    --------
    >>> from fastvec import downloader
    >>> downloader.info("glove-twitter-25")["repository"]
    'fse/glove-twitter-25'
    """
    if name is not None:
        source = _source(name)
        return {
            "name": name,
            "repository": source.repository,
            "files": source.files,
            "read_more": [f"https://huggingface.co/{source.repository}"],
        }
    if name_only:
        return {"corpora": [], "models": list(SOURCES)}
    return {"corpora": {}, "models": {name: info(name) for name in SOURCES}}


def _download(source: Source, target: Path) -> None:
    """Fetch into a draft's folder, so that gigabytes are not left behind however the process ends."""
    hub = optional_module("huggingface_hub", "hub")
    target.parent.mkdir(parents=True, exist_ok=True)
    check_writable(target)
    remove_drafts(target)
    with unwinding_on_sigterm(), draft_of(target) as folder:
        paths = [hub.hf_hub_download(source.repository, name, local_dir=folder) for name in source.files]
        # Text from the web leaves a few keys with bad bytes, which the user has no way to mend here.
        loading.load(paths[0], kind=KeyedVectors, mmap="r", errors="backslashreplace").save(target)


@overload
def load(name: str, return_path: Literal[False] = False) -> KeyedVectors: ...
@overload
def load(name: str, return_path: Literal[True]) -> str: ...
@overload
def load(name: str, return_path: bool) -> KeyedVectors | str: ...


def load(name: str, return_path: bool = False) -> KeyedVectors | str:
    """Open pretrained vectors, downloading them on first use.

    The cached file is checked and then mapped, so processes share one copy in memory. Changes to the
    vectors never reach the file.

    Parameters
    ----------
    name : str
        One of the names that `info` lists, such as "glove-wiki-gigaword-50".
    return_path : bool
        Return the cached file's path instead of opening it.

    Returns
    -------
    KeyedVectors or str
        The vectors, or their path.

    Raises
    ------
    ValueError
        If no vectors have that name, or the cached file is damaged.
    ImportError
        If they must be downloaded and the extra `hub` is not installed.
    OSError
        If the download fails.
    """
    source = _source(name)
    path = cache_folder() / f"{name}.fastvec"
    if not path.exists():
        _download(source, path)
    if return_path:
        return str(path)
    try:
        return loading.load(path, kind=KeyedVectors, mmap="c", verify=True)
    except DamagedFileError as error:
        raise DamagedFileError(f"{error}. Delete that file, and it will be downloaded again") from error


def path_of(name_or_path: FilePath) -> FilePath:
    """Find the file that an argument means: itself, or else that of the pretrained vectors so named.

    Parameters
    ----------
    name_or_path : path
        A file, or one of the names that `info` lists. A file of that name comes first.

    Returns
    -------
    path
        What `fastvec.load` can open. Pretrained vectors are downloaded if need be.
    """
    if name_or_path in SOURCES and not os.path.exists(name_or_path):
        return load(os.fspath(name_or_path), return_path=True)
    return name_or_path


def vectors_from(given: object, argument: str) -> KeyedVectors:
    """Get the vectors for an argument that takes them in any form.

    Parameters
    ----------
    given : model, KeyedVectors, path or str
        The vectors, a model that has them, their file, or a pretrained name. A file is checked and mapped.
    argument : str
        The argument's name, for errors.

    Returns
    -------
    KeyedVectors
        The vectors, not copied.

    Raises
    ------
    ValueError
        If `given` has no word vectors, or its file is damaged.
    """
    if isinstance(given, str | os.PathLike):
        given = loading.load(path_of(given), mmap="r", verify=True)
    return loading.vectors_of(given, argument)
