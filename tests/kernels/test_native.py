import os
import subprocess
import sys

import numpy as np
import pytest

from fastvec.training.glove.fitting import PAIR, TileTrainer
from fastvec.training.predictive.minibatch import step_once
from fastvec.vectors.nearest import cosines
from tests.kernels.reference import (
    SIZES,
    assert_cosines_are_right,
    assert_glove_steps_are_right,
    assert_step_is_right,
    random_case,
)


@pytest.mark.parametrize("examples", [1, 2, 3, 4])
def test_step_matches_reference(instruction_set, examples):
    for size in SIZES:
        assert_step_is_right(step_once, random_case(size, examples))


def test_step_with_saturated_scores(instruction_set):
    assert_step_is_right(step_once, random_case(100, 4, scale=8), scale=100)


def glove_steps(size, words, contexts, pairs, rate, x_max, power):
    return TileTrainer(words, contexts, size, 1, x_max, power, rate).train_in_order(np.array(pairs, PAIR))


def test_glove_steps_match_reference(instruction_set):
    for size in SIZES:
        assert_glove_steps_are_right(glove_steps, size)


def test_glove_steps_with_huge_gradients(instruction_set):
    assert_glove_steps_are_right(glove_steps, 20, spread=30, count=5)


def test_cosines_match_reference(instruction_set):
    for size in SIZES:
        assert_cosines_are_right(cosines, size)


def start_with(name):
    command = [sys.executable, "-c", "from fastvec._native import simd; print(simd.active())"]
    return subprocess.run(command, env={**os.environ, "FASTVEC_SIMD": name}, capture_output=True, text=True)


def test_environment_forces_an_instruction_set():
    assert start_with("portable").stdout == "portable\n"


def test_unknown_instruction_set_is_refused():
    assert "FASTVEC_SIMD must be one of" in start_with("mmx").stderr
