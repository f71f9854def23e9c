/* The rule `drop`: an incomplete factorization that drops fill by its size. */
#include "factor/drop/drop.h"

static nestchol_status factor_node(const nc_node_job *job)
{
    return nc_factor_levels(job, &nc_crout);
}

const nc_rule nc_drop_rule = {
    .name = "drop",
    .factor = factor_node,
    .fronts = NC_SPARSE_FRONTS,
    .uses_blas = true,
    .usual_drop_tol = 0.01,
    .precise_under = 1e-5,
    .least_shift = 1e-10, /* a tiny pivot would blow up the rounding of a factor in floats */
    .factor_cost = 150,
    .iteration_cost = 2.2,
    .price = 60,
};
