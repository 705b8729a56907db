/* The vector vocabulary in plain C. It defines what each operation means for the other headers. */
#include <math.h>

#define LANES 4
#define REGISTERS 16

typedef struct {
    float lane[LANES];
} vec;

#define EACH_LANE(expression)                                  \
    vec result;                                                \
    for (int i = 0; i < LANES; i++) result.lane[i] = (expression); \
    return result

INLINE vec vec_set(float value) { EACH_LANE(value); }
INLINE vec vec_load(const float *from) { EACH_LANE(from[i]); }
/* A load whose value is used several times. */
INLINE vec vec_load_once(const float *from) { return vec_load(from); }
INLINE vec vec_add(vec a, vec b) { EACH_LANE(a.lane[i] + b.lane[i]); }
INLINE vec vec_sub(vec a, vec b) { EACH_LANE(a.lane[i] - b.lane[i]); }
INLINE vec vec_mul(vec a, vec b) { EACH_LANE(a.lane[i] * b.lane[i]); }
INLINE vec vec_div(vec a, vec b) { EACH_LANE(a.lane[i] / b.lane[i]); }
INLINE vec vec_fma(vec a, vec b, vec c) { EACH_LANE(a.lane[i] * b.lane[i] + c.lane[i]); }
INLINE vec vec_min(vec a, vec b) { EACH_LANE(a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]); }
INLINE vec vec_max(vec a, vec b) { EACH_LANE(a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]); }
/* 1 / sqrt(v), to 11 bits or better; 0 for infinity. */
INLINE vec vec_rsqrt(vec v) { EACH_LANE(1 / sqrtf(v.lane[i])); }

INLINE vec vec_if_negative(vec test, vec yes, vec no) {
    EACH_LANE(test.lane[i] < 0 ? yes.lane[i] : no.lane[i]);
}

/* The first `count` lanes (1 to LANES), touching no memory beyond them. The others load as 0. */
INLINE vec vec_load_first(const float *from, int count) {
    if (count == LANES) return vec_load(from);
    EACH_LANE(i < count ? from[i] : 0);
}

INLINE void vec_store(float *to, vec v) {
    for (int i = 0; i < LANES; i++) to[i] = v.lane[i];
}

INLINE void vec_store_first(float *to, vec v, int count) {
    for (int i = 0; i < LANES; i++)
        if (i < count) to[i] = v.lane[i];
}

INLINE float vec_sum(vec v) { return (v.lane[0] + v.lane[1]) + (v.lane[2] + v.lane[3]); }

/* Lane i is the sum of the i-th of LANES vectors that lie one after another. */
INLINE vec vec_sum_each(const float *vectors) { EACH_LANE(vec_sum(vec_load(vectors + i * LANES))); }
