/* The exponential and the logarithm, on the ranges that the kernels need. */

/* exp(-x) for x >= 0, within 1e-5: four Taylor terms of exp(-x / 32), squared five times. */
INLINE vec exp_of_minus(vec x) {
    vec y = vec_mul(vec_min(x, vec_set(16)), vec_set(-1.0f / 32));
    vec one = vec_set(1);
    vec power = vec_fma(y, vec_set(1.0f / 6), vec_set(0.5f));
    power = vec_fma(power, y, one);
    power = vec_fma(power, y, one);
    UNROLLED for (int i = 0; i < 5; i++) power = vec_mul(power, power);
    return power;
}

/* log(1 + x) on [0, 1], within 2e-5: a least-squares fit at Chebyshev nodes. */
INLINE vec log_of_one_plus(vec x) {
    vec sum = vec_fma(x, vec_set(0.03137662f), vec_set(-0.13413331f));
    sum = vec_fma(x, sum, vec_set(0.28782469f));
    sum = vec_fma(x, sum, vec_set(-0.49134746f));
    return vec_mul(x, vec_fma(x, sum, vec_set(0.99943494f)));
}
