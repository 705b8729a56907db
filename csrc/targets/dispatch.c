#include "../compiler.h"
#include "../kernels.h"

extern const fv_kernels fv_avx512, fv_avx2, fv_neon, fv_portable;

const fv_kernels *fv_supported_kernels(int rank) {
#if defined(FV_X86) && defined(__GNUC__)
    /* These also ask whether the operating system saves the wide registers. */
    int fma = __builtin_cpu_supports("fma");
    if (fma && __builtin_cpu_supports("avx512f") && rank-- == 0) return &fv_avx512;
    if (fma && __builtin_cpu_supports("avx2") && rank-- == 0) return &fv_avx2;
#elif defined(FV_ARM)
    if (rank-- == 0) return &fv_neon;
#endif
    return rank == 0 ? &fv_portable : NULL;
}
