"""A map as one HTML file that needs no network."""

import html
import json
from pathlib import Path
from string import Template

from fastvec.core.optional import optional_module
from fastvec.explore.maps import WordMap
from fastvec.io.paths import FilePath
from fastvec.io.writing import replacing


def write_page(words: WordMap, path: FilePath) -> None:
    data = {
        "labels": words.labels,
        "points": words.points.round(4).tolist(),
        "highlighted": words.highlighted,
    }
    page = Template(Path(__file__).with_suffix(".html").read_text("utf-8")).substitute(
        caption=html.escape(words.caption),
        data=json.dumps(data).replace("<", "\\u003c"),
        plotly=optional_module("plotly.offline", "plot").get_plotlyjs(),
    )
    with replacing(path) as file:
        file.write(page.encode())
