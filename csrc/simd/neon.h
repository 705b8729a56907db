/* The vector vocabulary for 64-bit Arm. portable.h says what each operation means. */
#define LANES 4
#define REGISTERS 32

typedef float32x4_t vec;

INLINE vec vec_set(float value) { return vdupq_n_f32(value); }
INLINE vec vec_load(const float *from) { return vld1q_f32(from); }
INLINE void vec_store(float *to, vec v) { vst1q_f32(to, v); }
INLINE vec vec_load_once(const float *from) { return vec_load(from); }
INLINE vec vec_add(vec a, vec b) { return vaddq_f32(a, b); }
INLINE vec vec_sub(vec a, vec b) { return vsubq_f32(a, b); }
INLINE vec vec_mul(vec a, vec b) { return vmulq_f32(a, b); }
INLINE vec vec_div(vec a, vec b) { return vdivq_f32(a, b); }
INLINE vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
INLINE vec vec_min(vec a, vec b) { return vminq_f32(a, b); }
INLINE vec vec_max(vec a, vec b) { return vmaxq_f32(a, b); }
INLINE vec vec_if_negative(vec test, vec yes, vec no) { return vbslq_f32(vcltzq_f32(test), yes, no); }
INLINE float vec_sum(vec v) { return vaddvq_f32(v); }

INLINE vec vec_rsqrt(vec v) {
    vec guess = vrsqrteq_f32(v);
    return vec_mul(guess, vrsqrtsq_f32(v, vec_mul(guess, guess)));
}

INLINE vec vec_load_first(const float *from, int count) {
    if (count == LANES) return vec_load(from);
    vec v = vld1q_lane_f32(from, vec_set(0), 0);
    if (count > 1) v = vld1q_lane_f32(from + 1, v, 1);
    if (count > 2) v = vld1q_lane_f32(from + 2, v, 2);
    return v;
}

INLINE void vec_store_first(float *to, vec v, int count) {
    if (count == LANES) {
        vec_store(to, v);
        return;
    }
    vst1q_lane_f32(to, v, 0);
    if (count > 1) vst1q_lane_f32(to + 1, v, 1);
    if (count > 2) vst1q_lane_f32(to + 2, v, 2);
}

INLINE vec vec_sum_each(const float *vectors) {
    return vpaddq_f32(vpaddq_f32(vec_load(vectors), vec_load(vectors + LANES)),
                      vpaddq_f32(vec_load(vectors + 2 * LANES), vec_load(vectors + 3 * LANES)));
}
