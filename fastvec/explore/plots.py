"""A map of words, and the loss curve."""

from collections.abc import Iterable
from typing import Any

from fastvec.explore.figures import BLUE, PICTURES, check_picture, draw_map, drawing
from fastvec.explore.maps import settings_of, word_map
from fastvec.explore.page import write_page
from fastvec.io.paths import FilePath, plain_suffix


def plot_words(
    model: Any,
    path: FilePath | None = None,
    *,
    words: Iterable[Any] | None = None,
    highlight: Iterable[Any] = (),
    count: int = 300,
    method: str = "tsne",
    seed: int = 0,
) -> Any:
    """Draw `words`, or else the `count` commonest and the neighbours of those to `highlight`.

    `path` ends in .png, .svg or .pdf, or in .html for a page with zoom and search. Returns matplotlib's
    figure, or None for a page.
    """
    check_picture(path, (*PICTURES, ".html"))
    found = word_map(model, words, highlight, count, method, seed)
    if path is not None and plain_suffix(path) == ".html":
        write_page(found, path)
        return None
    return draw_map(found, path)


def plot_loss(model: Any, path: FilePath | None = None) -> Any:
    """Draw each epoch's mean loss, and return matplotlib's figure."""
    check_picture(path)
    if not getattr(model, "loss_history", None):
        raise ValueError(f"this {type(model).__name__} has no losses: only a model that fastvec trained has")
    with drawing(path, (8, 4.5), settings_of(model)) as figure:
        axes, losses = figure.add_subplot(xlabel="epoch", ylabel="mean loss"), model.loss_history
        axes.plot(range(1, len(losses) + 1), losses, color=BLUE, marker="o" if len(losses) <= 50 else None)
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure
