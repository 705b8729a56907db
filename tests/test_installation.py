"""Each way of installing, into a clean environment outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NEWEST = os.environ.get("FASTVEC_NEWEST_PYTHON", sys.executable)


@pytest.mark.full
@pytest.mark.parametrize(
    ("form", "python", "numpy", "compiler"),
    [
        ("wheel", sys.executable, "numpy==2.6.0", "gcc"),
        ("sdist", NEWEST, "numpy", "clang"),
        ("git", NEWEST, "numpy", "gcc"),
    ],
    ids=["wheel", "sdist", "git"],
)
def test_demo_runs(tmp_path, form, python, numpy, compiler):
    def run(*command):
        environment = {**os.environ, "CC": compiler, "LDSHARED": f"{compiler} -shared", "PYTHONPATH": ""}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert shutil.which(compiler), f"{compiler} is not installed"
    source = f"git+{ROOT.as_uri()}"
    if form != "git":
        run("git", "clone", "-q", ROOT, "clone")
        run(sys.executable, "-m", "build", f"--{form}", "--outdir", "dist", "clone")
        (source,) = (tmp_path / "dist").iterdir()
    run(python, "-m", "venv", "env")
    run("env/bin/pip", "install", "-q", "--no-cache-dir", source, numpy)
    assert "day" in run("env/bin/fastvec", "demo").partition("month ->")[2].splitlines()[0]
    assert list(tmp_path.glob("env/lib/*/site-packages/fastvec/explore/page.html"))
