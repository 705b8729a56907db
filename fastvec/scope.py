"""Says so when a program asks for a part of gensim that fastvec leaves out."""

import sys
from typing import Any, NoReturn

LEFT_OUT = {
    "corpora", "similarities", "matutils", "parsing", "topic_coherence",
    "ldamodel", "ldamulticore", "ldaseqmodel", "lsimodel", "hdpmodel", "atmodel", "authortopicmodel", "nmf",
    "tfidfmodel", "logentropymodel", "rpmodel", "coherencemodel", "ensemblelda", "okapibm25model",
}  # fmt: skip


def _refuse_left_out(package: str, name: str) -> None:
    if name.lower() in LEFT_OUT:
        raise ModuleNotFoundError(
            f"{package} has no {name}: fastvec is for embeddings, and topic models and their tools are out "
            "of its scope. Import that part from gensim, which can be used beside it."
        )


def missing(package: str, name: str) -> NoReturn:
    _refuse_left_out(package, name)
    raise AttributeError(f"module {package!r} has no attribute {name!r}")


class _Finder:
    """Asked last, about modules that nothing else found."""

    @staticmethod
    def find_spec(full_name: str, *ignored: Any, **also: Any) -> None:
        package, _, name = full_name.rpartition(".")
        if getattr(sys.modules.get(package), "__name__", "") in ("fastvec", "fastvec.models"):
            _refuse_left_out(package, name)


sys.meta_path.append(_Finder())
