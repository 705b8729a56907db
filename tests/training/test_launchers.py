import os
import shutil
import subprocess
import sys

import pytest

from fastvec.training.distributed import launchers

RANK = """
import os
from fastvec.training.distributed.launchers import undo_default_binding
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
undo_default_binding()
print(len(os.sched_getaffinity(0)))
"""


@pytest.fixture(autouse=True)
def no_launcher(monkeypatch):
    for name in launchers.SIZE_VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("name", launchers.SIZE_VARIABLES)
def test_process_that_should_have_had_company_is_refused(monkeypatch, name):
    monkeypatch.setenv(name, "32")
    with pytest.raises(RuntimeError, match=f"{name}=32"):
        launchers.check_started_alone()


def test_innermost_launcher_decides(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "32")
    monkeypatch.setenv("PMI_SIZE", "1")
    launchers.check_started_alone()
    monkeypatch.setenv("SLURM_NTASKS", "1")
    monkeypatch.setenv("PMI_SIZE", "2")
    with pytest.raises(RuntimeError, match="PMI_SIZE=2"):
        launchers.check_started_alone()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux binds ranks")
@pytest.mark.parametrize(
    ("launcher", "option", "undone"),
    [
        ("prterun", "-n", True),
        ("prterun", "--bind-to", False),
        ("orted", "--cpu-set", False),
        ("mpirun", "node:PE=1", False),
        ("other", "-n", False),
    ],
)
def test_only_open_mpis_default_binding_is_undone(monkeypatch, launcher, option, undone):
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "2")
    monkeypatch.setenv("OMPI_MCA_cpu_type", "x86_64")
    monkeypatch.setenv("RANK_SCRIPT", RANK)
    # A shell under the launcher's name stands in for it.
    command = [launcher, "-c", f'"{sys.executable}" -c "$RANK_SCRIPT"; exit', option]
    done = subprocess.run(command, executable=shutil.which("sh"), capture_output=True, check=True)
    assert int(done.stdout) == (len(os.sched_getaffinity(0)) if undone else 1)
