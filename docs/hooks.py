"""Generates the pages of the manual that are not written by hand. MkDocs calls these functions."""

import argparse
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from public_api import public_objects

from fastvec.cli import build_parser

README = Path(__file__).parents[1] / "README.md"
#: A row of the README's table of pages.
PAGE_ROW = re.compile(r"^\| \[(?P<title>[^]]+)\]\(docs/(?P<file>[^)]+)\)", re.MULTILINE)
#: A link from a page to a file of the repository that is not part of the manual.
SOURCE_LINK = re.compile(r"\[(?P<text>[^]]+)\]\(\.\./(?P<path>[^)]+)\)")


def _home_page() -> str:
    return README.read_text("utf-8").replace("](docs/", "](")


def _commands_page() -> str:
    actions = build_parser()._actions
    (commands,) = (action for action in actions if isinstance(action, argparse._SubParsersAction))
    sections = [
        f"## {name}\n\n```text\n{parser.format_help()}```" for name, parser in commands.choices.items()
    ]
    return "\n\n".join(["# Command options", *sections])


def on_config(config: MkDocsConfig) -> None:
    """Order the guide as the README does, and follow it with the reference."""
    rows = PAGE_ROW.finditer(README.read_text("utf-8"))
    guide = [{row["title"]: row["file"]} for row in rows]
    modules: dict[str, list[dict[str, str]]] = {}
    for path in public_objects():
        module, _, name = path.rpartition(".")
        modules.setdefault(module, []).append({name: f"reference/{path}.md"})
    reference = [{"Command options": "reference/commands.md"}]
    reference += [{module: pages} for module, pages in modules.items()]
    config.nav = [{"Home": "index.md"}, {"Guide": guide}, {"Reference": reference}]


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the home page, the commands' options, and a page for each public class and function."""
    pages = {"index.md": _home_page(), "reference/commands.md": _commands_page()}
    for path in public_objects():
        pages[f"reference/{path}.md"] = f"::: {path}"
    for name, content in pages.items():
        files.append(File.generated(config, name, content=content))


def on_page_markdown(markdown: str, **context: object) -> str:
    """Name a file of the repository instead of linking to it, since the built manual does not hold it."""
    return SOURCE_LINK.sub(r"\g<text> (`\g<path>` in the repository)", markdown)
