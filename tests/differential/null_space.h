/* A null space that is known by construction. */
#ifndef DIFFERENTIAL_NULL_SPACE_H
#define DIFFERENTIAL_NULL_SPACE_H

#include "matrix.h"

#include <stdbool.h>

enum { MOST_MODES = 6 };

/* Each mode, cut to each connected component, is a null vector or zero. */
typedef struct null_space {
    int n, components;
    int *component; /* of each unknown */
    int modes;      /* 0 for a definite matrix */
    double *mode[MOST_MODES];
} null_space;

void free_null_space(null_space *null);

/* Take the null space out of v, by an orthogonal projection. */
void project(const null_space *null, double *v);

/* Mark one unknown for each null vector, so that holding these makes A definite. The caller frees
 * the n marks. */
bool *choose_pins(const null_space *null, const matrix *a);

#endif
