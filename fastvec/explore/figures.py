"""Making and saving matplotlib figures, without pyplot and without leaving its settings changed."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fastvec.core.optional import optional_module
from fastvec.core.transactions import Turns
from fastvec.io.paths import FilePath, plain_suffix
from fastvec.io.writing import check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
DOTS_PER_INCH = 150

BLUE = "#4c78a8"
RED = "#d1242f"
BLACK = "#24292f"
GREY = "#57606a"

DEFAULT_FONT = "DejaVu Sans"
#: How the names begin of common fonts for the scripts that the default font lacks.
FALLBACK_FONTS = ("Noto Sans", "Arial Unicode", "WenQuanYi", "PingFang", "Hiragino Sans", "Lohit", "Kohinoor")
#: Words are drawn as they are spelled, never as formulas, and stay text in an SVG file.
PLAIN_TEXT = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}

# Its settings are global, so one thread draws at a time.
_MATPLOTLIB = Turns()


def check_picture(path: FilePath | None, suffixes: Sequence[str] = PICTURE_SUFFIXES) -> None:
    """Refuse, before the work, a picture that could not be saved. None stands for no file."""
    if path is None:
        return
    if plain_suffix(path) not in suffixes:
        raise ValueError(f"{path} must end in {' or '.join(suffixes)}")
    check_writable(path)
    optional_module("matplotlib", "plot")


def _font_families(text: str) -> list[str]:
    """Choose installed fonts that together have the characters of `text`."""
    font_manager = optional_module("matplotlib.font_manager", "plot")
    font_files = {DEFAULT_FONT: font_manager.findfont(DEFAULT_FONT)}
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: (font.name, font.fname)):
        if font.name.startswith(FALLBACK_FONTS):
            font_files[font.name] = font.fname

    families = []
    missing = set(map(ord, text))
    for family, font_file in font_files.items():
        if not missing:
            break
        covered = missing & font_manager.get_font(font_file).get_charmap().keys()
        if covered:
            families.append(family)
            missing -= covered
    return [*families, "sans-serif"]


@contextmanager
def drawing(
    path: FilePath | None, size: tuple[float, float], caption: str, text: str = ""
) -> Iterator["Figure"]:
    """Give an empty figure with a caption, and save it when the block ends.

    Parameters
    ----------
    path : path or None
        Where to save it, in the format that the suffix names. None saves nothing.
    size : (float, float)
        The width and the height, in inches.
    caption : str
        What stands under the figure.
    text : str
        All the text that will be drawn, so that fonts can be chosen for it.
    """
    matplotlib = optional_module("matplotlib", "plot")
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    style = PLAIN_TEXT | {"font.family": _font_families(caption + text)}
    with _MATPLOTLIB.lock, matplotlib.rc_context(style):
        figure = Figure(size, dpi=DOTS_PER_INCH, layout="constrained")
        FigureCanvasAgg(figure)
        figure.supxlabel(caption, fontsize=9, color=GREY, wrap=True)
        yield figure
        if path is not None:
            # In memory first, since matplotlib may seek, which a pipe or a compressor does not allow.
            picture = io.BytesIO()
            figure.savefig(picture, format=plain_suffix(path).removeprefix("."))
            with replacing(path) as file:
                file.write(picture.getvalue())
