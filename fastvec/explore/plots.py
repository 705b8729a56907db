"""A map of words, and the loss curve."""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from fastvec.explore.figures import BLUE, PICTURE_SUFFIXES, check_picture, drawing
from fastvec.explore.map_picture import draw_map
from fastvec.explore.maps import describe_training, make_map
from fastvec.explore.page import write_page
from fastvec.io.paths import FilePath, plain_suffix
from fastvec.models import Word2Vec
from fastvec.models.base import Model
from fastvec.vectors import KeyedVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAP_SUFFIXES = (*PICTURE_SUFFIXES, ".html")
DEFAULT_MAP_WORDS = 300
#: With more epochs than this, a marker on each would hide the curve.
MAX_MARKED_EPOCHS = 50
WHY_LOSS_RISES = (
    "The loss is measured while training, and a high learning rate fits the passage that is being read.\n"
    "So the loss can rise as the rate falls, although the vectors improve."
)


def plot_words(
    model: Model | KeyedVectors,
    path: FilePath | None = None,
    *,
    words: Iterable[Hashable] | None = None,
    highlight: Iterable[Hashable] = (),
    count: int = DEFAULT_MAP_WORDS,
    method: str = "tsne",
    seed: int = 0,
) -> "Figure | None":
    """Draw a map on which words with similar vectors lie close together.

    Parameters
    ----------
    model : model or KeyedVectors
        The vectors to draw. A model's settings go in the caption.
    path : path, optional
        Where to save the map: a .png, .svg or .pdf picture, or an .html page with zoom and search.
    words : iterable of keys, optional
        The words to draw. By default, the `count` commonest and the neighbours of the highlighted ones.
    highlight : iterable of keys
        Words to draw in any case, larger and in red.
    count : int
        How many of the commonest words to draw, if `words` is not given.
    method : {"tsne", "pca"}
        The projection. t-SNE keeps neighbours together; PCA is faster, and keeps directions.
    seed : int
        Another seed gives another layout.

    Returns
    -------
    matplotlib.figure.Figure or None
        The figure, or None if `path` names a page.

    Raises
    ------
    ValueError
        If a word is unknown, the vectors are untrained, `path` has another suffix, or the map would have
        fewer than 3 words or more than 50,000.
    TypeError
        If `words` or `highlight` is one string.
    ImportError
        If the extra ``plot`` is not installed.

    Examples
    --------
    >>> import fastvec
    >>> vectors = fastvec.KeyedVectors(2)
    >>> vectors.add_vectors(["cat", "dog", "car"], [[1, 0], [1, 0.5], [-1, 1]])
    >>> figure = fastvec.plot_words(vectors, highlight=["dog"], method="pca")
    >>> [label.get_text() for label in figure.axes[0].texts]
    ['dog', 'cat', 'car']
    """
    check_picture(path, MAP_SUFFIXES)
    word_map = make_map(model, words, highlight, count, method, seed)
    if path is not None and plain_suffix(path) == ".html":
        write_page(word_map, path)
        return None
    return draw_map(word_map, path)


def plot_loss(model: Model, path: FilePath | None = None) -> "Figure":
    """Draw the mean loss of each epoch.

    Parameters
    ----------
    model : model
        A model that fastvec has trained.
    path : path, optional
        Where to save the picture, as .png, .svg or .pdf.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.

    Raises
    ------
    ValueError
        If the model has recorded no losses, or `path` has another suffix.
    ImportError
        If the extra ``plot`` is not installed.
    """
    check_picture(path)
    if not isinstance(model, Model) or not model.loss_history:
        raise ValueError(f"this {type(model).__name__} has no losses: only a model that fastvec trained has")
    from matplotlib.ticker import MaxNLocator

    losses = list(model.loss_history)
    epochs = range(1, len(losses) + 1)
    marker = "o" if len(losses) <= MAX_MARKED_EPOCHS else None
    with drawing(path, (8, 4.5), describe_training(model)) as figure:
        axes = figure.add_subplot(xlabel="epoch", ylabel="mean loss")
        axes.plot(epochs, losses, color=BLUE, marker=marker)
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        if isinstance(model, Word2Vec) and any(later > earlier for earlier, later in pairwise(losses)):
            figure.supxlabel(WHY_LOSS_RISES, fontsize="small")
    return figure
