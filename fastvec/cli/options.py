"""Options and kinds of value that several commands have."""

import argparse
from collections.abc import Mapping

#: A parser, or a group of its options.
type OptionGroup = argparse.ArgumentParser | argparse._ArgumentGroup


def comma_separated(text: str) -> list[str]:
    """Split the value of an option such as --watch king,queen."""
    items = [item.strip() for item in text.split(",")]
    return [item for item in items if item]


def count(text: str) -> int:
    """Parse a whole number that is not negative."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 up, not {text!r}")
    return int(text)


def add_topn(parser: argparse.ArgumentParser, default: int, what: str) -> None:
    """Add -n, for the number of results. `what` says what they are."""
    parser.add_argument(
        "-n", "--topn", type=count, default=default, metavar="N", help=f"{what} (default: {default})"
    )


def add_decoding(group: OptionGroup) -> None:
    """Add --encoding and --errors."""
    group.add_argument("--encoding", default="utf-8", help="encoding of text (default: utf-8)")
    group.add_argument(
        "--errors", default="strict", help="what to do with bad bytes: strict, replace or ignore"
    )


def flag_of(name: str) -> str:
    """Give the option for an argument of this name."""
    return "--" + name.replace("_", "-")


def as_words(values: Mapping[str, object]) -> list[str]:
    """Write arguments as the words of a command. True stands for an option alone, and None for none."""
    words = []
    for name, value in values.items():
        if value is not None:
            words += [flag_of(name)] if value is True else [flag_of(name), str(value)]
    return words
