"""Check a file, and say what it holds."""

import argparse

from fastvec.cli import printing, vector_options
from fastvec.cli.files import Files
from fastvec.corpus import Corpus
from fastvec.explore import SentenceIndex
from fastvec.formats.saveable import Saveable
from fastvec.models.base import Model
from fastvec.models.word2vec import Word2Vec
from fastvec.vectors import KeyedVectors

KEYS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    vector_options.add_input(parser)
    printing.add_json_option(parser)


def files(arguments: argparse.Namespace) -> Files:
    """Declare what the command reads."""
    return Files(vector_options.inputs(arguments.vectors))


def _facts_about(loaded: Saveable) -> dict[str, object]:
    facts: dict[str, object] = {"kind": type(loaded).__name__}
    content = loaded.wv if isinstance(loaded, Model | SentenceIndex) else loaded
    if isinstance(content, KeyedVectors):
        facts["keys"] = len(content)
        facts["vector_size"] = content.vector_size
        facts["first_keys"] = content.index_to_key[:KEYS_SHOWN]
    if isinstance(content, Corpus):
        facts["sentences"] = len(content)
        facts["tokens"] = content.token_count
        facts["words"] = len(content.counts)
    if isinstance(content, KeyedVectors | Corpus) and content.preprocessing is not None:
        facts["preprocessing"] = repr(content.preprocessing)
    for name, value in vars(loaded).items():
        if not name.startswith("_") and isinstance(value, str | int | float):
            facts[name] = value
    if isinstance(loaded, Word2Vec):
        facts |= {f"run_{name}": value for name, value in loaded.latest_run.items()}
    return facts


def run(arguments: argparse.Namespace) -> None:
    """Print the file's kind, size and settings."""
    facts = _facts_about(vector_options.open_file(arguments.vectors, arguments))
    if arguments.json:
        printing.print_json(facts)
    else:
        printing.print_table([{"name": name, "value": str(value)} for name, value in facts.items()])
