/* The coarse correction M^-1 + Z (Z^T A Z)^-1 Z^T.
 *
 * Z holds the caller's near-null vectors, cut into pieces over aggregates of neighbouring unknowns
 * and made orthonormal in each. Z^T A Z is small, and is factored exactly. */
#ifndef NC_SOLVE_COARSE_H
#define NC_SOLVE_COARSE_H

#include "solve/kernels.h"

/* Z's rows at one node's own and halo unknowns. */
typedef struct nc_coarse_part {
    int32_t count;      /* of the aggregates that the node meets */
    int32_t *aggregate; /* which they are */
    int32_t *local;     /* for each unknown, its aggregate among those */
    float *basis;       /* `modes` for each unknown */
} nc_coarse_part;

typedef struct nc_coarse {
    int modes; /* 0 if there is no correction */
    int32_t size;
    nc_coarse_part *parts; /* for each node */
    int32_t *position;     /* of each coarse unknown in the factor */
    nc_factor factor;
    double *solution, *work; /* in the factor's order, for NC_LANES right-hand sides */
} nc_coarse;

/* `vectors` holds `modes` vectors one after another, and the summands hold A times `multiplier`. */
nestchol_status nc_build_coarse(const nc_parallel *parallel, const nc_csr *a, double multiplier,
                                const double *vectors, int modes, const nc_summand *summands,
                                int32_t nodes, nc_store *store, nc_arena *scratch,
                                nc_coarse *coarse);

/* moments = Z^T r over a node's n own unknowns, for the aggregates of its part. */
void nc_restrict(const nc_coarse *coarse, const nc_coarse_part *part, int32_t n, int width,
                 const double *r, double *moments);

/* The coarse solve: clear the right-hand side, add each node's moments, and then solve.
 * r^T Z (Z^T A Z)^-1 Z^T r goes to `rz`. */
void nc_coarse_clear(const nc_coarse *coarse, int width);
void nc_coarse_add(const nc_coarse *coarse, const nc_coarse_part *part, int width,
                   const double *moments);
void nc_coarse_solve(const nc_coarse *coarse, const nc_kernels *kernels, int width, double *rz);

/* z += Z times the coarse solution, over n unknowns. `moments` is overwritten. */
void nc_prolong(const nc_coarse *coarse, const nc_coarse_part *part, int32_t n, int width,
                double *moments, double *z);

#endif
