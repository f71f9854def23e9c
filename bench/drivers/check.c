#include "check.h"

#include "support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double *uniform_vector(int n, int seed)
{
    double *u = allocate(n, sizeof *u);
    unsigned short state[3] = {0x330e, (unsigned short)seed, 0};
    for (int i = 0; i < n; i++)
        u[i] = 2 * erand48(state) - 1;
    return u;
}

static double diagonal(const matrix_rows *a, int i)
{
    for (int p = a->offsets[i]; p < a->offsets[i + 1]; p++)
        if (a->indices[p] == i)
            return a->values[p];
    return 0;
}

right_side make_right_side(const matrix_rows *a, const char *kind, int seed)
{
    right_side side = {.b = uniform_vector(a->n, seed)};
    if (strcmp(kind, "scaled") == 0) {
        for (int i = 0; i < a->n; i++)
            side.b[i] *= sqrt(diagonal(a, i));
    } else if (strcmp(kind, "product") == 0) {
        side.solution = uniform_vector(a->n, seed);
        multiply(a, side.solution, side.b);
    } else if (strcmp(kind, "ones") == 0) {
        for (int i = 0; i < a->n; i++)
            side.b[i] = 1;
    } else {
        die("'%s' is not a kind of right-hand side: scaled, product or ones", kind);
    }
    return side;
}

void free_right_side(right_side *side)
{
    free(side->b);
    free(side->solution);
}

/* |x - reference| / |reference|. JSON has no NaN or infinity, so those become DBL_MAX. */
static json_t *relative_distance(int n, const double *x, const double *reference)
{
    double distance = 0, length = 0;
    for (int i = 0; i < n; i++) {
        distance += (x[i] - reference[i]) * (x[i] - reference[i]);
        length += reference[i] * reference[i];
    }
    return json_real(fmin(sqrt(distance / length), DBL_MAX));
}

/* |b - A x| over the norm of |A| |x| + |b|, given A x. */
static json_t *backward_error(const matrix_rows *a, const double *b, const double *x,
                              const double *product)
{
    double residual = 0, size = 0;
    for (int i = 0; i < a->n; i++) {
        double row = fabs(b[i]);
        for (int p = a->offsets[i]; p < a->offsets[i + 1]; p++)
            row += fabs(a->values[p] * x[a->indices[p]]);
        residual += (b[i] - product[i]) * (b[i] - product[i]);
        size += row * row;
    }
    return json_real(fmin(sqrt(residual / size), DBL_MAX));
}

void check_solution(const matrix_rows *a, const right_side *side, const double *x, json_t *result)
{
    double *product = allocate(a->n, sizeof *product);
    multiply(a, x, product);
    json_object_set_new(result, "residual", relative_distance(a->n, product, side->b));
    json_object_set_new(result, "backward_error", backward_error(a, side->b, x, product));
    if (side->solution)
        json_object_set_new(result, "error", relative_distance(a->n, x, side->solution));
    free(product);
}
