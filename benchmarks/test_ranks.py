"""Several MPI ranks of one thread each, from the command to the file."""

import subprocess
import sys
from pathlib import Path

import pytest

import fastvec

MODELS = {
    "sg": "--alpha 0.025 --sample 1e-3",
    "recipe": "",
    "cbow": "--sg 0 --alpha 0.025 --sample 1e-3",
    "glove": "--model glove",
}


@pytest.mark.parametrize("ranks", [1, 2, 4, 8])
@pytest.mark.parametrize("case", MODELS)
def test_ranks(race, pytestconfig, corpus_file, tmp_path, case, ranks):
    launch = [Path(sys.executable).with_name("mpiexec"), "-n", str(ranks), sys.executable, "-m", "fastvec"]
    options = f"--tokens --distributed --workers 1 -q {MODELS[case]}".split()
    command = [*launch, "train", corpus_file, "-o", tmp_path / "v.bin", *options]
    name = "one process" if ranks == 1 else f"fastvec {ranks} ranks"
    race(
        f"ranks {case}",
        name,
        lambda: subprocess.run(command, check=True),
        vectors=lambda _: fastvec.load(tmp_path / "v.bin"),
        rounds=pytestconfig.getoption("rounds") if ranks <= 2 and case != "glove" else 1,
    )
