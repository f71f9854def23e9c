/* Taking a matrix in: for the first time, or as new values on the old pattern. */
#include <math.h>

#include "api/solver.h"
#include "sparse/import.h"

/* A power of two, so that scaling rounds nothing. It brings the largest coupling near 1. */
static double multiplier_for(const nc_survey *survey)
{
    const double size = survey->most_coupling > 0
                            ? fmax(survey->most_coupling, 1e-200 * survey->most_diagonal)
                            : survey->most_diagonal;
    return size > 0 ? ldexp(1, (int)fmax(-1000, fmin(-ilogb(size), 1000))) : 1;
}

static nestchol_status find_supernodes(void *context, int64_t t, nc_arena *scratch)
{
    nc_forest *forest = context;
    if (!nc_is_leaf(&forest->tree.node[t]))
        return NESTCHOL_OK;
    return nc_find_supernodes(&forest->summands[t],
                              nc_store_arena(&forest->symbolic_store, scratch), scratch,
                              &forest->supernodes[t]);
}

/* Fill the summands. Unless they are `fresh`, the leaves keep the order that they have. */
static nestchol_status spread_values(nestchol_solver *solver, nc_input *input, bool fresh)
{
    nc_forest *forest = &solver->forest;
    const nc_factor_recipe *recipe = &solver->plan.recipe;
    const bool graph = recipe->rule == NC_SAMPLE;
    const nc_model plain = {.block_size = 1, .unit_diagonal = recipe->rule != NC_DIAGONAL};
    const nc_summand_recipe summands = {solver->multiplier, graph ? &input->model : &plain, graph,
                                        fresh ? recipe->ordering : NC_ORDER_NATURAL,
                                        fresh && recipe->rule == NC_EXACT};
    nc_store_rewind(&forest->summand_store);
    return nc_build_summands(nc_team_parallel(solver->team), &input->a, &forest->tree, &summands,
                             &forest->summand_store, &input->arena, forest->summands);
}

nestchol_status nc_follow_plan(nestchol_solver *solver, nc_input *input)
{
    nc_forest *forest = &solver->forest;
    const nc_parallel *parallel = nc_team_parallel(solver->team);
    solver->analysed = solver->factored = false;
    nc_forest_clear(forest);
    const nc_mark mark = nc_arena_mark(&input->arena);
    NC_TRY(nc_build_tree(parallel, &input->a, &solver->plan.splitting, &forest->arena,
                         &input->arena, &forest->tree));
    nc_arena_rewind(&input->arena, mark);
    forest->summands = NC_ZEROS(&forest->arena, nc_summand, forest->tree.count);
    forest->supernodes = NC_ZEROS(&forest->arena, nc_supernodes, forest->tree.count);
    NC_CHECK(&forest->arena);
    NC_TRY(spread_values(solver, input, true));
    if (solver->plan.recipe.rule == NC_EXACT)
        NC_TRY(nc_each(parallel, "symbolic", forest->tree.count, find_supernodes, forest));
    solver->analysed = true;
    return NESTCHOL_OK;
}

nestchol_status nc_recall_input(nestchol_solver *solver, nc_input *input)
{
    const nc_forest *forest = &solver->forest;
    NC_TRY(nc_add_summands(nc_team_parallel(solver->team), &forest->tree, forest->summands,
                           solver->multiplier, &input->arena, &input->a));
    return nc_fit_model(&input->a, solver->block_size, &input->arena, &input->model);
}

static nestchol_status check_hint(const nc_kept *hint, const char *what, int64_t n)
{
    if (!hint->data || hint->n == n)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT, "%s is for %lld unknowns, but the matrix has %lld", what,
                   (long long)hint->n, (long long)n);
}

