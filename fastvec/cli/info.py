"""Check a file, and say what it holds."""

import argparse
from typing import Any

from fastvec.cli import output, stored
from fastvec.corpus import Corpus
from fastvec.vectors import KeyedVectors

FIRST_KEYS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    stored.add_input(parser)
    output.add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    loaded = stored.open_input(arguments, mmap=None)
    facts: dict[str, Any] = {"kind": type(loaded).__name__}
    if isinstance(vectors := getattr(loaded, "wv", loaded), KeyedVectors):
        facts |= {
            "keys": len(vectors),
            "vector_size": vectors.vector_size,
            "first_keys": vectors.index_to_key[:FIRST_KEYS],
        }
    if isinstance(loaded, Corpus):
        facts |= {"sentences": len(loaded), "tokens": loaded.token_count, "words": len(loaded.counts)}
    if preprocessing := getattr(vectors, "preprocessing", None):
        facts["preprocessing"] = repr(preprocessing)
    facts |= {
        name: value
        for name, value in vars(loaded).items()
        if name[0] != "_" and isinstance(value, str | int | float)
    }
    if arguments.json:
        output.print_json(facts)
    else:
        output.print_rows([{"name": name, "value": str(value)} for name, value in facts.items()], False)
