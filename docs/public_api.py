"""Lists fastvec's public classes and functions, for the manual's reference and for the tests."""

import inspect
from importlib import import_module
from types import ModuleType

#: Everything that these export is public. An object is listed under the first that has it.
PUBLIC_MODULES = (
    "fastvec",
    "fastvec.explore",
    "fastvec.features",
    "fastvec.utils",
    "fastvec.models.callbacks",
    "fastvec.models.word2vec",
    "fastvec.models.doc2vec",
    "fastvec.models.fasttext",
    "fastvec.models.keyedvectors",
    "fastvec.models.phrases",
)
#: What the manual shows from modules that are otherwise internal.
PUBLIC_NAMES = (
    "fastvec.auto.search.Trial",
    "fastvec.corpus.opening.open_corpus",
    "fastvec.downloader.info",
    "fastvec.downloader.load",
    "fastvec.explore.search.Hit",
    "fastvec.models.exporting.check_save",
    "fastvec.vectors.alignment.Change",
)


def _exported_names(module: ModuleType) -> list[str]:
    if hasattr(module, "__all__"):
        # gensim has two names for some things. The one that a thing was defined with comes first.
        return sorted(
            module.__all__, key=lambda name: getattr(getattr(module, name), "__name__", name) != name
        )
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]


def public_objects() -> dict[str, object]:
    """Map the import path of each public class and function to the object."""
    paths = [
        f"{module}.{name}" for module in PUBLIC_MODULES for name in _exported_names(import_module(module))
    ]
    found: dict[str, object] = {}
    for path in [*paths, *PUBLIC_NAMES]:
        module, _, name = path.rpartition(".")
        value = getattr(import_module(module), name)
        if (inspect.isclass(value) or inspect.isroutine(value)) and value not in found.values():
            found[path] = value
    return found
