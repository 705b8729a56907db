/* The vector vocabulary for AVX2 with FMA. portable.h says what each operation means. */
#define LANES 8
#define REGISTERS 16

typedef __m256 vec;

INLINE vec vec_set(float value) { return _mm256_set1_ps(value); }
INLINE vec vec_load(const float *from) { return _mm256_loadu_ps(from); }

INLINE vec vec_load_once(const float *from) {
    vec v = vec_load(from);
    IN_REGISTER(v);
    return v;
}

INLINE void vec_store(float *to, vec v) { _mm256_storeu_ps(to, v); }
INLINE vec vec_add(vec a, vec b) { return _mm256_add_ps(a, b); }
INLINE vec vec_sub(vec a, vec b) { return _mm256_sub_ps(a, b); }
INLINE vec vec_mul(vec a, vec b) { return _mm256_mul_ps(a, b); }
INLINE vec vec_div(vec a, vec b) { return _mm256_div_ps(a, b); }
INLINE vec vec_fma(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vec vec_min(vec a, vec b) { return _mm256_min_ps(a, b); }
INLINE vec vec_max(vec a, vec b) { return _mm256_max_ps(a, b); }
INLINE vec vec_rsqrt(vec v) { return _mm256_rsqrt_ps(v); }
INLINE vec vec_if_negative(vec test, vec yes, vec no) { return _mm256_blendv_ps(no, yes, test); }

INLINE vec vec_load_first(const float *from, int count) {
    static const int32_t masks[2 * LANES] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return _mm256_maskload_ps(from, _mm256_loadu_si256((const __m256i *)(masks + LANES - count)));
}

/* In pieces, because a masked store is microcoded on AMD processors. */
INLINE void vec_store_first(float *to, vec v, int count) {
    if (count == LANES) {
        vec_store(to, v);
        return;
    }
    __m128 rest = _mm256_castps256_ps128(v);
    if (count & 4) {
        _mm_storeu_ps(to, rest);
        rest = _mm256_extractf128_ps(v, 1);
    }
    if (count & 2) {
        _mm_storeu_si64(to + (count & 4), _mm_castps_si128(rest));
        rest = _mm_movehl_ps(rest, rest);
    }
    if (count & 1) _mm_store_ss(to + (count & 6), rest);
}

INLINE float vec_sum(vec v) {
    __m128 sum = _mm_add_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
}

/* Within each half: the sums of neighbouring lanes of a, then those of b. */
INLINE vec add_neighbours(vec a, vec b) {
    return vec_add(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xDD));
}

INLINE vec sum_halves_of_four(const float *four) {
    return add_neighbours(add_neighbours(vec_load(four), vec_load(four + LANES)),
                          add_neighbours(vec_load(four + 2 * LANES), vec_load(four + 3 * LANES)));
}

INLINE vec vec_sum_each(const float *vectors) {
    vec low = sum_halves_of_four(vectors), high = sum_halves_of_four(vectors + 4 * LANES);
    return vec_add(_mm256_blend_ps(low, high, 0xF0), _mm256_permute2f128_ps(low, high, 0x21));
}
