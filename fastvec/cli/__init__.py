"""The `fastvec` command: argument parsing and printing only.

Each command is a module with three functions. `add_arguments` describes its options, `files` declares
what it will read and write, and `run` does the work. The files are checked before any command runs.
"""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module

from fastvec import __version__
from fastvec._native import simd
from fastvec.cli.files import Files
from fastvec.core.display import showing_bars
from fastvec.core.messages import printable
from fastvec.core.signals import unwinding_on_sigterm
from fastvec.training.distributed.cluster import cluster_for

COMMANDS = (
    "demo", "train", "tune", "similar", "analogy", "evaluate", "search", "plot", "inspect",
    "phrases", "encode", "convert", "align", "info", "bench",
)  # fmt: skip
#: What bad input and a full machine raise. These are shown as one line, with no traceback.
USER_ERRORS = (
    ArithmeticError, EOFError, ImportError, LookupError, MemoryError, OSError, RuntimeError, TypeError,
    ValueError,
)  # fmt: skip
FAILED = 1
INTERRUPTED = 130


def build_parser(names: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    """Make the parser of these commands."""
    parser = argparse.ArgumentParser(prog="fastvec", description="Train and use word vectors.")
    parser.add_argument("--version", action="version", version=f"fastvec {__version__} ({simd.active()})")
    # For the commands that lack these options.
    parser.set_defaults(quiet=True, distributed=False)
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name in names:
        module = import_module(f"fastvec.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(files=module.files, run=module.run)
    return parser


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    # A command starts sooner without the others' modules.
    parser = build_parser(argv[:1] if argv and argv[0] in COMMANDS else COMMANDS)
    arguments, leftovers = parser.parse_known_args(argv)
    # The query may be empty, so argparse ends it at the first option and leaves later words over.
    if arguments.command == "search" and not any(word.startswith("-") for word in leftovers):
        arguments.query += leftovers
    elif leftovers:
        parser.error(f"unrecognized arguments: {' '.join(leftovers)}")
    return arguments


def _set_up_logging(quiet: bool) -> None:
    """Log progress in a batch job. On a terminal, the progress bar says what the log would."""
    if quiet or sys.stderr.isatty():
        logging.basicConfig(format="fastvec: %(message)s")
        logging.getLogger("fastvec").setLevel(logging.WARNING)
    else:
        logging.basicConfig(format="%(asctime)s %(message)s")
        logging.getLogger("fastvec").setLevel(logging.INFO)


def _check_and_run(arguments: argparse.Namespace) -> None:
    cluster = cluster_for(arguments.distributed)
    quiet = arguments.quiet or cluster.rank > 0
    _set_up_logging(quiet)
    with cluster.together(), showing_bars(False if quiet else None):
        files: Files = arguments.files(arguments)
        cluster.broadcast(files.check)  # Only the first rank writes, so only it need see the folders.
        # A table that is printed must not end up inside an output.
        with redirect_stdout(sys.stderr if files.writes_to_stdout() else sys.stdout):
            arguments.run(arguments)


def _message(error: Exception) -> str:
    if isinstance(error, KeyError) and error.args:
        return str(error.args[0])  # Its own text is in quotes.
    if isinstance(error, MemoryError):
        return str(error) or "out of memory"
    return str(error) or type(error).__name__


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, by default the program's arguments, and return its exit status."""
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with unwinding_on_sigterm():
            _check_and_run(arguments)
            sys.stdout.flush()  # Here, so that a full disk or a closed pipe is reported like any error.
    except KeyboardInterrupt:
        print("fastvec: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout again as it exits, and would complain of the pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except USER_ERRORS as error:
        print(f"fastvec: {printable(_message(error))}", file=sys.stderr)
        return FAILED
    return 0
