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

/* For each lane: the learning rate, and the largest step. */
typedef struct {
    vec rate, most, least;
} step_rule;

INLINE step_rule rule_with_bias_in(int lane, float rate) {
    float rates[LANES], limits[LANES];
    for (int i = 0; i < LANES; i++) {
        int plain = lane < 0 || i >= FV_BIAS_LANES;
        rates[i] = plain ? rate : i == lane;
        limits[i] = plain ? rate * CLIP : INFINITY;
    }
    step_rule rule = {vec_load(rates), vec_load(limits), vec_sub(vec_set(0), vec_load(limits))};
    return rule;
}

INLINE void logs_and_weights(const fv_tile *tile, const fv_pair *pairs, int count, float *logs, float *weights) {
    for (int i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &pairs[i].count, sizeof(bits));
        logs[i] = (float)((bits >> 23) - 127) * LOG_OF_TWO;
        weights[i] = (float)(bits & 0x7FFFFF) / (1 << 23);
    }
    vec log_x_max = vec_set(logf(tile->x_max)), power = vec_set(tile->power);
    for (int at = 0; at < count; at += LANES) {
        vec log = vec_add(vec_load(logs + at), log_of_one_plus(vec_load(weights + at)));
        vec_store(logs + at, log);
        vec_store(weights + at, exp_of_minus(vec_mul(power, vec_max(vec_sub(log_x_max, log), vec_set(0)))));
    }
}

INLINE void adagrad(float *at, ptrdiff_t to_sums, vec weights, vec other, vec slope, step_rule rule) {
    vec step = vec_max(vec_min(vec_mul(vec_mul(slope, rule.rate), other), rule.most), rule.least);
    vec sums = vec_fma(step, step, vec_load(at + to_sums));
    vec_store(at, vec_fma(step, vec_rsqrt(sums), weights));
    vec_store(at + to_sums, sums);
}

static double factorize(const fv_tile *shared) {
    const fv_tile tile = *shared;
    ptrdiff_t size = tile.size, to_sums = padded(tile.size);
    step_rule plain = rule_with_bias_in(-1, tile.learning_rate);
    step_rule word_head = rule_with_bias_in(0, tile.learning_rate);
    step_rule context_head = rule_with_bias_in(1, tile.learning_rate);
    float logs[PAIRS_AT_ONCE] = {0}, weights[PAIRS_AT_ONCE] = {0};
    double cost = 0;
    for (ptrdiff_t i = 0; i < tile.count; i++) {
        const fv_pair *pair = tile.pairs + i, *later = i + PAIRS_AHEAD < tile.count ? pair + PAIRS_AHEAD : pair;
        int slot = i % PAIRS_AT_ONCE;
        if (slot == 0)
            logs_and_weights(&tile, pair, tile.count - i < PAIRS_AT_ONCE ? tile.count - i : PAIRS_AT_ONCE, logs, weights);
        float *word = tile.words + pair->word * tile.pitch, *context = tile.contexts + pair->context * tile.pitch;
        const float *later_word = tile.words + later->word * tile.pitch;
        const float *later_context = tile.contexts + later->context * tile.pitch;

        vec dot = vec_set(0);
        for (ptrdiff_t at = 0; at < size; at += LANES) {
            fv_prefetch(later_word + at);
            fv_prefetch(later_context + at);
            dot = vec_fma(vec_load(word + at), vec_load(context + at), dot);
        }
        float error = vec_sum(dot) - logs[slot], weighted = weights[slot] * error;
        cost += weighted * error;

        vec slope = vec_set(-weighted), w = vec_load(word), c = vec_load(context);
        fv_prefetch(later_word + to_sums);
        fv_prefetch(later_context + to_sums);
        adagrad(word, to_sums, w, c, slope, word_head);
        adagrad(context, to_sums, c, w, slope, context_head);
        for (ptrdiff_t at = LANES; at < size; at += LANES) {
            fv_prefetch(later_word + to_sums + at);
            fv_prefetch(later_context + to_sums + at);
            w = vec_load_once(word + at), c = vec_load_once(context + at);
            adagrad(word + at, to_sums, w, c, slope, plain);
            adagrad(context + at, to_sums, c, w, slope, plain);
        }
    }
    return cost / 2;
}
