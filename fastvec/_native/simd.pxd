"""The C kernels, as Cython sees them. kernels.h explains each field."""

from libc.stdint cimport uint16_t, uint64_t


cdef extern from "compiler.h" nogil:
    void fv_prefetch(const void *address)
    void fv_prefetch_to_write(const void *address)
    int fv_lowest_bit(uint64_t bits)


cdef extern from "kernels.h" nogil:
    enum:
        FV_LINE
        FV_EXAMPLES
        FV_BIAS_LANES

    ctypedef struct fv_input:
        float *row
        float weight
        float rate

    ctypedef struct fv_minibatch:
        int size
        float learning_rate
        bint frozen
        int part_size
        int examples
        int input_ends[FV_EXAMPLES]
        fv_input *inputs
        int target_count
        float **targets
        float *trials
        float *hits
        float *hidden
        float *partial_scores
        float *steps

    ctypedef struct fv_pair:
        uint16_t word
        uint16_t context
        float count

    ctypedef struct fv_tile:
        int size
        float learning_rate
        float x_max
        float power
        float *words
        float *contexts
        ptrdiff_t pitch
        const fv_pair *pairs
        ptrdiff_t count

    ctypedef struct fv_kernels:
        const char *name
        float (*predict)(const fv_minibatch *minibatch) noexcept nogil
        void (*gather)(const fv_minibatch *minibatch) noexcept nogil
        void (*scatter)(const fv_minibatch *minibatch) noexcept nogil
        double (*factorize)(const fv_tile *tile) noexcept nogil
        void (*cosines)(
            const float *rows, size_t count, int size, const float *unit, float *out
        ) noexcept nogil


cdef const fv_kernels *kernels() noexcept nogil
