/* The one update behind every predictive model: input rows predict target rows.
 *
 * An example's hidden vector h is a weighted sum of its input rows. A target t that it predicts
 * `trials` times, `hits` of them with the answer yes, has the score s = h.t and the loss
 *
 *     trials * log(1 + exp(s)) - hits * s
 *
 * so with step = rate * (hits - trials * sigmoid(s)), t gains step * h and h gains step * t.
 * A minibatch is scored whole before any row moves, which lets one vector sigmoid serve many targets. */

#define MOST_TARGETS_TOGETHER 4

/* Sums each example's inputs into its hidden vector. */
INLINE void gather_strip(const fv_minibatch *batch, strip s) {
    float *hidden = strip_of(batch->hidden, s);
    const fv_input *input = batch->inputs;
    for (int e = 0; e < batch->examples; e++, hidden += padded(batch->size)) {
        vec h[WIDEST_STRIP];
        EACH(v, s.width) h[v] = vec_set(0);
        for (const fv_input *end = batch->inputs + batch->input_ends[e]; input < end; input++) {
            const float *row = strip_of(input->row, s);
            vec weight = vec_set(input->weight);
            EACH(v, s.width) h[v] = vec_fma(weight, strip_load(row, s, v), h[v]);
        }
        EACH(v, s.width) vec_store(hidden + v * LANES, h[v]);
    }
}

/* Products of every hidden vector with `count` targets, left as one vector for each pair. */
INLINE void score_targets(const fv_minibatch *batch, int examples, int first, int count) {
    const float *hidden = batch->hidden;
    float *const *targets = batch->targets + first;
    ptrdiff_t size = batch->size;
    ptrdiff_t stride = padded(batch->size);
    vec sums[MOST_TARGETS_TOGETHER][FV_EXAMPLES], t[MOST_TARGETS_TOGETHER];
    EACH(i, count) EACH(e, examples) sums[i][e] = vec_set(0);
    for (ptrdiff_t at = 0; at < size; at += LANES) {
        EACH(i, count) t[i] = vec_load_once(targets[i] + at);
        EACH(e, examples) {
            vec h = vec_load_once(hidden + e * stride + at);
            EACH(i, count) sums[i][e] = vec_fma(h, t[i], sums[i][e]);
        }
    }
    float *partial = batch->partial_scores + (size_t)first * examples * LANES;
    EACH(i, count) EACH(e, examples) vec_store(partial + (i * examples + e) * LANES, sums[i][e]);
}

/* Turns the scores of up to LANES pairs, from number `first` on, into their steps. Returns their losses. */
INLINE vec steps_from_scores(const fv_minibatch *batch, int first, int lanes) {
    vec zero = vec_set(0);
    vec one = vec_set(1);
    vec trials = vec_load_first(batch->trials + first, lanes);
    vec hits = vec_load_first(batch->hits + first, lanes);
    vec score = vec_sum_each(batch->partial_scores + (size_t)first * LANES);
    vec minus_score = vec_sub(zero, score);
    /* exp(-|score|) gives both the sigmoid and the softplus, and cannot overflow. */
    vec small = exp_of_minus(vec_max(score, minus_score));
    vec sigmoid = vec_div(vec_if_negative(score, small, one), vec_add(one, small));
    vec error = vec_sub(hits, vec_mul(trials, sigmoid));
    vec_store(batch->steps + first, vec_mul(vec_set(batch->learning_rate), error));
    vec softplus = vec_add(vec_max(score, zero), log_of_one_plus(small));
    return vec_fma(trials, softplus, vec_mul(hits, minus_score));
}

/* Finds the step of every pair, and returns their loss. */
INLINE float find_steps(const fv_minibatch *batch, int examples) {
    /* As many targets together as leave their sums in registers. */
    int together = examples > 2 && REGISTERS < 32 ? 3 : MOST_TARGETS_TOGETHER;
    int count = batch->target_count;
    int scored = 0;
    int done = 0;
    vec loss = vec_set(0);
    for (; scored + together <= count; scored += together) {
        score_targets(batch, examples, scored, together);
        /* The sigmoids of earlier targets are a long chain, which runs beside the next ones' products.
         * With few registers, their constants would push the sums out. */
        for (; REGISTERS >= 32 && done + LANES <= scored * examples; done += LANES)
            loss = vec_add(loss, steps_from_scores(batch, done, LANES));
    }
    /* Each call is compiled for its own constant. */
    if (count - scored == 1) score_targets(batch, examples, scored, 1);
    if (count - scored == 2) score_targets(batch, examples, scored, 2);
    if (count - scored == 3 && together > 3) score_targets(batch, examples, scored, 3);
    for (; done < count * examples; done += LANES)
        loss = vec_add(loss, steps_from_scores(batch, done, smaller(LANES, count * examples - done)));
    return vec_sum(loss);
}

