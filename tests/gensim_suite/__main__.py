"""Further arguments go to pytest."""

import os
import sys
import tempfile

import pytest

from tests.gensim_suite import harness

NAMES = ("word2vec", "keyedvectors", "phrases", "fasttext", "doc2vec")

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    tempfile.tempdir = folder
    options = [
        "-c",
        os.devnull,
        "--rootdir",
        str(harness.TESTS),
        "--import-mode=importlib",
        "-p",
        "no:cacheprovider",
    ]
    files = [str(harness.TESTS / f"test_{name}.py") for name in NAMES]
    sys.exit(pytest.main([*options, *files, *sys.argv[1:]], plugins=[harness]))
