/* The rule `sample`: elimination on a weighted graph, which keeps the large fill and samples the
 * rest. */
#include "factor/sample/sample.h"

static nestchol_status factor_node(const nc_node_job *job)
{
    static const nc_eliminator *const builds[] = {NC_ADDRESSES_OF(nc_sampler)};
    return nc_factor_levels(job, builds[job->recipe->isa]);
}

const nc_rule nc_sample_rule = {
    .name = "sample",
    .factor = factor_node,
    .fronts = NC_SPARSE_FRONTS,
    .reads_graph = true,
    .usual_drop_tol = 0.02,
    .precise_under = 1e-3,
    .factor_cost = 15,
    .iteration_cost = 1.2,
    .price = 20,
};
