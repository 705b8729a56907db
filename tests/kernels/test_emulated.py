"""The instruction sets that an x86 machine may lack: NEON under qemu-user, AVX-512 through SIMDe."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.kernels.reference import (
    SIZES,
    assert_cosines_are_right,
    assert_glove_steps_are_right,
    assert_step_is_right,
    random_case,
)

pytestmark = pytest.mark.full

HERE = Path(__file__).parent
TOOLS = {
    "neon": (["aarch64-linux-gnu-gcc", "-O3", "-static"], ["qemu-aarch64"]),
    "avx512": (["gcc", "-O1", "-Wno-psabi"], []),
}
PREDICT, COSINES, FACTORIZE = range(3)


@pytest.fixture(scope="module", params=TOOLS)
def call(request, tmp_path_factory):
    compiler, emulator = TOOLS[request.param]
    program = tmp_path_factory.mktemp("harness") / request.param
    subprocess.run(
        [*compiler, "-I", HERE.parents[1] / "csrc", HERE / "harness.c", "-o", program, "-lm"], check=True
    )

    def call(*values):
        sent = np.concatenate([np.ravel(value) for value in values]).astype(np.float32).tobytes()
        done = subprocess.run([*emulator, program], input=sent, capture_output=True, check=True)
        return np.frombuffer(done.stdout, np.float32)

    return call


@pytest.mark.parametrize("examples", [1, 2, 3, 4])
def test_step_matches_reference(call, examples):
    def step(inputs, groups, targets, chosen, trials, hits, rate):
        members = [part for group in groups for part in (len(group), group)]
        shape = inputs.shape[1], len(inputs), len(targets)
        out = call(
            PREDICT, shape, inputs, targets, rate, len(groups), *members, len(chosen), chosen, trials, hits
        )
        inputs.flat, targets.flat = out[: inputs.size], out[inputs.size : -1]
        return out[-1]

    for size in SIZES:
        assert_step_is_right(step, random_case(size, examples))


def test_glove_steps_match_reference(call):
    def steps(size, words, contexts, pairs, *settings):
        out = call(FACTORIZE, size + 2, len(words), len(pairs), settings, words, contexts, pairs)
        words.flat, contexts.flat = out[: words.size], out[words.size : -1]
        return out[-1]

    for size in SIZES:
        assert_glove_steps_are_right(steps, size)


def test_cosines_match_reference(call):
    for size in SIZES:
        assert_cosines_are_right(lambda rows, unit: call(COSINES, len(unit), len(rows), rows, unit), size)
