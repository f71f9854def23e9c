/* The rule `diagonal`: M = diag(A), which is Jacobi's preconditioner. */
#include "factor/rule.h"

static nestchol_status factor_node(const nc_node_job *job)
{
    const int32_t own = job->summand->own;
    nc_factor factor = {.size = nc_summand_size(job->summand), .diagonal = true};
    job->facts->size = factor.size;
    nc_add_level(job->facts, (nc_level){own, own, 0, 1});
    return nc_create_factor(job->summand, job->factor, &factor);
}

const nc_rule nc_diagonal_rule = {
    .name = "diagonal",
    .factor = factor_node,
    .fronts = NC_NO_FRONTS,
    .factor_cost = 0.1,
    .iteration_cost = 0.4,
};
