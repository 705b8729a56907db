/* Runs one kernel on numbers from standard input, for instruction sets that must be emulated.
 * Every value in both directions is a float32. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler.h"
#include "kernels.h"

#ifdef FV_ARM
#include <arm_neon.h>

#include "simd/neon.h"
#else
#include "emulated_avx512.h"

#include "simd/avx512.h"
#endif

#include "kernels/all.h"

static float *take(size_t count) {
    float *values = calloc(count + FV_LINE, sizeof(float));
    if (fread(values, sizeof(float), count, stdin) != count) exit(1);
    return values;
}

static int take_int(void) { return (int)*take(1); }
static float *zeros(size_t count) { return calloc(count, sizeof(float)); }
static void give(const float *values, size_t count) { fwrite(values, sizeof(float), count, stdout); }

static void run_predict(int size) {
    int input_rows = take_int(), target_rows = take_int(), count = 0;
    float *inputs = take(input_rows * size), *targets = take(target_rows * padded(size));
    fv_input members[64];
    float *chosen[64];
    fv_minibatch batch = {.size = size, .inputs = members, .targets = chosen};
    batch.learning_rate = *take(1);
    batch.examples = take_int();
    for (int e = 0; e < batch.examples; e++) {
        for (int left = take_int(); left; left--) {
            float *member = take(3);
            members[count++] = (fv_input){inputs + (int)member[0] * size, member[1], member[2]};
        }
        batch.input_ends[e] = count;
    }
    batch.target_count = take_int();
    for (int t = 0; t < batch.target_count; t++) chosen[t] = targets + take_int() * padded(size);
    int pairs = batch.target_count * batch.examples;
    batch.trials = take(pairs);
    batch.hits = take(pairs);
    batch.hidden = zeros(FV_EXAMPLES * padded(size));
    batch.partial_scores = zeros((pairs + FV_LINE) * FV_LINE);
    batch.steps = zeros(pairs + FV_LINE);
    float loss = predict(&batch);
    give(inputs, input_rows * size);
    give(targets, target_rows * padded(size));
    give(&loss, 1);
}

static void run_cosines(int size) {
    int count = take_int();
    float *rows = take(count * size), *unit = take(size), *out = zeros(count);
    cosines(rows, count, size, unit, out);
    give(out, count);
}

static void run_factorize(int size) {
    int rows = take_int(), count = take_int(), pitch = padded(size) + FV_LINE, floats = rows * pitch;
    fv_pair *pairs = calloc(count, sizeof(fv_pair));
    float *settings = take(3), *words = take(floats), *contexts = take(floats);
    for (int i = 0; i < count; i++) {
        float *pair = take(3);
        pairs[i] = (fv_pair){pair[0], pair[1], pair[2]};
    }
    fv_tile tile = {size, settings[0], settings[1], settings[2], words, contexts, pitch, pairs, count};
    float cost = factorize(&tile);
    give(words, floats);
    give(contexts, floats);
    give(&cost, 1);
}

int main(void) {
    void (*kernels[])(int) = {run_predict, run_cosines, run_factorize};
    int kernel = take_int();
    kernels[kernel](take_int());
    return 0;
}