/* Moves the targets, and replaces each hidden vector by its change. */
INLINE void update_strip(const fv_minibatch *batch, int examples, strip s) {
    float *hidden = strip_of(batch->hidden, s);
    const float *steps = batch->steps;
    int frozen = batch->frozen;
    ptrdiff_t stride = padded(batch->size);
    vec h[FV_EXAMPLES][WIDEST_STRIP], change[FV_EXAMPLES][WIDEST_STRIP], step[FV_EXAMPLES];
    EACH(e, examples) EACH(v, s.width) {
        h[e][v] = vec_load_once(hidden + e * stride + v * LANES);
        change[e][v] = vec_set(0);
    }
    float *const *end = batch->targets + batch->target_count;
    for (float *const *target = batch->targets; target < end; target++, steps += examples) {
        float *row = strip_of(*target, s);
        EACH(e, examples) step[e] = vec_set(steps[e]);
        if (frozen) {
            EACH(v, s.width) EACH(e, examples) {
                change[e][v] = vec_fma(step[e], vec_load(row + v * LANES), change[e][v]);
            }
            continue;
        }
        EACH(v, s.width) {
            vec t = vec_load_once(row + v * LANES);
            EACH(e, examples) change[e][v] = vec_fma(step[e], t, change[e][v]);
            EACH(e, examples) t = vec_fma(step[e], h[e][v], t);
            vec_store(row + v * LANES, t);
        }
    }
    EACH(e, examples) EACH(v, s.width) vec_store(hidden + e * stride + v * LANES, change[e][v]);
}

/* Adds each hidden vector's change to its example's inputs. */
INLINE void scatter_strip(const fv_minibatch *batch, strip s) {
    const float *hidden = strip_of(batch->hidden, s);
    const fv_input *input = batch->inputs;
    for (int e = 0; e < batch->examples; e++, hidden += padded(batch->size)) {
        vec change[WIDEST_STRIP];
        EACH(v, s.width) change[v] = vec_load_once(hidden + v * LANES);
        for (const fv_input *end = batch->inputs + batch->input_ends[e]; input < end; input++) {
            if (input->rate == 0) continue;
            float *row = strip_of(input->row, s);
            vec rate = vec_set(input->rate);
            EACH(v, s.width) strip_store(row, s, v, vec_fma(rate, change[v], strip_load(row, s, v)));
        }
    }
}

INLINE float train_targets(const fv_minibatch *batch, int examples) {
    float loss = find_steps(batch, examples);
    /* Registers hold each example's h and change across the strip, its step, and one target. */
    int widest = smaller(WIDEST_STRIP, (REGISTERS - 1 - examples) / (2 * examples));
    EACH_STRIP(s, batch->size, widest, update_strip(batch, examples, s));
    return loss;
}

/* Copies each input row to its part of the hidden vector. */
static void gather_parts(const fv_minibatch *batch) {
    const fv_input *input = batch->inputs;
    int size = batch->part_size;
    for (int e = 0; e < batch->examples; e++) {
        float *part = batch->hidden + e * padded(batch->size);
        for (; input < batch->inputs + batch->input_ends[e]; input++, part += size)
            memcpy(part, input->row, size * sizeof(float));
    }
}

/* Adds each part of the hidden vector's change to its input row. */
static void scatter_parts(const fv_minibatch *batch) {
    const fv_input *input = batch->inputs;
    int size = batch->part_size;
    for (int e = 0; e < batch->examples; e++) {
        const float *part = batch->hidden + e * padded(batch->size);
        for (; input < batch->inputs + batch->input_ends[e]; input++, part += size) {
            if (input->rate == 0) continue;
            float *row = input->row;
            vec rate = vec_set(input->rate);
            for (int at = 0; at < size; at += LANES) {
                int lanes = smaller(LANES, size - at);
                vec change = vec_load_first(part + at, lanes);
                vec_store_first(row + at, vec_fma(rate, change, vec_load_first(row + at, lanes)), lanes);
            }
        }
    }
}

static void gather(const fv_minibatch *batch) {
    if (batch->part_size) gather_parts(batch);
    else EACH_STRIP(s, batch->size, WIDEST_STRIP, gather_strip(batch, s));
}

static void scatter(const fv_minibatch *batch) {
    if (batch->part_size) scatter_parts(batch);
    else EACH_STRIP(s, batch->size, WIDEST_STRIP, scatter_strip(batch, s));
}

static float predict(const fv_minibatch *batch) {
    float loss;
    gather(batch);
    /* Compiled once for each number of examples, so that loops over them unroll. */
    if (batch->examples == 4) loss = train_targets(batch, 4);
    else if (batch->examples == 3) loss = train_targets(batch, 3);
    else if (batch->examples == 2) loss = train_targets(batch, 2);
    else loss = train_targets(batch, 1);
    scatter(batch);
    return loss;
}
