"""A map of words as a picture."""

import math
from typing import TYPE_CHECKING

from fastvec.core.optional import optional_module
from fastvec.explore.figures import BLACK, BLUE, RED, drawing
from fastvec.explore.maps import WordMap
from fastvec.io.paths import FilePath

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_LABEL_LENGTH = 30
#: No more labels than this find room on the largest picture.
MAX_LABELS = 1500

PLAIN_SIZE = 8.5
HIGHLIGHTED_SIZE = 12
#: textalloc's first twelve places for a label are those that touch its point.
TOUCHING_PLACES = 12


def _shortened(label: str) -> str:
    if len(label) <= MAX_LABEL_LENGTH:
        return label
    return label[: MAX_LABEL_LENGTH - 1] + "…"


def _figure_size(word_count: int) -> tuple[float, float]:
    """Give each word about the same area, within sizes that a screen can show. In inches."""
    side = min(max(0.65 * math.sqrt(word_count), 7), 20)
    return 1.2 * side, 0.9 * side


def _place_labels(axes: "Axes", word_map: WordMap, labels: list[str]) -> None:
    """Put each label beside its point. One with no free place is left out, unless it is highlighted."""
    textalloc = optional_module("textalloc", "plot")
    highlighted = min(word_map.highlighted, len(labels))
    plain = len(labels) - highlighted
    x, y = word_map.points[: len(labels)].T
    _, _, texts, _ = textalloc.allocate(
        axes,
        x,
        y,
        labels,
        textsize=[HIGHLIGHTED_SIZE] * highlighted + [PLAIN_SIZE] * plain,
        fontweight=["bold"] * highlighted + ["normal"] * plain,
        textcolor=[RED] * highlighted + [BLACK] * plain,
        margin=0.001,
        min_distance=0.002,
        nbr_candidates=TOUCHING_PLACES,
        draw_all=False,
        draw_lines=False,
        va="bottom",
    )
    for row in range(highlighted):
        if texts[row] is None:
            axes.text(x[row], y[row], labels[row], size=HIGHLIGHTED_SIZE, weight="bold", color=RED)


def draw_map(word_map: WordMap, path: FilePath | None) -> "Figure":
    """Draw the points and their labels, and save the figure if there is a `path`."""
    labels = [_shortened(label) for label in word_map.labels[:MAX_LABELS]]
    highlighted_points = word_map.points[: word_map.highlighted]
    plain_points = word_map.points[word_map.highlighted :]
    with drawing(path, _figure_size(len(word_map.labels)), word_map.caption, "".join(labels)) as figure:
        axes = figure.add_subplot()
        axes.scatter(plain_points[:, 0], plain_points[:, 1], s=9, color=BLUE, alpha=0.55, linewidths=0)
        axes.scatter(highlighted_points[:, 0], highlighted_points[:, 1], s=36, color=RED, linewidths=0)
        axes.margins(0.06)
        axes.set_axis_off()
        # The labels are placed by their sizes on the page, so the axes must not move afterwards.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        _place_labels(axes, word_map, labels)
    return figure
