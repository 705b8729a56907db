"""Keys that a file lists more than once, as some published vectors do."""

import logging
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

logger = logging.getLogger(__name__)


def may_repeat(keys: Sequence[Hashable]) -> bool:
    """Tell whether any two keys have the same hash, which is quicker than building a set."""
    hashes = np.fromiter(map(hash, keys), np.int64, len(keys))
    hashes.sort()
    return bool((hashes[1:] == hashes[:-1]).any())


def numbered_repeats[Key: Hashable](keys: Sequence[Key], name: str) -> list[Key | str]:
    """Give each row its own key, so that none is lost: the second "bank" in the file `name` is "bank#2"."""
    result: list[Key | str] = list(keys)
    if not may_repeat(keys):
        return result
    taken: set[Hashable] = set(keys)
    occurrences: Counter[Key] = Counter()
    renamed_rows = []
    for row, key in enumerate(keys):
        occurrences[key] += 1
        if occurrences[key] == 1:
            continue
        while f"{key}#{occurrences[key]}" in taken:
            occurrences[key] += 1
        result[row] = f"{key}#{occurrences[key]}"
        taken.add(result[row])
        renamed_rows.append(row)
    if renamed_rows:
        example = renamed_rows[0]
        message = "%s repeats a key in %d rows. Each is kept under a key of its own, such as %.60r for %.60r"
        logger.warning(message, name, len(renamed_rows), result[example], keys[example])
    return result


def rows_without_copies(keys: Sequence[Hashable], vectors: np.ndarray) -> list[int]:
    """List the rows that say something new: all but those with both the key and the vector of an earlier."""
    occurrences = Counter(keys)
    seen = set()
    rows = []
    for row, key in enumerate(keys):
        if occurrences[key] > 1:
            content = (key, vectors[row].tobytes())
            if content in seen:
                continue
            seen.add(content)
        rows.append(row)
    return rows
