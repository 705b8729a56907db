/* GloVe's update. A pair that co-occurs x times has the error e = w.c + biases - log(x) and the cost
 *
 *     min(1, (x / x_max)^power) * e^2 / 2
 *
 * Each weight takes the step t = rate * clip(gradient) as sum += t^2 and then w -= t / sqrt(sum).
 * Biases take their gradient with no rate and no clip, as in Stanford's trainer. That one adds to the
 * sum afterwards, so a first step can be of any size; here none exceeds 1, and high rates stay stable. */

#define CLIP 100.0f
#define PAIRS_AT_ONCE 256
#define PAIRS_AHEAD 8
#define LOG_OF_TWO 0.69314718f

/* The lanes of a word's bias and of a context's. Each side holds a constant 1 in the other's. */
enum { NO_BIAS = -1, WORD_BIAS = 0, CONTEXT_BIAS = 1 };

/* For each lane of a vector: the learning rate, and the limits of a step. */
typedef struct {
    vec rate, most, least;
} step_rule;

/* The rule for a row's first vector, which holds the bias lanes, or with NO_BIAS for its others. */
INLINE step_rule rule_with_bias_in(int bias_lane, float rate) {
    float rates[LANES], limits[LANES];
    for (int i = 0; i < LANES; i++) {
        if (bias_lane == NO_BIAS || i >= FV_BIAS_LANES) {
            rates[i] = rate;
            limits[i] = rate * CLIP;
        } else {
            rates[i] = i == bias_lane ? 1 : 0;
            limits[i] = INFINITY;
        }
    }
    step_rule rule = {vec_load(rates), vec_load(limits), vec_sub(vec_set(0), vec_load(limits))};
    return rule;
}

/* For each of some pairs: log(x), and its weight in the cost. */
INLINE void logs_and_weights(const fv_tile *tile, const fv_pair *pairs, int count, float *logs,
                             float *weights) {
    /* x = 2^exponent * (1 + fraction). The fractions wait in `weights`. */
    for (int i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &pairs[i].count, sizeof(bits));
        logs[i] = (float)((bits >> 23) - 127) * LOG_OF_TWO;
        weights[i] = (float)(bits & 0x7FFFFF) / (1 << 23);
    }
    vec log_x_max = vec_set(logf(tile->x_max));
    vec power = vec_set(tile->power);
    for (int at = 0; at < count; at += LANES) {
        vec log = vec_add(vec_load(logs + at), log_of_one_plus(vec_load(weights + at)));
        vec_store(logs + at, log);
        vec below_x_max = vec_max(vec_sub(log_x_max, log), vec_set(0));
        vec_store(weights + at, exp_of_minus(vec_mul(power, below_x_max)));
    }
}

/* One step for the `weights` that lie at `at`, whose gradient is -slope * other. */
INLINE void adagrad(float *at, ptrdiff_t to_sums, vec weights, vec other, vec slope, step_rule rule) {
    vec step = vec_mul(vec_mul(slope, rule.rate), other);
    step = vec_max(vec_min(step, rule.most), rule.least);
    vec sums = vec_fma(step, step, vec_load(at + to_sums));
    vec_store(at, vec_fma(step, vec_rsqrt(sums), weights));
    vec_store(at + to_sums, sums);
}

static double factorize(const fv_tile *given) {
    /* A copy, which the compiler knows that no store to a row can change. */
    const fv_tile tile = *given;
    ptrdiff_t size = tile.size;
    ptrdiff_t to_sums = padded(tile.size);
    step_rule plain = rule_with_bias_in(NO_BIAS, tile.learning_rate);
    step_rule word_head = rule_with_bias_in(WORD_BIAS, tile.learning_rate);
    step_rule context_head = rule_with_bias_in(CONTEXT_BIAS, tile.learning_rate);
    float logs[PAIRS_AT_ONCE] = {0}, weights[PAIRS_AT_ONCE] = {0};
    double cost = 0;
    for (ptrdiff_t i = 0; i < tile.count; i++) {
        const fv_pair *pair = tile.pairs + i;
        const fv_pair *later = i + PAIRS_AHEAD < tile.count ? pair + PAIRS_AHEAD : pair;
        int slot = i % PAIRS_AT_ONCE;
        if (slot == 0) {
            int count = tile.count - i < PAIRS_AT_ONCE ? tile.count - i : PAIRS_AT_ONCE;
            logs_and_weights(&tile, pair, count, logs, weights);
        }
        float *word = tile.words + pair->word * tile.pitch;
        float *context = tile.contexts + pair->context * tile.pitch;
        const float *later_word = tile.words + later->word * tile.pitch;
        const float *later_context = tile.contexts + later->context * tile.pitch;

        vec dot = vec_set(0);
        for (ptrdiff_t at = 0; at < size; at += LANES) {
            fv_prefetch(later_word + at);
            fv_prefetch(later_context + at);
            dot = vec_fma(vec_load(word + at), vec_load(context + at), dot);
        }
        float error = vec_sum(dot) - logs[slot];
        float weighted_error = weights[slot] * error;
        cost += weighted_error * error;

        vec slope = vec_set(-weighted_error);
        vec w = vec_load(word);
        vec c = vec_load(context);
        fv_prefetch(later_word + to_sums);
        fv_prefetch(later_context + to_sums);
        adagrad(word, to_sums, w, c, slope, word_head);
        adagrad(context, to_sums, c, w, slope, context_head);
        for (ptrdiff_t at = LANES; at < size; at += LANES) {
            fv_prefetch(later_word + to_sums + at);
            fv_prefetch(later_context + to_sums + at);
            w = vec_load_once(word + at);
            c = vec_load_once(context + at);
            adagrad(word + at, to_sums, w, c, slope, plain);
            adagrad(context + at, to_sums, c, w, slope, plain);
        }
    }
    return cost / 2;
}
