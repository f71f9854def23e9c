/* What a sample of the rows says about a matrix: its best reading as a graph, and how good that is.
 */
#ifndef NC_SPARSE_FEATURES_H
#define NC_SPARSE_FEATURES_H

#include "base/reduction.h"
#include "sparse/model.h"

typedef struct nc_features {
    nc_model model;
    /* Means over the sample, in that model and relative to the diagonal: */
    double positive; /* the positive couplings */
    double deficit;  /* the negative row sums */
    /* Shares of the sample: */
    double balanced; /* the rows that sum to nearly zero */
    double tied;     /* the rows with a coupling over 0.8 sqrt(a_ii a_jj) */
    bool expander;   /* neighbourhoods grow so fast that there can be no small separators */
} nc_features;

/* A `block_size` of 0 is detected from the pattern. */
nestchol_status nc_find_features(const nc_csr *a, int block_size, nc_arena *arena,
                                 nc_features *features);

/* The same for a matrix in parts, from the first `rows` rows of each. Collective. */
nestchol_status nc_find_shared_features(const nc_csr *a, int32_t rows, nc_fields fields,
                                        nc_reducer *reducer, nc_features *features);

#endif
