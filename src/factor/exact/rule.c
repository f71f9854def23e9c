/* The rule `exact`: a multifrontal Cholesky factorization. */
#include "factor/exact/multifrontal.h"
#include "factor/exact/strips.h"
#include "factor/exact/supernodes.h"

static nestchol_status factor_node(const nc_node_job *job)
{
    return job->symbolic ? nc_factor_supernodes(job) : nc_start_dense_front(job);
}

const nc_rule nc_exact_rule = {
    .name = "exact",
    .analyse = nc_find_supernodes,
    .factor = factor_node,
    .fronts = NC_DENSE_FRONTS,
    .exact = true,
    .uses_blas = true,
    .factor_cost = 50,
    .iteration_cost = 2.2,
    .price = 10,
};
