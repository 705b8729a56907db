/* A strip is as much of a row as fits in registers. Loops over strips are compiled once for each
 * width, so that any vector size runs fully unrolled. */

#define WIDEST_STRIP 14

typedef struct {
    int offset;     /* floats before the strip */
    int width;      /* vectors in it */
    int last_lanes; /* lanes of its last vector that belong to the row */
} strip;

INLINE int smaller(int a, int b) { return a < b ? a : b; }
INLINE int padded(int size) { return (size + FV_LINE - 1) / FV_LINE * FV_LINE; }

/* The strip at `offset`. The last two share what is left, so that neither is very narrow. */
INLINE strip strip_at(int offset, int size, int widest) {
    int left = (size - offset + LANES - 1) / LANES;
    int width = left <= widest ? left : smaller(widest, (left + 1) / 2);
    strip s = {offset, width, smaller(LANES, size - offset - (width - 1) * LANES)};
    return s;
}

INLINE float *strip_of(float *row, strip s) {
    row += s.offset;
    OPAQUE(row);
    return row;
}

/* Vector `v` of a strip that begins at `start`, in a row that has no padding. */
INLINE vec strip_load(const float *start, strip s, int v) {
    return v + 1 < s.width ? vec_load(start + v * LANES) : vec_load_first(start + v * LANES, s.last_lanes);
}

INLINE void strip_store(float *start, strip s, int v, vec value) {
    vec_store_first(start + v * LANES, value, v + 1 < s.width ? LANES : s.last_lanes);
}

#define STRIP_CASE(n, s, widest, statement) \
    case n:                                 \
        if (n <= (widest)) {                \
            s.width = n;                    \
            statement;                      \
        }                                   \
        break;

/* Runs `statement` for each strip `s` of a row, with s.width known to the compiler. */
#define EACH_STRIP(s, size, widest, statement)                                            \
    for (int next_offset = 0; next_offset < (size);) {                                    \
        strip s = strip_at(next_offset, size, widest);                                    \
        next_offset += s.width * LANES;                                                   \
        switch (s.width) {                                                                \
            STRIP_CASE(1, s, widest, statement) STRIP_CASE(2, s, widest, statement)       \
            STRIP_CASE(3, s, widest, statement) STRIP_CASE(4, s, widest, statement)       \
            STRIP_CASE(5, s, widest, statement) STRIP_CASE(6, s, widest, statement)       \
            STRIP_CASE(7, s, widest, statement) STRIP_CASE(8, s, widest, statement)       \
            STRIP_CASE(9, s, widest, statement) STRIP_CASE(10, s, widest, statement)      \
            STRIP_CASE(11, s, widest, statement) STRIP_CASE(12, s, widest, statement)     \
            STRIP_CASE(13, s, widest, statement) STRIP_CASE(14, s, widest, statement)     \
        }                                                                                 \
    }
