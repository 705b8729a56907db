/* The kernels for 64-bit Arm. */
#include <math.h>

#include "../compiler.h"
#include "../kernels.h"

#ifdef FV_ARM
#include <arm_neon.h>

#include "../simd/neon.h"

#include "../kernels/all.h"

const fv_kernels fv_neon = KERNELS("neon");
#endif
