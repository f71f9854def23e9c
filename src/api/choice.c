/* The plan for each rule, and the method `auto`. */
#include <math.h>
#include <stdio.h>

#include "api/solver.h"
#include "base/numbers.h"

const char *nc_method_name(nc_rule rule)
{
    return rule == NC_SAMPLE ? "sample" : rule == NC_EXACT ? "exact" : "drop";
}

static int32_t automatic_leaves(const nestchol_solver *solver, nc_rule rule)
{
    const int workers = nc_team_report(solver->team)->workers;
    const double n = (double)solver->report.n, nnz = (double)solver->report.nnz;
    double leaves = workers == 1 ? 1 : fmin(4 * workers, (nnz + 8 * n) / 3e5);
    if (rule != NC_EXACT)
        leaves = fmax(leaves, n / 60000);
    return leaves <= 1 ? 1 : 1 << (int)ceil(log2(fmin(leaves, 16384)));
}

static void make_plan(nestchol_solver *solver, nc_rule rule)
{
    const nc_options *options = &solver->options;
    nc_plan *plan = &solver->plan;
    const bool sample = rule == NC_SAMPLE;
    const nc_dissection dissection =
        (nc_dissection)nc_option_or(options, NC_OPTION_DISSECTION, NC_CLUSTERED);
    const nc_ordering ordering = dissection == NC_FULL ? NC_ORDER_ND
                                 : sample              ? NC_ORDER_BFS
                                                       : NC_ORDER_AMD;
    plan->recipe = (nc_factor_recipe){
        .rule = rule,
        .kappa = nc_option_or(options, NC_OPTION_KAPPA, sample ? 3 : 5),
        .drop_tol = nc_option_or(options, NC_OPTION_DROP_TOL, sample ? 0.02 : 0.01),
        .ordering = (nc_ordering)nc_option_or(options, NC_OPTION_ORDERING, ordering),
        .isa = (nc_isa)fmin(nc_option_or(options, NC_OPTION_ISA, NC_AVX512), nc_best_isa())};
    if (rule == NC_DROP && plan->recipe.drop_tol > 100) {
        plan->recipe.rule = NC_DIAGONAL;
        plan->recipe.ordering = NC_ORDER_NATURAL;
    }
    const bool thesis = nc_option_or(options, NC_OPTION_PRESET, 0) != 0;
    const double split = nc_option_or(options, NC_OPTION_SPLIT,
                                      thesis ? 1.25 * nc_team_report(solver->team)->workers : 0);
    plan->splitting =
        (nc_splitting){(int32_t)nc_option_or(options, NC_OPTION_LEAVES,
                                             split > 0 ? 0 : automatic_leaves(solver, rule)),
                       split, dissection == NC_CLUSTERED, solver->partition.data,
                       (uint64_t)nc_option_or(options, NC_OPTION_SEED, 0)};
}

nestchol_status nc_choose_plan(nestchol_solver *solver, nc_input *input)
{
    solver->plan = (nc_plan){0};
    make_plan(solver, (nc_rule)nc_option_or(&solver->options, NC_OPTION_METHOD, NC_SAMPLE));
    snprintf(solver->plan.reason, sizeof solver->plan.reason, "B%d u%d rep %.3f def %.4f sur %.4f",
             input->model.block_size, input->model.unit_diagonal, input->model.repulsion,
             input->model.deficit, input->model.surplus);
    return nc_follow_plan(solver, input);
}

nestchol_status nc_escalate(nestchol_solver *solver, const char *cause)
{
    (void)cause;
    solver->plan.patience = 0;
    return NESTCHOL_OK;
}
