/* AVX-512 on any processor: SIMDe, and the few intrinsics that its older releases lack. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#undef IN_REGISTER
#define IN_REGISTER(vector)
#define __mmask16 simde__mmask16

typedef union {
    simde__m512 whole;
    float lane[16];
    simde__m128 quarter[4];
} lanes512;

#ifndef _mm512_maskz_loadu_ps
static simde__m512 _mm512_maskz_loadu_ps(int mask, const float *from) {
    lanes512 v;
    for (int i = 0; i < 16; i++) v.lane[i] = mask >> i & 1 ? from[i] : 0;
    return v.whole;
}
#endif

#ifndef _mm512_mask_storeu_ps
static void _mm512_mask_storeu_ps(float *to, int mask, simde__m512 value) {
    lanes512 v = {value};
    for (int i = 0; i < 16; i++)
        if (mask >> i & 1) to[i] = v.lane[i];
}
#endif

#ifndef _mm512_reduce_add_ps
static float _mm512_reduce_add_ps(simde__m512 value) {
    lanes512 v = {value};
    float sum = 0;
    for (int i = 0; i < 16; i++) sum += v.lane[i];
    return sum;
}
#endif

#ifndef _mm512_rsqrt14_ps
#define _mm512_rsqrt14_ps(v) simde_mm512_div_ps(simde_mm512_set1_ps(1), simde_mm512_sqrt_ps(v))
#endif

#ifndef _mm512_shuffle_ps
#define SHUFFLED(a, b, i, order) simde_mm_shuffle_ps((lanes512){a}.quarter[i], (lanes512){b}.quarter[i], order)
#define _mm512_shuffle_ps(a, b, order)                                             \
    (lanes512){.quarter = {SHUFFLED(a, b, 0, order), SHUFFLED(a, b, 1, order),     \
                           SHUFFLED(a, b, 2, order), SHUFFLED(a, b, 3, order)}}.whole
#endif

#ifndef _mm512_shuffle_f32x4
#define _mm512_shuffle_f32x4 simde_mm512_shuffle_f32x4
#endif
