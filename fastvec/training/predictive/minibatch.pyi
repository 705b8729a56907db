from collections.abc import Sequence

from fastvec.core.arrays import Floats

MOST_EXAMPLES: int

def step_once(
    inputs: Floats,
    groups: Sequence[Sequence[tuple[int, float, float]]],
    targets: Floats,
    chosen: Sequence[int],
    trials: Floats,
    hits: Floats,
    learning_rate: float,
) -> float: ...
