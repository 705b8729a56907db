"""A map of words as one HTML file that needs no network."""

import html
import json
from pathlib import Path
from string import Template

from fastvec.core.optional import optional_module
from fastvec.explore.maps import WordMap
from fastvec.io.paths import FilePath
from fastvec.io.writing import replacing

TEMPLATE_PATH = Path(__file__).with_name("page.html")


def write_page(word_map: WordMap, path: FilePath) -> None:
    """Write the map, with Plotly's script and the code for zoom and search."""
    data = {
        "labels": word_map.labels,
        "points": word_map.points.round(4).tolist(),
        "highlighted": word_map.highlighted,
    }
    # Unescaped, a word such as </script> would end the script that holds it.
    data_script = json.dumps(data).replace("<", "\\u003c")
    page = Template(TEMPLATE_PATH.read_text("utf-8")).substitute(
        caption=html.escape(word_map.caption),
        data=data_script,
        plotly=optional_module("plotly.offline", "plot").get_plotlyjs(),
    )
    with replacing(path) as file:
        file.write(page.encode())
