"""The few examples that the kernel trains on in one step."""

from collections.abc import Sequence

from fastvec.core.arrays import Floats

MOST_EXAMPLES: int

def step_once(
    inputs: Floats,
    examples: Sequence[Sequence[tuple[int, float, float]]],
    outputs: Floats,
    targets: Sequence[int],
    trials: Floats,
    hits: Floats,
    learning_rate: float,
) -> float: ...
