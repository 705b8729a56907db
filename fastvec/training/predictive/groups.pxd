cimport cython
from libc.stdint cimport int32_t, int64_t

from fastvec._native.layout cimport Layout, prefetch_row, row_at
from fastvec._native.simd cimport fv_input
from fastvec.training.predictive.minibatch cimport Block
from fastvec.training.predictive.rows cimport Rows


@cython.final
cdef class Groups:
    cdef Rows rows
    cdef const float[::1] locks
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] members
    cdef readonly int64_t largest

    cdef inline int size(self, int64_t owner) noexcept nogil:
        return self.starts[owner + 1] - self.starts[owner]

    cdef inline void add_part(
        self, Block block, int64_t first, int count, float weight, float rate
    ) noexcept nogil:
        cdef Layout layout = self.rows.layout
        cdef const int32_t *members = &self.members[first]
        cdef const float *locks = &self.locks[0]
        cdef int32_t lock_mask = -(self.locks.shape[0] > 1)
        cdef fv_input *inputs = block.claim_inputs(count)
        cdef int at
        for at in range(count):
            inputs[at] = fv_input(row_at(layout, members[at]), weight, rate * locks[members[at] & lock_mask])

    cdef inline void add(self, Block block, int64_t owner, float weight, float rate) noexcept nogil:
        self.add_part(block, self.starts[owner], self.size(owner), weight, rate)

    cdef inline void prefetch(self, int64_t owner) noexcept nogil:
        cdef Layout layout = self.rows.layout
        cdef int64_t at
        for at in range(self.starts[owner], self.starts[owner + 1]):
            if self.members[at] >= layout.hot:
                prefetch_row(layout, self.members[at])
