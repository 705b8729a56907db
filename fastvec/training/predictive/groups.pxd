"""Input rows that belong to something else."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from fastvec._native.layout cimport Layout, prefetch_row, row_at
from fastvec._native.simd cimport fv_input
from fastvec.training.predictive.minibatch cimport Minibatch
from fastvec.training.predictive.rows cimport Locks, Rows, lock_of


@cython.final
cdef class Groups:
    cdef Rows rows
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] members
    cdef int64_t largest

    cdef inline int size(self, int64_t owner) noexcept nogil:
        """The number of an owner's rows."""
        return self.starts[owner + 1] - self.starts[owner]

    cdef inline void add_members(
        self, Minibatch minibatch, int64_t first, int count, float weight, float rate
    ) noexcept nogil:
        """Add `count` of `members`, from number `first` on, to the current example's inputs."""
        cdef Layout layout = self.rows.layout
        cdef Locks locks = self.rows.locks
        cdef const int32_t *members = &self.members[first]
        cdef fv_input *inputs = minibatch.claim_inputs(count)
        cdef int i
        for i in range(count):
            inputs[i] = fv_input(row_at(layout, members[i]), weight, rate * lock_of(locks, members[i]))

    cdef inline void add(self, Minibatch minibatch, int64_t owner, float weight, float rate) noexcept nogil:
        """Add all of an owner's rows to the current example's inputs."""
        self.add_members(minibatch, self.starts[owner], self.size(owner), weight, rate)

    cdef inline void prefetch(self, int64_t owner) noexcept nogil:
        """Fetch those of an owner's rows that may not be in cache."""
        cdef Layout layout = self.rows.layout
        cdef int64_t i
        for i in range(self.starts[owner], self.starts[owner + 1]):
            if self.members[i] >= layout.hot:
                prefetch_row(layout, self.members[i])
