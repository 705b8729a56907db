/* Lists the kernels that this processor can run. */
#include "../compiler.h"
#include "../kernels.h"

extern const fv_kernels fv_avx512, fv_avx2, fv_neon, fv_portable;

const fv_kernels *fv_supported_kernels(int rank) {
    const fv_kernels *supported[3];
    int count = 0;
#if defined(FV_X86) && defined(__GNUC__)
    /* These also ask whether the operating system saves the wide registers. */
    int fma = __builtin_cpu_supports("fma");
    if (fma && __builtin_cpu_supports("avx512f")) supported[count++] = &fv_avx512;
    if (fma && __builtin_cpu_supports("avx2")) supported[count++] = &fv_avx2;
#elif defined(FV_ARM)
    supported[count++] = &fv_neon;
#endif
    supported[count++] = &fv_portable;
    return rank < count ? supported[rank] : NULL;
}
