/* Right-hand sides, and the check of a solution against the matrix as it was read. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "system.h"

#include <jansson.h>

typedef struct right_side {
    double *b;
    double *solution; /* NULL unless it is known */
} right_side;

/* With u uniform in [-1, 1], the kinds are "scaled": b_i = u_i sqrt(a_ii); "product": b = A u;
 * and "ones": b = 1. One seed gives one u in every driver. */
right_side make_right_side(const matrix_rows *a, const char *kind, int seed);

void free_right_side(right_side *side);

/* Set result's "residual" to |b - A x| / |b|, and its "error" to |x - solution| / |solution|. */
void check_solution(const matrix_rows *a, const right_side *side, const double *x, json_t *result);

#endif
