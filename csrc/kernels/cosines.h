/* Cosines with norms taken in the same pass over memory, so no cached norm can go stale. */

#define ROWS_TOGETHER 4

/* Leaves each row's dot product and square as one vector. Meanwhile it fetches the rows at `ahead`,
 * since hardware prefetchers stop at each page border. */
INLINE void partial_cosines(const float *const *rows, int size, const float *unit, const float *ahead,
                            float *dots, float *squares) {
    /* The last vector of a row, which may be partly filled, comes first. */
    int last = (size - 1) / LANES * LANES;
    vec dot[ROWS_TOGETHER], square[ROWS_TOGETHER];
    vec part = vec_load_first(unit + last, size - last);
    EACH(r, ROWS_TOGETHER) {
        vec tail = vec_load_first(rows[r] + last, size - last);
        dot[r] = vec_mul(tail, part);
        square[r] = vec_mul(tail, tail);
    }
    for (int at = 0; at <= last; at += LANES) {
        EACH(line, ROWS_TOGETHER * LANES / FV_LINE) fv_prefetch(ahead + at * ROWS_TOGETHER + line * FV_LINE);
        if (at == last) break;
        part = vec_load(unit + at);
        EACH(r, ROWS_TOGETHER) {
            vec row = vec_load_once(rows[r] + at);
            dot[r] = vec_fma(row, part, dot[r]);
            square[r] = vec_fma(row, row, square[r]);
        }
    }
    EACH(r, ROWS_TOGETHER) {
        vec_store(dots + r * LANES, dot[r]);
        vec_store(squares + r * LANES, square[r]);
    }
}

/* Takes back what rounding has added beyond -1 or 1. Minimum and maximum would turn NaN into a number. */
INLINE vec within_one(vec cosine) {
    vec sign = vec_if_negative(cosine, vec_set(-1), vec_set(1));
    vec room = vec_sub(vec_set(1), vec_mul(cosine, sign));
    return vec_fma(vec_if_negative(room, room, vec_set(0)), sign, cosine);
}

static void cosines(const float *rows, size_t count, int size, const float *unit, float *out) {
    float dots[LANES * LANES], squares[LANES * LANES];
    for (size_t first = 0; first < count; first += LANES) {
        int rows_here = count - first < LANES ? count - first : LANES;
        for (int done = 0; done < LANES; done += ROWS_TOGETHER) {
            /* Past the end, the last row is taken again. */
            const float *some[ROWS_TOGETHER];
            EACH(r, ROWS_TOGETHER) some[r] = rows + (first + smaller(done + r, rows_here - 1)) * size;
            const float *ahead = some[0] + ROWS_TOGETHER * (size_t)size;
            partial_cosines(some, size, unit, ahead, dots + done * LANES, squares + done * LANES);
        }
        vec_store(dots, vec_sum_each(dots));
        vec_store(squares, vec_sum_each(squares));
        /* A row of zeros is divided by 1, without a branch so that this vectorises. */
        for (int r = 0; r < LANES; r++) dots[r] /= sqrtf(squares[r] + (squares[r] == 0));
        vec_store_first(out + first, within_one(vec_load(dots)), rows_here);
    }
}
