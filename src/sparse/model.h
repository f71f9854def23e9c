/* How a matrix reads as a weighted graph, for the rule `sample`.
 *
 * With S = diag(s), the edge (i, j) has the weight -s_i a_ij s_j, and each row's sum is an edge to
 * ground. Couplings between different components of a vector problem are left out. The reading is
 * a good one if the weights and the row sums are mostly positive or zero. */
#ifndef NC_SPARSE_MODEL_H
#define NC_SPARSE_MODEL_H

#include "base/arena.h"
#include "sparse/csr.h"

typedef struct nc_model {
    int block_size;     /* unknowns a vertex */
    uint8_t *component; /* of each unknown; NULL if the block size is 1 */
    bool unit_diagonal; /* s_i = a_ii^-1/2, or else 1 */
    /* Means over a sample of the rows, relative to the diagonal: */
    double repulsion; /* positive couplings */
    double deficit;   /* negative row sums */
    double surplus;   /* positive row sums, with all couplings counted as negative */
} nc_model;

/* Find the best reading. A `block_size` of 0 is detected from the pattern. */
nestchol_status nc_fit_model(const nc_csr *a, int block_size, nc_arena *arena, nc_model *model);

#endif
