"""The `fastvec` command: argument parsing and printing only."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from fastvec import __version__
from fastvec._native import simd
from fastvec.core.messages import printable

COMMANDS = (
    "demo", "train", "similar", "analogy", "evaluate", "search", "plot", "inspect",
    "phrases", "encode", "convert", "align", "info", "bench",
)  # fmt: skip
INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fastvec", description="Train and use word vectors.")
    parser.add_argument("--version", action="version", version=f"fastvec {__version__} ({simd.active()})")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"fastvec.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = build_parser()
    arguments, rest = parser.parse_known_args(argv)
    # argparse gives an optional positional argument up at the first option.
    if hasattr(arguments, "query") and not any(word.startswith("-") for word in rest):
        arguments.query += rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # On a terminal the progress bar says what the log would.
    batch = not sys.stderr.isatty() and not getattr(arguments, "quiet", True)
    logging.basicConfig(format="%(asctime)s %(message)s" if batch else "fastvec: %(message)s")
    logging.getLogger("fastvec").setLevel(logging.INFO if batch else logging.WARNING)
    try:
        arguments.run(arguments)
    except KeyboardInterrupt:
        print("fastvec: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OSError, EOFError, ValueError, RuntimeError, MemoryError, ImportError) as error:
        print(f"fastvec: {printable(str(error))}", file=sys.stderr)
        return 1
    return 0
