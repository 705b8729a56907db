/* The kernels for AVX-512F. */
#include <math.h>

#include "../compiler.h"
#include "../kernels.h"

#ifdef FV_X86
#include <immintrin.h>

BEGIN_TARGET("avx512f,fma")
#include "../simd/avx512.h"

#include "../kernels/all.h"
END_TARGET

const fv_kernels fv_avx512 = KERNELS("avx512");
#endif
