/* The one update behind every predictive model: input rows predict target rows.
 *
 * An example's hidden vector h is a weighted sum of its input rows. A target t that it predicts
 * `trials` times, `hits` of them with the answer yes, has the score s = h.t and the loss
 *
 *     trials * log(1 + exp(s)) - hits * s
 *
 * so with step = rate * (hits - trials * sigmoid(s)), t gains step * h and h gains step * t.
 * A block is scored whole before any row moves, which lets one vector sigmoid serve many targets. */

INLINE void gather_strip(const fv_block *block, strip s) {
    float *hidden = strip_of(block->hidden, s);
    const fv_input *input = block->inputs;
    for (int e = 0; e < block->examples; e++, hidden += padded(block->size)) {
        vec h[WIDEST_STRIP];
        EACH(v, s.width) h[v] = vec_set(0);
        for (const fv_input *end = block->inputs + block->input_ends[e]; input < end; input++) {
            const float *row = strip_of(input->row, s);
            vec weight = vec_set(input->weight);
            EACH(v, s.width) h[v] = vec_fma(weight, strip_load(row, s, v), h[v]);
        }
        EACH(v, s.width) vec_store(hidden + v * LANES, h[v]);
    }
}

/* Products of every hidden vector with `count` targets, left as one vector for each pair. */
INLINE void score_tile(const fv_block *block, int examples, int first, int count) {
    const float *hidden = block->hidden;
    float *const *targets = block->targets + first;
    ptrdiff_t size = block->size, stride = padded(block->size);
    vec sums[4][FV_EXAMPLES], t[4];
    EACH(i, count) EACH(e, examples) sums[i][e] = vec_set(0);
    for (ptrdiff_t at = 0; at < size; at += LANES) {
        EACH(i, count) t[i] = vec_load_once(targets[i] + at);
        EACH(e, examples) {
            vec h = vec_load_once(hidden + e * stride + at);
            EACH(i, count) sums[i][e] = vec_fma(h, t[i], sums[i][e]);
        }
    }
    float *partial = block->partial_scores + (size_t)first * examples * LANES;
    EACH(i, count) EACH(e, examples) vec_store(partial + (i * examples + e) * LANES, sums[i][e]);
}

INLINE void score(const fv_block *block, int examples) {
    int tile = examples > 2 ? 3 : 4, first = 0, count = block->target_count;
    for (; first + tile <= count; first += tile) score_tile(block, examples, first, tile);
    if (count - first == 1) score_tile(block, examples, first, 1);
    if (count - first == 2) score_tile(block, examples, first, 2);
    if (count - first == 3 && tile > 3) score_tile(block, examples, first, 3);
}

static float steps_from_scores(const fv_block *block) {
    int count = block->target_count * block->examples;
    vec zero = vec_set(0), one = vec_set(1), rate = vec_set(block->learning_rate), loss = zero;
    for (int at = 0; at < count; at += LANES) {
        int lanes = smaller(LANES, count - at);
        vec trials = vec_load_first(block->trials + at, lanes);
        vec hits = vec_load_first(block->hits + at, lanes);
        vec score = vec_sum_each(block->partial_scores + (size_t)at * LANES);
        vec minus_score = vec_sub(zero, score), small = exp_of_minus(vec_max(score, minus_score));
        vec sigmoid = vec_div(vec_if_negative(score, small, one), vec_add(one, small));
        vec_store(block->steps + at, vec_mul(rate, vec_sub(hits, vec_mul(trials, sigmoid))));
        vec softplus = vec_add(vec_max(score, zero), log_of_one_plus(small));
        loss = vec_add(loss, vec_fma(trials, softplus, vec_mul(hits, minus_score)));
    }
    return vec_sum(loss);
}

/* Moves the targets, and replaces each hidden vector by its change. */
INLINE void update_strip(const fv_block *block, int examples, strip s) {
    float *hidden = strip_of(block->hidden, s);
    const float *steps = block->steps;
    int frozen = block->frozen;
    ptrdiff_t stride = padded(block->size);
    vec h[FV_EXAMPLES][WIDEST_STRIP], change[FV_EXAMPLES][WIDEST_STRIP], step[FV_EXAMPLES];
    EACH(e, examples) EACH(v, s.width) {
        h[e][v] = vec_load_once(hidden + e * stride + v * LANES);
        change[e][v] = vec_set(0);
    }
    for (float *const *target = block->targets, *const *end = target + block->target_count; target < end;
         target++, steps += examples) {
        float *row = strip_of(*target, s);
        EACH(e, examples) step[e] = vec_set(steps[e]);
        if (frozen) {
            EACH(v, s.width) EACH(e, examples) change[e][v] = vec_fma(step[e], vec_load(row + v * LANES), change[e][v]);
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

INLINE void scatter_strip(const fv_block *block, strip s) {
    const float *hidden = strip_of(block->hidden, s);
    const fv_input *input = block->inputs;
    for (int e = 0; e < block->examples; e++, hidden += padded(block->size)) {
        vec change[WIDEST_STRIP];
        EACH(v, s.width) change[v] = vec_load_once(hidden + v * LANES);
        for (const fv_input *end = block->inputs + block->input_ends[e]; input < end; input++) {
            if (input->rate == 0) continue;
            float *row = strip_of(input->row, s);
            vec rate = vec_set(input->rate);
            EACH(v, s.width) strip_store(row, s, v, vec_fma(rate, change[v], strip_load(row, s, v)));
        }
    }
}

INLINE float train_targets(const fv_block *block, int examples) {
    score(block, examples);
    float loss = steps_from_scores(block);
    /* Registers hold each example's h and change across the strip, its step, and one target. */
    int widest = smaller(WIDEST_STRIP, (REGISTERS - 1 - examples) / (2 * examples));
    EACH_STRIP(s, block->size, widest, update_strip(block, examples, s));
    return loss;
}

/* Copies each input row to its part of the hidden vector, or, once that holds the change, back. */
static void move_parts(const fv_block *block, int back) {
    const fv_input *input = block->inputs;
    for (int e = 0, size = block->part_size; e < block->examples; e++) {
        float *part = block->hidden + e * padded(block->size);
        for (; input < block->inputs + block->input_ends[e]; input++, part += size) {
            if (!back) memcpy(part, input->row, size * sizeof(float));
            for (int at = 0; back && input->rate != 0 && at < size; at += LANES) {
                int lanes = smaller(LANES, size - at);
                vec row = vec_load_first(input->row + at, lanes), change = vec_load_first(part + at, lanes);
                vec_store_first(input->row + at, vec_fma(vec_set(input->rate), change, row), lanes);
            }
        }
    }
}

static void gather(const fv_block *block) {
    if (block->part_size) move_parts(block, 0);
    else EACH_STRIP(s, block->size, WIDEST_STRIP, gather_strip(block, s));
}

static void scatter(const fv_block *block) {
    if (block->part_size) move_parts(block, 1);
    else EACH_STRIP(s, block->size, WIDEST_STRIP, scatter_strip(block, s));
}

static float predict(const fv_block *block) {
    gather(block);
    float loss = block->examples == 4   ? train_targets(block, 4)
                 : block->examples == 3 ? train_targets(block, 3)
                 : block->examples == 2 ? train_targets(block, 2)
                                        : train_targets(block, 1);
    scatter(block);
    return loss;
}
