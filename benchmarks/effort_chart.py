"""The manual's chart of score against time."""

from fastvec.bench.chart import COLOURS
from fastvec.explore.figures import drawing


def draw_efforts(results, path):
    """`results` has the seconds and the score of each contestant, whose name begins with its library."""
    with drawing(path, (7, 4), "From a text file to vectors") as figure:
        axes = figure.add_subplot(xlabel="seconds", ylabel="mean score", xscale="log")
        for name, point in results.items():
            axes.scatter(*point, color=COLOURS[name.split()[0]], s=50)
            axes.annotate(name, point, xytext=(0, 8), textcoords="offset points", ha="center", fontsize=9)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.15)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
