/* The interface to the vector kernels. They hold no state, allocate nothing and check nothing. */
#ifndef FASTVEC_KERNELS_H
#define FASTVEC_KERNELS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Floats in a cache line, and in the widest vector. Padded rows are a multiple of it. */
#define FV_LINE 16
/* The most examples in a minibatch. */
#define FV_EXAMPLES 4

/* One member of an example's group of input rows. The row needs no padding or alignment. */
typedef struct {
    float *row;
    float weight; /* its share in the hidden vector */
    float rate;   /* its share of the hidden vector's change; at 0 the row is only read */
} fv_input;

/* A few examples, each a group of input rows, that predict the same target rows.
 * The pair of example e and target t has the index t * examples + e. */
typedef struct {
    int size;
    float learning_rate;
    int frozen;    /* whether the targets stay as they are */
    int part_size; /* if not 0, an example's rows have this size and are concatenated, not summed */

    int examples;
    int input_ends[FV_EXAMPLES]; /* where each example's inputs end, and the next one's begin */
    fv_input *inputs;

    int target_count;
    float **targets; /* rows padded with zeros */
    float *trials;   /* how many times a pair is predicted ... */
    float *hits;     /* ... and in how many of those the right answer is yes */

    /* Scratch, zero at first: a padded row for each example; FV_LINE floats, and one, for each pair.
     * The last two need room for FV_LINE more pairs. */
    float *hidden;
    float *partial_scores;
    float *steps;
} fv_minibatch;

/* A GloVe row is its weights, padded with zeros, and then a cache line for its AdaGrad sums. The weights
 * begin with (bias, 1) for a word and (1, bias) for a context, so that one dot product adds both biases. */
#define FV_BIAS_LANES 2

/* A word and a context, each by its place in its group of rows, and how often they co-occur. */
typedef struct {
    uint16_t word, context;
    float count;
} fv_pair;

/* The pairs between one group of words and one group of contexts, in the order to train them. */
typedef struct {
    int size; /* weights in a row, the bias lanes included */
    float learning_rate, x_max, power;
    float *words, *contexts; /* each group's first row */
    ptrdiff_t pitch;         /* floats from one row of a group to the next */
    const fv_pair *pairs;
    ptrdiff_t count;
} fv_tile;

typedef struct {
    const char *name;
    /* One gradient step on all the examples of a minibatch. Returns their loss. */
    float (*predict)(const fv_minibatch *batch);
    /* Its first and last parts alone: the inputs summed into `hidden`, and `hidden` added to the inputs. */
    void (*gather)(const fv_minibatch *batch);
    void (*scatter)(const fv_minibatch *batch);
    /* One AdaGrad step of GloVe for each pair of a tile. Returns their cost. */
    double (*factorize)(const fv_tile *tile);
    /* The cosine of a unit vector with each row; 0 for a row of zeros. */
    void (*cosines)(const float *rows, size_t count, int size, const float *unit, float *out);
} fv_kernels;

/* The kernels that this processor can run, fastest first; NULL past the last. */
const fv_kernels *fv_supported_kernels(int rank);

#endif
