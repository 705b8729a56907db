from collections.abc import Callable, Container
from typing import NamedTuple

from fastvec.core.arrays import Bytes, Ids, Longs
from fastvec.corpus.blocks import Spellings, Stretch

class Spans(NamedTuple):
    starts: Longs
    stops: Longs

class Places(NamedTuple):
    strings: Longs
    offsets: Longs

def find_spans(stretch: Stretch, is_connector: Bytes) -> Spans: ...
def replace_spans(stretch: Stretch, spans: Spans, new_ids: Ids) -> Stretch: ...
def analyze(
    tokens: list[str],
    connectors: Container[str],
    score_candidate: Callable[[str, str, list[str]], tuple[str | None, float | None]],
) -> tuple[list[str], list[float | None]]: ...
def find_delimiters(strings: Spellings, delimiter: bytes) -> Places: ...
def skip_prefixes(strings: Spellings, prefixes: list[bytes]) -> Places: ...
