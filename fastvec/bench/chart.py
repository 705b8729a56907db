"""The results of a benchmark as a bar chart."""

from collections.abc import Sequence

from fastvec.bench.running import Result
from fastvec.explore.figures import BLUE, drawing
from fastvec.io.paths import FilePath

COLOURS = {"fastvec": BLUE, "gensim": "#f58518", "fasttext": "#54a24b"}
#: The room between two cases, in bars.
GAP = 0.7


def _label(result: Result) -> str:
    library = result.library if result.simd is None else f"{result.library} {result.simd}"
    return f"{result.case}: {library} ({result.threads} thr.)"


def draw_chart(results: Sequence[Result], path: FilePath, caption: str) -> None:
    """Draw a bar for each result, in a group for each case."""
    cases = list(dict.fromkeys(result.case for result in results))
    positions = [number + GAP * cases.index(result.case) for number, result in enumerate(results)]
    speeds = [result.words_per_second / 1e6 for result in results]
    height = 1.3 + 0.24 * positions[-1]
    with drawing(path, (9, height), caption) as figure:
        axes = figure.add_subplot(xlabel="million words per second")
        bars = axes.barh(positions, speeds, color=[COLOURS[result.library] for result in results])
        axes.bar_label(bars, [f"{speed:.2f}" for speed in speeds], padding=3, fontsize=8)
        axes.set_yticks(positions, [_label(result) for result in results], fontsize=8)
        axes.set_ylim(positions[-1] + 0.8, -0.8)  # The first result at the top.
        axes.spines[["top", "right"]].set_visible(False)
