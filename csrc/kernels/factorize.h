/* GloVe's update. A pair that co-occurs x times has the error e = w.c + biases - log(x) and the cost
 *
 *     min(1, (x / x_max)^power) * e^2 / 2
 *
 * This is row-wise AdaGrad. A vector takes the step t = rate * gradient as sum += mean(t^2) and then
 * w -= t / sqrt(sum). One sum for a whole vector halves the memory that a pair touches, and leaves one
 * multiply-add for each weight. A bias has a sum of its own and no rate, as in Stanford's trainer. That
 * one adds to a sum afterwards, so a first step can be of any size; here steps are bounded, and high rates
 * stay stable.
 *
 * The errors of a minibatch are all computed before its first step, so that no pair waits for another. */

#define MINIBATCH_PAIRS 16
#define PAIRS_AHEAD (2 * MINIBATCH_PAIRS)
#define LOG_OF_TWO 0.69314718f

/* The lanes of a word's bias and of a context's. Each side holds a constant 1 in the other's.
 * Among the sums, a bias has the same lane, and the vector the one after both. */
enum { WORD_BIAS = 0, CONTEXT_BIAS = 1, VECTOR_SUM = FV_BIAS_LANES };

/* The words or the contexts of a minibatch. Each array has an entry for each pair. */
typedef struct {
    float *rows[MINIBATCH_PAIRS];
    /* The squared length of the vector, still spread over the lanes. */
    float squares[MINIBATCH_PAIRS * LANES];
    /* What the other side's row is multiplied by, to give the change of the vector and of the bias. */
    float vector_steps[MINIBATCH_PAIRS];
    float bias_steps[MINIBATCH_PAIRS];
} pair_side;

/* For a row's first vector: 1 in the lanes from `start` up to `stop`, and 0 in the others. */
INLINE vec lanes_between(int start, int stop) {
    float mask[LANES];
    for (int i = 0; i < LANES; i++) mask[i] = start <= i && i < stop;
    return vec_load(mask);
}

/* The logarithms of some pairs' counts. */
INLINE void log_counts(const fv_pair *pairs, int count, float *logs) {
    /* x = 2^exponent * (1 + fraction) */
    float exponents[MINIBATCH_PAIRS] = {0}, fractions[MINIBATCH_PAIRS] = {0};
    for (int i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &pairs[i].count, sizeof(bits));
        exponents[i] = (float)((bits >> 23) - 127);
        fractions[i] = (float)(bits & 0x7FFFFF) / (1 << 23);
    }
    for (int at = 0; at < MINIBATCH_PAIRS; at += LANES) {
        vec log_of_mantissa = log_of_one_plus(vec_load(fractions + at));
        vec_store(logs + at, vec_fma(vec_load(exponents + at), vec_set(LOG_OF_TWO), log_of_mantissa));
    }
}

/* Pair i's dot product and its two squared lengths, each still spread over the lanes.
 * Meanwhile `later_row` is fetched: prefetches that come all at once would stall. */
INLINE void multiply_rows(pair_side *words, pair_side *contexts, int i, int size, float *products,
                          const float *later_row) {
    const float *word = words->rows[i], *context = contexts->rows[i];
    vec vector_lanes = lanes_between(FV_BIAS_LANES, LANES);
    fv_prefetch(later_row);
    vec w = vec_load_once(word);
    vec c = vec_load_once(context);
    vec product = vec_mul(w, c);
    vec word_square = vec_mul(vec_mul(w, vector_lanes), w);
    vec context_square = vec_mul(vec_mul(c, vector_lanes), c);
    for (int at = LANES; at < size; at += LANES) {
        fv_prefetch(later_row + at);
        w = vec_load_once(word + at);
        c = vec_load_once(context + at);
        product = vec_fma(w, c, product);
        word_square = vec_fma(w, w, word_square);
        context_square = vec_fma(c, c, context_square);
    }
    fv_prefetch(later_row + padded(size));
    vec_store(products + i * LANES, product);
    vec_store(words->squares + i * LANES, word_square);
    vec_store(contexts->squares + i * LANES, context_square);
}

