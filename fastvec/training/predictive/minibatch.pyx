"""The few examples that the kernel trains on in one step."""

cimport cython

from fastvec._native.simd cimport FV_EXAMPLES, FV_LINE, kernels

from fastvec.core.arrays import aligned_zeros, padded

MOST_EXAMPLES = FV_EXAMPLES

cdef enum:
    BUFFERS = 7


@cython.final
cdef class Block:
    """Owns the kernel's buffers. `most_inputs` bounds one example, `most_targets` the block."""

    def __init__(self, int size, size_t most_inputs, size_t most_targets):
        cdef size_t pairs = FV_EXAMPLES * most_targets + FV_LINE
        cdef size_t inputs = FV_EXAMPLES * most_inputs * sizeof(fv_input) // 4
        cdef size_t targets = most_targets * sizeof(float *) // 4, hidden = FV_EXAMPLES * padded(size)
        self.buffer = aligned_zeros(1, inputs + targets + hidden + pairs * (3 + FV_LINE) + BUFFERS * FV_LINE)
        self.data.size = size
        self.data.inputs = <fv_input *>self.take(inputs)
        self.data.targets = <float **>self.take(targets)
        self.data.trials, self.data.hits = self.take(pairs), self.take(pairs)
        self.data.hidden, self.data.steps = self.take(hidden), self.take(pairs)
        self.data.partial_scores = self.take(pairs * FV_LINE)

    cdef float *take(self, size_t floats) noexcept:
        """The next part of the buffer, which starts on a cache line."""
        cdef float *part = &self.buffer[0, self.taken]
        self.taken += (floats + FV_LINE - 1) // FV_LINE * FV_LINE
        return part

    cdef void record(self) noexcept with gil:
        """For each example: the addresses of its inputs, and (address, trials, hits) for each target."""
        cdef fv_block data = self.data
        cdef int example, at, pair
        for example in range(data.examples):
            first, targets = data.input_ends[example - 1] if example else 0, []
            for at in range(data.target_count):
                pair = at * data.examples + example
                targets.append((<size_t>data.targets[at], data.trials[pair], data.hits[pair]))
            inputs = [<size_t>data.inputs[at].row for at in range(first, data.input_ends[example])]
            self.log.append((inputs, targets))

    cdef void run(self) noexcept nogil:
        if self.log is not None:
            self.record()
            return
        self.loss += kernels().predict(&self.data)


def step_once(float[:, ::1] inputs, groups, float[:, ::1] targets, chosen, trials, hits, learning_rate):
    """Run the kernel on a block given in full, to check it against a reference.

    `groups` holds a list of (row, weight, rate) for each example. `chosen` are rows of the padded
    `targets`; `trials` and `hits` have a row for each of those and a column for each example.
    """
    cdef Block block = Block(inputs.shape[1], max([len(group) for group in groups]), len(chosen))
    if len(groups) > FV_EXAMPLES or targets.shape[1] != padded(inputs.shape[1]):
        raise ValueError("too many examples, or targets that are not padded")
    for example, group in enumerate(groups):
        for row, weight, rate in group:
            block.claim_inputs(1)[0] = fv_input(&inputs[<int>range(len(inputs))[row], 0], weight, rate)
        block.end_example()
        for target, row in enumerate(chosen):
            block.data.targets[target] = &targets[<int>range(len(targets))[row], 0]
            block.data.trials[target * len(groups) + example] = trials[target][example]
            block.data.hits[target * len(groups) + example] = hits[target][example]
    block.data.target_count, block.data.learning_rate = len(chosen), learning_rate
    block.run()
    return block.loss
