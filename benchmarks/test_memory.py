"""Peak memory that is not backed by a file, as the corpus grows. Linux only."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from benchmarks.test_glove import STANFORD_SETTINGS


def peak_megabytes(script):
    peak = 0
    with subprocess.Popen([sys.executable, "-c", script]) as child:
        while child.poll() is None:
            found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
            peak = max(peak, int(found[1]) if found else 0)
            time.sleep(0.005)
    assert child.returncode == 0
    return peak / 1024


@pytest.mark.parametrize("copies", [1, 10])
def test_memory(race, corpus_file, threads, copies):
    """min_count grows with the copies, so that the weights stay the same size."""
    settings = (
        f"corpus_file=[{corpus_file!r}] * {copies}, min_count={5 * copies}, epochs=1, workers={threads}"
    )
    script = f"import fastvec; fastvec.Word2Vec({settings})"
    race("peak MB (as score)", f"fastvec {copies}x", lambda: peak_megabytes(script), score=float, rounds=1)


@pytest.mark.parametrize("memory", [None, "300MB"])
def test_glove_memory(race, corpus_file, threads, memory):
    settings = {
        **STANFORD_SETTINGS,
        "corpus_file": corpus_file,
        "workers": threads,
        "memory": memory,
        "epochs": 1,
    }
    script = f"import fastvec; fastvec.GloVe(**{settings})"
    race(
        "peak MB (as score)", f"fastvec glove {memory}", lambda: peak_megabytes(script), score=float, rounds=1
    )