/* Add to one side's sums, and choose its steps. A pair's gradient is -slope times the other side's row. */
INLINE void adagrad(const fv_tile *tile, pair_side *side, const pair_side *other, int bias_lane,
                    const float *slopes, int count) {
    float vector_sums[MINIBATCH_PAIRS], bias_sums[MINIBATCH_PAIRS];
    vec rate = vec_set(tile->learning_rate);
    vec per_dimension = vec_set(1.0f / (tile->size - FV_BIAS_LANES));
    for (int at = 0; at < MINIBATCH_PAIRS; at += LANES) {
        vec slope = vec_load(slopes + at);
        vec step = vec_mul(slope, rate);
        vec mean_square = vec_mul(vec_sum_each(other->squares + at * LANES), per_dimension);
        vec_store(vector_sums + at, vec_mul(vec_mul(step, step), mean_square));
        vec_store(bias_sums + at, vec_mul(slope, slope));
    }
    /* One at a time, since a row may be in several of the pairs. */
    for (int i = 0; i < count; i++) {
        float *sums = side->rows[i] + padded(tile->size);
        vector_sums[i] += sums[VECTOR_SUM];
        bias_sums[i] += sums[bias_lane];
        sums[VECTOR_SUM] = vector_sums[i];
        sums[bias_lane] = bias_sums[i];
    }
    for (int at = 0; at < MINIBATCH_PAIRS; at += LANES) {
        vec slope = vec_load(slopes + at);
        vec step = vec_mul(slope, rate);
        vec_store(side->vector_steps + at, vec_mul(step, vec_rsqrt(vec_load(vector_sums + at))));
        vec_store(side->bias_steps + at, vec_mul(slope, vec_rsqrt(vec_load(bias_sums + at))));
    }
}

/* Pair i's step for each lane of a row's first vector. That of the constant 1 is 0. */
INLINE vec first_steps(const pair_side *side, int i, int bias_lane) {
    vec steps = vec_mul(vec_set(side->vector_steps[i]), lanes_between(FV_BIAS_LANES, LANES));
    return vec_fma(vec_set(side->bias_steps[i]), lanes_between(bias_lane, bias_lane + 1), steps);
}

/* Add a multiple of each of pair i's rows to the other, and meanwhile fetch `later_row`. */
INLINE void step_rows(const pair_side *words, const pair_side *contexts, int i, int size,
                      const float *later_row) {
    float *word = words->rows[i], *context = contexts->rows[i];
    vec word_step = vec_set(words->vector_steps[i]);
    vec context_step = vec_set(contexts->vector_steps[i]);
    fv_prefetch(later_row);
    fv_prefetch(later_row + padded(size));
    vec w = vec_load_once(word);
    vec c = vec_load_once(context);
    vec_store(word, vec_fma(first_steps(words, i, WORD_BIAS), c, w));
    vec_store(context, vec_fma(first_steps(contexts, i, CONTEXT_BIAS), w, c));
    for (int at = LANES; at < size; at += LANES) {
        fv_prefetch(later_row + at);
        w = vec_load_once(word + at);
        c = vec_load_once(context + at);
        vec_store(word + at, vec_fma(word_step, c, w));
        vec_store(context + at, vec_fma(context_step, w, c));
    }
}

static double factorize(const fv_tile *given) {
    /* A copy, which the compiler knows that no store to a row can change. */
    const fv_tile tile = *given;
    vec log_x_max = vec_set(logf(tile.x_max));
    /* The last minibatch may be short. Its spare lanes are computed on these zeros or on old values. */
    pair_side words = {0}, contexts = {0};
    float products[MINIBATCH_PAIRS * LANES] = {0};
    float slopes[MINIBATCH_PAIRS] = {0};
    float logs[MINIBATCH_PAIRS];
    double cost = 0;
    for (ptrdiff_t first = 0; first < tile.count; first += MINIBATCH_PAIRS) {
        const fv_pair *pairs = tile.pairs + first;
        ptrdiff_t left = tile.count - first;
        int count = left < MINIBATCH_PAIRS ? (int)left : MINIBATCH_PAIRS;
        const fv_pair *later = left < PAIRS_AHEAD + MINIBATCH_PAIRS ? pairs : pairs + PAIRS_AHEAD;

        log_counts(pairs, count, logs);
        for (int i = 0; i < count; i++) {
            words.rows[i] = tile.words + pairs[i].word * tile.pitch;
            contexts.rows[i] = tile.contexts + pairs[i].context * tile.pitch;
            multiply_rows(&words, &contexts, i, tile.size, products, tile.words + later[i].word * tile.pitch);
        }

        vec costs = vec_set(0);
        for (int at = 0; at < count; at += LANES) {
            vec log = vec_load(logs + at);
            vec shortfall = vec_sub(log, vec_sum_each(products + at * LANES));
            vec below_x_max = vec_max(vec_sub(log_x_max, log), vec_set(0));
            vec weight = exp_of_minus(vec_mul(vec_set(tile.power), below_x_max));
            vec_store(slopes + at, vec_mul(weight, shortfall));
            costs = vec_fma(vec_load_first(slopes + at, smaller(count - at, LANES)), shortfall, costs);
        }
        cost += vec_sum(costs);

        adagrad(&tile, &words, &contexts, WORD_BIAS, slopes, count);
        adagrad(&tile, &contexts, &words, CONTEXT_BIAS, slopes, count);
        for (int i = 0; i < count; i++)
            step_rows(&words, &contexts, i, tile.size, tile.contexts + later[i].context * tile.pitch);
    }
    return cost / 2;
}
