"""The few examples that the kernel trains on in one step."""

cimport cython

from fastvec._native.simd cimport FV_EXAMPLES, FV_LINE

import numpy as np

from fastvec.core.arrays import padded

MOST_EXAMPLES = FV_EXAMPLES

cdef enum:
    BUFFERS = 7


@cython.final
cdef class Minibatch:
    """Owns the kernel's buffers. An example generator fills in the inputs, and an objective the targets.

    Parameters
    ----------
    size
        The length of a hidden vector.
    most_inputs, most_targets
        How many rows all its examples together may have.
    """

    def __init__(self, int size, size_t most_inputs, size_t most_targets):
        cdef size_t input_floats = most_inputs * sizeof(fv_input) // sizeof(float)
        cdef size_t target_floats = most_targets * sizeof(float *) // sizeof(float)
        cdef size_t hidden_floats = FV_EXAMPLES * padded(size)
        cdef size_t pairs = FV_EXAMPLES * most_targets + FV_LINE
        cdef size_t pair_floats = pairs * (3 + FV_LINE)
        # The limits are worst cases. np.zeros takes memory only for the pages that come into use.
        self.buffer = np.zeros(
            input_floats + target_floats + hidden_floats + pair_floats + BUFFERS * FV_LINE, np.float32
        )
        self.unused = &self.buffer[0]

        self.data.size = size
        self.data.inputs = <fv_input *>self.allot(input_floats)
        self.data.targets = <float **>self.allot(target_floats)
        self.data.trials = self.allot(pairs)
        self.data.hits = self.allot(pairs)
        self.data.hidden = self.allot(hidden_floats)
        self.data.steps = self.allot(pairs)
        self.data.partial_scores = self.allot(pairs * FV_LINE)

    cdef float *allot(self, size_t floats) noexcept:
        """The next part of the buffer that starts on a cache line."""
        cdef size_t past_line = <size_t>self.unused // sizeof(float) % FV_LINE
        cdef float *part = self.unused + (FV_LINE - past_line) % FV_LINE
        self.unused = part + floats
        return part


cdef float *checked_row(float[:, ::1] matrix, Py_ssize_t row) except NULL:
    """The start of a row that must exist."""
    if not 0 <= row < matrix.shape[0]:
        raise IndexError(f"there is no row {row}")
    return &matrix[row, 0]


def step_once(float[:, ::1] inputs, examples, float[:, ::1] outputs, targets, trials, hits, learning_rate):
    """Run the kernel on a minibatch that is given in full, to check it against a reference.

    Parameters
    ----------
    inputs, outputs
        The matrices to train. The rows of `outputs` are padded.
    examples
        For each example, a list of (row, weight, rate) of its inputs.
    targets
        Rows of `outputs`.
    trials, hits
        A row for each target and a column for each example.
    learning_rate
        The factor on the gradient.

    Returns
    -------
    float
        The loss before the step.
    """
    if len(examples) > FV_EXAMPLES or outputs.shape[1] != padded(inputs.shape[1]):
        raise ValueError("too many examples, or outputs that are not padded")
    cdef Minibatch minibatch = Minibatch(inputs.shape[1], sum(map(len, examples)), len(targets))
    for example in examples:
        for row, weight, rate in example:
            minibatch.claim_inputs(1)[0] = fv_input(checked_row(inputs, row), weight, rate)
        minibatch.end_example()
    for target, row in enumerate(targets):
        minibatch.data.targets[target] = checked_row(outputs, row)
        for number in range(len(examples)):
            pair = target * len(examples) + number
            minibatch.data.trials[pair] = trials[target][number]
            minibatch.data.hits[pair] = hits[target][number]
    minibatch.data.target_count = len(targets)
    minibatch.data.learning_rate = learning_rate
    minibatch.step()
    return minibatch.loss
