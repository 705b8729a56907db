/* The vector vocabulary for AVX-512F. portable.h says what each operation means. */
#define LANES 16
#define REGISTERS 32

typedef __m512 vec;

INLINE vec vec_set(float value) { return _mm512_set1_ps(value); }
INLINE vec vec_load(const float *from) { return _mm512_loadu_ps(from); }

INLINE vec vec_load_once(const float *from) {
    vec v = vec_load(from);
    IN_REGISTER(v);
    return v;
}

INLINE void vec_store(float *to, vec v) { _mm512_storeu_ps(to, v); }
INLINE vec vec_add(vec a, vec b) { return _mm512_add_ps(a, b); }
INLINE vec vec_sub(vec a, vec b) { return _mm512_sub_ps(a, b); }
INLINE vec vec_mul(vec a, vec b) { return _mm512_mul_ps(a, b); }
INLINE vec vec_div(vec a, vec b) { return _mm512_div_ps(a, b); }
INLINE vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vec vec_min(vec a, vec b) { return _mm512_min_ps(a, b); }
INLINE vec vec_max(vec a, vec b) { return _mm512_max_ps(a, b); }
INLINE vec vec_rsqrt(vec v) { return _mm512_rsqrt14_ps(v); }
INLINE float vec_sum(vec v) { return _mm512_reduce_add_ps(v); }

INLINE vec vec_if_negative(vec test, vec yes, vec no) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(test, vec_set(0), _CMP_LT_OQ), no, yes);
}

INLINE __mmask16 first_lanes(int count) { return (__mmask16)((1u << count) - 1); }

INLINE vec vec_load_first(const float *from, int count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), from);
}

INLINE void vec_store_first(float *to, vec v, int count) {
    _mm512_mask_storeu_ps(to, first_lanes(count), v);
}

/* Within each quarter: the sums of neighbouring lanes of a, then those of b. */
INLINE vec add_neighbours(vec a, vec b) {
    return vec_add(_mm512_shuffle_ps(a, b, 0x88), _mm512_shuffle_ps(a, b, 0xDD));
}

/* The sums of neighbouring quarters of a, then those of b. */
INLINE vec add_quarters(vec a, vec b) {
    return vec_add(_mm512_shuffle_f32x4(a, b, 0x88), _mm512_shuffle_f32x4(a, b, 0xDD));
}

INLINE vec sum_quarters_of_four(const float *four) {
    return add_neighbours(add_neighbours(vec_load(four), vec_load(four + LANES)),
                          add_neighbours(vec_load(four + 2 * LANES), vec_load(four + 3 * LANES)));
}

INLINE vec sum_halves_of_eight(const float *eight) {
    return add_quarters(sum_quarters_of_four(eight), sum_quarters_of_four(eight + 4 * LANES));
}

INLINE vec vec_sum_each(const float *vectors) {
    return add_quarters(sum_halves_of_eight(vectors), sum_halves_of_eight(vectors + 8 * LANES));
}
