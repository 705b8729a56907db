/* The kernels for AVX2 with FMA. */
#include <math.h>

#include "../compiler.h"
#include "../kernels.h"

#ifdef FV_X86
#include <immintrin.h>

BEGIN_TARGET("avx2,fma")
#include "../simd/avx2.h"

#include "../kernels/all.h"
END_TARGET

const fv_kernels fv_avx2 = KERNELS("avx2");
#endif
