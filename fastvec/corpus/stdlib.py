"""English that every Python has at hand: its standard library's docstrings and comments."""

import os
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

LEFT_OUT = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings", "pydoc_data"}
# A pattern finds these many times faster than a parser, and a rare mistake does a demo no harm.
PROSE = re.compile(r'""".*?"""|#[^\n]*(?:\n[ \t]*#[^\n]*)*', re.DOTALL)
WORD = re.compile(r"[a-z]{2,}|\ba\b")


def standard_library_sentences() -> Iterator[list[str]]:
    """Yield each docstring or run of comments, as lower-case words."""
    for folder, subfolders, names in os.walk(sysconfig.get_path("stdlib")):
        subfolders[:] = sorted(set(subfolders) - LEFT_OUT)
        for name in sorted(names):
            if name.endswith(".py"):
                source = Path(folder, name).read_text("utf-8", "replace")
                yield from (WORD.findall(prose.lower()) for prose in PROSE.findall(source))
