#include "solver/spread.h"

#include "runtime/analysis_graph.h"
#include "tree/build.h"

/* The graph of `sample` has floats for weights, which serve from this far under 1 to as far over.
 */
static const double FLOAT_REACH = 1e20;

static nestchol_status check_hint(const nc_hint *hint, const char *what, int64_t n)
{
    if (!hint->data || hint->n == n)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT, "%s is for %lld unknowns, but the matrix has %lld", what,
                   (long long)hint->n, (long long)n);
}

nestchol_status nc_check_near_null_space(const nestchol_solver *solver, int64_t n)
{
    return check_hint(&solver->near_null_space, "the near null space", n);
}

nestchol_status nc_dissect_matrix(nestchol_solver *solver, nc_matrix *matrix)
{
    nc_tree_data *data = &solver->data;
    solver->stage = NC_NO_MATRIX;
    nc_clear_tree_data(data);
    NC_TRY(check_hint(&solver->partition, "the partition", matrix->a.n));
    const nc_mark mark = nc_arena_mark(&matrix->arena);
    NC_TRY(nc_build_tree(nc_executor_parallel(solver->executor), &matrix->a,
                         &solver->plan.splitting, &data->arena, &matrix->arena, &data->tree));
    nc_arena_rewind(&matrix->arena, mark);
    return NESTCHOL_OK;
}

/* ---- Summands ---- */

/* A separator's rows are spread over the parts, and each of those has its diagonal. */
static nestchol_status sum_shared_rows(nestchol_solver *solver, nc_matrix *matrix,
                                       nc_row_sum **sums)
{
    const nc_tree *tree = &solver->data.tree;
    const nc_csr *a = &matrix->a;
    const nc_model *model = &matrix->features.model;
    nc_row_sum *shared = *sums = NC_NEW(&matrix->arena, nc_row_sum, a->n - tree->interior);
    NC_CHECK(&matrix->arena);
    for (int32_t i = tree->interior; i < a->n; i++, shared++) {
        *shared = nc_model_row_sum(a, model, solver->multiplier, i);
        const double diagonal = solver->multiplier * nc_csr_at(a, i, i);
        if (i >= tree->outside.first)
            shared->sum -= model->unit_diagonal ? diagonal > 0 : diagonal;
    }
    return nc_sum_shared(nc_solver_reducer(solver), &(*sums)->sum, 2);
}

/* Unless the tree is `fresh`, its leaves keep the order that they have. */
static nestchol_status build_summands(nestchol_solver *solver, nc_matrix *matrix, bool fresh)
{
    const nc_rule *rule = solver->plan.recipe.rule;
    const nc_survey *survey = &solver->survey;
    const nc_model plain = {.fields.count = 1, .unit_diagonal = rule->fronts != NC_NO_FRONTS};
    nc_model *model = &matrix->features.model;
    nc_row_sum *shared_sums = NULL;
    model->unit_diagonal |= survey->least_positive * solver->multiplier < 1 / FLOAT_REACH ||
                            survey->most_coupling * solver->multiplier > FLOAT_REACH;
    solver->read_as_is =
        !survey->unlike_laplacian && !model->unit_diagonal && model->fields.count == 1;
    if (rule->reads_graph && nc_solver_reducer(solver))
        NC_TRY(sum_shared_rows(solver, matrix, &shared_sums));
    const bool reordered =
        fresh && !(solver->data.tree.ordered && solver->plan.recipe.ordering == NC_ORDER_AMD);
    const nc_summand_recipe recipe = {&matrix->a,
                                      &solver->data.tree,
                                      solver->multiplier,
                                      .model = rule->reads_graph ? model : &plain,
                                      .grounded = rule->reads_graph,
                                      .ordering = reordered ? solver->plan.recipe.ordering
                                                            : NC_ORDER_NATURAL,
                                      .postordered = reordered && rule->analyse,
                                      .shared_sums = shared_sums,
                                      .skewed = survey->value_skew != 0};
    return nc_run_analysis(solver->executor, &solver->data, &recipe, fresh ? rule : NULL);
}

nestchol_status nc_fill_tree(nestchol_solver *solver, nc_matrix *matrix)
{
    NC_TRY(build_summands(solver, matrix, true));
    NC_TRY(nc_renew_coarse_space(solver, matrix));
    solver->stage = NC_ANALYSED;
    return NESTCHOL_OK;
}

nestchol_status nc_refill_tree(nestchol_solver *solver, nc_matrix *matrix)
{
    solver->coarse_pending = true;
    return build_summands(solver, matrix, false);
}

/* ---- The coarse space ---- */

/* The exact factor needs no help, and the diagonal is used only where it needs none. */
static bool wants_coarse_space(const nestchol_solver *solver)
{
    const nc_rule *rule = solver->plan.recipe.rule;
    return solver->near_null_space.data && solver->data.tree.n > 0 && !rule->exact &&
           rule->fronts != NC_NO_FRONTS;
}

static nestchol_status build_coarse_space(nestchol_solver *solver, nc_matrix *matrix)
{
    const nc_hint *vectors = &solver->near_null_space;
    nc_coarse_space space = {&matrix->a, solver->multiplier, vectors->data,
                             .modes = vectors->count};
    const nc_mark mark = nc_arena_mark(&matrix->arena);
    NC_TRY(nc_check_near_null_space(solver, matrix->a.n));
    NC_TRY(nc_make_coarse_space(nc_executor_parallel(solver->executor), &matrix->arena, &space));
    NC_TRY(nc_spread_coarse_space(solver->executor, &solver->data, &space));
    nc_arena_rewind(&matrix->arena, mark);
    return NESTCHOL_OK;
}

static nestchol_status build_from_summands(nestchol_solver *solver)
{
    nc_matrix recalled = {.arena.ledger = &solver->ledger};
    nestchol_status status = nc_recall_matrix(solver, &recalled);
    if (status == NESTCHOL_OK)
        status = build_coarse_space(solver, &recalled);
    nc_arena_free(&recalled.arena);
    return status;
}

nestchol_status nc_renew_coarse_space(nestchol_solver *solver, nc_matrix *matrix)
{
    nc_free_blocks(&solver->data, NC_COARSE);
    if (wants_coarse_space(solver))
        NC_TRY(matrix ? build_coarse_space(solver, matrix) : build_from_summands(solver));
    solver->coarse_pending = false;
    return NESTCHOL_OK;
}