static nestchol_status accept(nestchol_solver *solver, const nestchol_matrix *a, int block_size,
                              nc_input *input, nc_survey *survey)
{
    NC_TRY(nc_accept_matrix(nc_team_parallel(solver->team), a, &input->arena, &input->a, survey));
    NC_TRY(check_hint(&solver->partition, "the partition", a->n));
    NC_TRY(check_hint(&solver->near_null_space, "the near null space", a->n));
    nc_arena_free(&solver->components_arena);
    solver->components = (nc_components){0};
    return nc_fit_model(&input->a, block_size, &input->arena, &input->model);
}

static nestchol_status analyse(nestchol_solver *solver, const nestchol_matrix *a, nc_input *input)
{
    solver->block_size = (int)nc_option_or(&solver->options, NC_OPTION_BLOCK_SIZE, 0);
    NC_TRY(accept(solver, a, solver->block_size, input, &solver->survey));
    solver->multiplier = multiplier_for(&solver->survey);
    solver->report.n = a->n;
    solver->report.nnz = input->a.start[a->n];
    solver->report.block_size = input->model.block_size;
    return nc_choose_plan(solver, input);
}

nestchol_status nestchol_analyse(nestchol_solver *solver, const nestchol_matrix *a)
{
    NC_TRY(nc_check_solver(solver));
    solver->analysed = solver->factored = false;
    nc_forest_clear(&solver->forest);
    nc_team_forget(solver->team, NC_ANALYSING);
    solver->ledger.peak = solver->ledger.held;
    solver->report =
        (nestchol_report){.method = "", .reason = "", .scheduler = "none", .mapping = ""};
    int64_t entries;
    NC_TRY(solver->report.status = nc_check_description(a, &entries));
    solver->direct = nc_runs_directly(solver, (a->storage ? 2 : 1) * entries + a->n);
    NC_TRY(nc_begin_call(solver, NC_ANALYSING));
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    const nestchol_status status = analyse(solver, a, &input);
    nc_arena_free(&input.arena);
    solver->analysed = status == NESTCHOL_OK;
    return nc_end_call(solver, status);
}

static nestchol_status update(nestchol_solver *solver, const nestchol_matrix *a,
                              nestchol_reuse reuse, nc_input *input)
{
    nc_survey survey;
    NC_TRY(accept(solver, a, solver->block_size, input, &survey));
    if (a->n != solver->report.n || survey.pattern != solver->survey.pattern)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "the new matrix (n = %lld, %lld entries) does not have the pattern that was "
                       "analysed (n = %lld, %lld entries); analyse it afresh",
                       (long long)a->n, (long long)input->a.start[a->n],
                       (long long)solver->report.n, (long long)solver->report.nnz);
    const bool worn = solver->extra_iterations >= nc_factor_price(solver);
    const bool keep = solver->factored && (reuse == NESTCHOL_KEEP_FACTOR ||
                                           (reuse == NESTCHOL_REFACTOR_WHEN_SLOW && !worn));
    solver->survey = survey;
    if (!keep)
        solver->multiplier = multiplier_for(&survey);
    solver->analysed = solver->factored = false;
    NC_TRY(spread_values(solver, input, false));
    solver->analysed = true;
    solver->factored = solver->stale = keep;
    solver->reuse = reuse;
    nc_team_enter(solver->team, NC_FACTORING);
    return keep ? NESTCHOL_OK : nc_factor_by_plan(solver);
}

nestchol_status nestchol_update(nestchol_solver *solver, const nestchol_matrix *a,
                                nestchol_reuse reuse)
{
    NC_TRY(nc_check_solver(solver));
    if (!solver->analysed)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "there is no matrix to update; call nestchol_analyse");
    if ((unsigned)reuse > NESTCHOL_REFACTOR_WHEN_SLOW)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "reuse is %d, which names no policy", reuse);
    nc_team_forget(solver->team, NC_ANALYSING);
    NC_TRY(nc_begin_call(solver, NC_ANALYSING));
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    const nestchol_status status = update(solver, a, reuse, &input);
    nc_arena_free(&input.arena);
    return nc_end_call(solver, status);
}
