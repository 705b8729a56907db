/* Cosines with norms taken in the same pass over memory, so no cached norm can go stale. */

/* Bytes to fetch ahead: hardware prefetchers stop at each page border. */
#define STREAM_AHEAD 2048

static void cosines(const float *rows, size_t count, int size, const float *unit, float *out) {
    int whole = (size - 1) / LANES * LANES;
    vec unit_tail = vec_load_first(unit + whole, size - whole);
    for (size_t i = 0; i < count; i++, rows += size) {
        vec tail = vec_load_first(rows + whole, size - whole);
        vec dot = vec_mul(tail, unit_tail), square = vec_mul(tail, tail);
        for (int at = 0; at < whole; at += LANES) {
            vec part = vec_load(rows + at);
            fv_prefetch((const char *)(rows + at) + STREAM_AHEAD);
            dot = vec_fma(part, vec_load(unit + at), dot);
            square = vec_fma(part, part, square);
        }
        float norm = sqrtf(vec_sum(square)), cosine = norm == 0 ? 0 : vec_sum(dot) / norm;
        out[i] = cosine > 1 ? 1 : cosine < -1 ? -1 : cosine;
    }
}
