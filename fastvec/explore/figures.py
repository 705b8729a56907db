"""Pictures, drawn with matplotlib but without touching its global state."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from fastvec.core.optional import optional_module
from fastvec.explore.maps import WordMap
from fastvec.io.paths import FilePath, plain_suffix
from fastvec.io.writing import check_writable, replacing

PICTURES = (".png", ".svg", ".pdf")
BLUE, RED, INK = "#4c78a8", "#d1242f", "#24292f"
LONGEST_LABEL = 30
MOST_LABELS = 1500
# Where a label may stand: its lower left corner, in its own widths and heights from the point.
PLACES = np.array(
    [(0, 0), (-1, 0), (0, -1), (-1, -1), (-0.5, 0.2), (-0.5, -1.2), (0.05, -0.5), (-1.05, -0.5)]
)
FONT_HINTS = ("Noto Sans", "Arial Unicode", "WenQuanYi", "PingFang", "Hiragino Sans", "Lohit", "Kohinoor")


def check_picture(path: FilePath | None, suffixes: tuple[str, ...] = PICTURES) -> None:
    if path is not None:
        if plain_suffix(path) not in suffixes:
            raise ValueError(f"{path} must end in {' or '.join(suffixes)}")
        check_writable(path)


def _fonts_for(text: str) -> list[str]:
    """matplotlib's own font, and installed ones for the scripts that it lacks."""
    fonts = optional_module("matplotlib.font_manager", "plot")
    others = sorted(
        (font.name, font.fname) for font in fonts.fontManager.ttflist if font.name.startswith(FONT_HINTS)
    )
    names: list[str] = []
    missing = set(map(ord, text))
    for name, path in [("DejaVu Sans", fonts.findfont("DejaVu Sans")), *dict(others).items()]:
        if missing and (found := missing & fonts.get_font(path).get_charmap().keys()):
            names, missing = [*names, name], missing - found
    return [*names, "sans-serif"]


@contextmanager
def drawing(path: FilePath | None, size: tuple[float, float], caption: str, words: str = "") -> Iterator[Any]:
    """A figure with a caption, saved to `path` once it is drawn."""
    matplotlib = optional_module("matplotlib", "plot")
    style = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}
    with matplotlib.rc_context(style | {"font.family": _fonts_for(caption + words)}):
        figure = optional_module("matplotlib.figure", "plot").Figure(size, dpi=150, layout="constrained")
        optional_module("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)
        figure.supxlabel(caption, fontsize=9, color="#57606a", wrap=True)
        yield figure
        if path is not None:
            figure.savefig(picture := io.BytesIO(), format=plain_suffix(path)[1:])
            with replacing(path) as file:
                file.write(picture.getvalue())


def _label(figure: Any, axes: Any, words: WordMap) -> None:
    """Each label takes the first free place around its point. One that finds none is left out."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    renderer, frame, taken = figure.canvas.get_renderer(), axes.bbox.extents, np.empty((0, 4))
    for number, (label, point) in enumerate(zip(words.labels[:MOST_LABELS], words.points, strict=False)):
        marked = number < words.highlighted
        style = {"size": 12, "weight": "bold", "color": RED} if marked else {"size": 8.5, "color": INK}
        shown = label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"
        text = axes.text(*point, shown, ha="center", va="center", **style)
        size = text.get_window_extent(renderer).size + np.array([6, 1])
        corners = axes.transData.transform(point) + PLACES * size
        boxes = np.hstack([corners, corners + size])
        clashes = ((boxes[:, None, :2] < taken[:, 2:]) & (boxes[:, None, 2:] > taken[:, :2])).all(2).sum(1)
        clashes += ((boxes[:, :2] < frame[:2]) | (boxes[:, 2:] > frame[2:])).any(1)
        if clashes.min() and not marked:
            text.remove()
            continue
        taken = np.vstack([taken, boxes[clashes.argmin()]])
        text.set_position(axes.transData.inverted().transform(taken[-1, :2] + size / 2))


def draw_map(words: WordMap, path: FilePath | None) -> Any:
    side = float(np.clip(len(words.labels) ** 0.5 * 0.65, 7, 20))
    with drawing(
        path, (side * 1.2, side * 0.9), words.caption, "".join(words.labels[:MOST_LABELS])
    ) as figure:
        axes = figure.add_subplot()
        axes.scatter(*words.points[words.highlighted :].T, s=9, color=BLUE, alpha=0.55, linewidths=0)
        axes.scatter(*words.points[: words.highlighted].T, s=36, color=RED, linewidths=0)
        axes.margins(0.06)
        axes.set_axis_off()
        _label(figure, axes, words)
    return figure
