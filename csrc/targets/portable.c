/* The kernels in plain C, for any processor. */
#include "../compiler.h"
#include "../kernels.h"
#include "../simd/portable.h"

#include "../kernels/all.h"

const fv_kernels fv_portable = KERNELS("portable");
