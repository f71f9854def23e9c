/* Taking a matrix in: for the first time, or as new values on the old pattern. */
#include <math.h>

#include "api/solver.h"
#include "base/blas.h"
#include "base/memory.h"
#include "sparse/import.h"

/* So few cannot exhaust the memory, and asking how much is free would cost more than they do. */
enum { FEW_ENTRIES = 250000 };

/* The graph of `sample` has floats for weights, which serve from this far under 1 to as far over.
 */
static const double FLOAT_REACH = 1e20;

/* A power of two, so that scaling rounds nothing. It brings the largest coupling near 1, as far as
 * that leaves the diagonal in the middle half of a double's range. */
static double multiplier_for(const nc_survey *survey)
{
    enum { REACH = DBL_MAX_EXP / 2, MOST = DBL_MAX_EXP - 2 };
    if (!(survey->most_diagonal > 0))
        return 1;
    const int least = -REACH - ilogb(survey->least_positive),
              most = REACH - ilogb(survey->most_diagonal);
    const int wanted =
        -ilogb(survey->most_coupling > 0 ? survey->most_coupling : survey->most_diagonal);
    const int exponent = least > most ? (least + most) / 2 : NC_MAX(least, NC_MIN(wanted, most));
    return ldexp(1, NC_MAX(-MOST, NC_MIN(exponent, MOST)));
}

static nestchol_status check_hint(const nc_kept *hint, const char *what, int64_t n)
{
    if (!hint->data || hint->n == n)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT, "%s is for %lld unknowns, but the matrix has %lld", what,
                   (long long)hint->n, (long long)n);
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

/* A separator's rows are spread over the ranks, and each of those has its diagonal. */
static nestchol_status sum_shared_rows(nestchol_solver *solver, nc_input *input, nc_row_sum **sums)
{
    const nc_tree *tree = &solver->forest.tree;
    const nc_csr *a = &input->a;
    nc_row_sum *shared = *sums = NC_NEW(&input->arena, nc_row_sum, a->n - tree->interior);
    NC_CHECK(&input->arena);
    for (int32_t i = tree->interior; i < a->n; i++, shared++) {
        *shared = nc_model_row_sum(a, &input->model, solver->multiplier, i);
        const double diagonal = solver->multiplier * nc_csr_at(a, i, i);
        if (i >= tree->outside.first)
            shared->sum -= input->model.unit_diagonal ? diagonal > 0 : diagonal;
    }
    return solver->forest.peers->share(solver->forest.peers, &(*sums)->sum, 2);
}

static nestchol_status fit_model(const nestchol_solver *solver, nc_input *input)
{
    nc_peers *peers = solver->forest.peers;
    return peers ? nc_fit_shared_model(&input->a, peers, solver->block_size, &input->arena,
                                       &input->model)
                 : nc_fit_model(&input->a, solver->block_size, &input->arena, &input->model);
}

/* Fill the summands. Unless they are `fresh`, the leaves keep the order that they have. */
static nestchol_status spread_values(nestchol_solver *solver, nc_input *input, bool fresh)
{
    nc_forest *forest = &solver->forest;
    const nc_factor_recipe *recipe = &solver->plan.recipe;
    const bool graph = recipe->rule == NC_SAMPLE;
    const nc_model plain = {.block_size = 1, .unit_diagonal = recipe->rule != NC_DIAGONAL};
    nc_row_sum *shared_sums = NULL;
    const nc_survey *survey = &solver->survey;
    input->model.unit_diagonal |= survey->least_positive * solver->multiplier < 1 / FLOAT_REACH ||
                                  survey->most_coupling * solver->multiplier > FLOAT_REACH;
    solver->read_as_is =
        !survey->unlike_laplacian && !input->model.unit_diagonal && input->model.block_size == 1;
    if (graph && forest->peers)
        NC_TRY(sum_shared_rows(solver, input, &shared_sums));
    const nc_summand_recipe summands = {solver->multiplier,
                                        graph ? &input->model : &plain,
                                        graph,
                                        fresh ? recipe->ordering : NC_ORDER_NATURAL,
                                        fresh && recipe->rule == NC_EXACT,
                                        shared_sums,
                                        survey->value_skew != 0};
    nc_store_rewind(&forest->summand_store);
    return nc_build_summands(nc_team_parallel(solver->team), &input->a, &forest->tree, &summands,
                             &forest->summand_store, &input->arena, forest->summands);
}

/* The exact factor needs no help, and the diagonal is used only where it needs none. */
static nestchol_status build_coarse(nestchol_solver *solver, nc_input *input)
{
    nc_forest *forest = &solver->forest;
    const nc_kept *vectors = &solver->near_null_space;
    const nc_rule rule = solver->plan.recipe.rule;
    forest->coarse.modes = 0;
    nc_store_rewind(&forest->coarse_store);
    if (!vectors->data || input->a.n == 0 || rule == NC_EXACT || rule == NC_DIAGONAL)
        return NESTCHOL_OK;
    NC_TRY(check_hint(vectors, "the near null space", input->a.n));
    NC_TRY(nc_blas_hold(1));
    const nestchol_status status =
        nc_build_coarse(nc_team_parallel(solver->team), &input->a, solver->multiplier,
                        vectors->data, (int)vectors->count, forest->summands, forest->tree.count,
                        &forest->coarse_store, &input->arena, &forest->coarse);
    nc_blas_release();
    return status;
}

nestchol_status nc_plant_tree(nestchol_solver *solver, nc_input *input)
{
    nc_forest *forest = &solver->forest;
    solver->analysed = solver->factored = false;
    nc_forest_clear(forest);
    NC_TRY(check_hint(&solver->partition, "the partition", input->a.n));
    const nc_mark mark = nc_arena_mark(&input->arena);
    NC_TRY(nc_build_tree(nc_team_parallel(solver->team), &input->a, &solver->plan.splitting,
                         &forest->arena, &input->arena, &forest->tree));
    nc_arena_rewind(&input->arena, mark);
    return NESTCHOL_OK;
}

nestchol_status nc_fill_tree(nestchol_solver *solver, nc_input *input)
{
    nc_forest *forest = &solver->forest;
    const nc_parallel *parallel = nc_team_parallel(solver->team);
    forest->summands = NC_ZEROS(&forest->arena, nc_summand, forest->tree.count);
    forest->supernodes = NC_ZEROS(&forest->arena, nc_supernodes, forest->tree.count);
    NC_CHECK(&forest->arena);
    NC_TRY(spread_values(solver, input, true));
    NC_TRY(build_coarse(solver, input));
    if (solver->plan.recipe.rule == NC_EXACT)
        NC_TRY(nc_each(parallel, "symbolic", forest->tree.count, find_supernodes, forest));
    solver->analysed = true;
    return NESTCHOL_OK;
}

nestchol_status nc_recall_input(nestchol_solver *solver, nc_input *input)
{
    const nc_forest *forest = &solver->forest;
    NC_TRY(nc_add_summands(nc_team_parallel(solver->team), &forest->tree, forest->summands,
                           solver->multiplier, forest->peers, &input->arena, &input->a));
    return fit_model(solver, input);
}

nestchol_status nc_renew_coarse(nestchol_solver *solver)
{
    if (solver->forest.coarse.modes == 0 && !solver->near_null_space.data)
        return NESTCHOL_OK;
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    solver->factored = false;
    nestchol_status status = nc_recall_input(solver, &input);
    if (status == NESTCHOL_OK)
        status = build_coarse(solver, &input);
    nc_arena_free(&input.arena);
    return status;
}

static nestchol_status accept(nestchol_solver *solver, const nestchol_matrix *a, nc_input *input,
                              nc_survey *survey)
{
    const nc_peers *peers = solver->forest.peers;
    const nc_names names = {peers ? peers->frame.base : a->base,
                            peers ? peers->frame.global : NULL};
    NC_TRY(nc_accept_matrix(nc_team_parallel(solver->team), a, names, &input->arena, &input->a,
                            survey));
    NC_TRY(check_hint(&solver->near_null_space, "the near null space", a->n));
    nc_forget_null_space(&solver->null_space);
    return fit_model(solver, input);
}

/* Make the survey and the sizes those of the whole matrix. */
static nestchol_status take_stock(nestchol_solver *solver, const nc_csr *a)
{
    nc_peers *peers = solver->forest.peers;
    nc_survey *survey = &solver->survey;
    int32_t owned = peers ? peers->frame.interior : a->n;
    for (int k = 0; peers && k < peers->frame.link_count; k++)
        owned += peers->frame.links[k].separator;
    double sums[] = {owned, (double)(a->start[a->n] - (a->n - owned)), (double)survey->lower};
    NC_TRY(nc_share_survey(peers, survey));
    NC_TRY(nc_reduce(peers, NC_SUM, sums, 3));
    solver->report.n = (int64_t)sums[0];
    solver->report.nnz = (int64_t)sums[1];
    survey->lower = (int64_t)sums[2];
    return NESTCHOL_OK;
}

nestchol_status nc_analyse(nestchol_solver *solver, const nestchol_matrix *a, int block_size)
{
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    solver->block_size = block_size;
    solver->condition = 0;
    nestchol_status status = accept(solver, a, &input, &solver->survey);
    if (status == NESTCHOL_OK)
        status = take_stock(solver, &input.a);
    if (status == NESTCHOL_OK) {
        solver->multiplier = multiplier_for(&solver->survey);
        solver->report.block_size = input.model.block_size;
        status = nc_choose_plan(solver, &input);
    }
    nc_arena_free(&input.arena);
    status = nc_conclude(solver->forest.peers, status);
    solver->analysed = status == NESTCHOL_OK;
    return status;
}

void nc_forget_matrix(nestchol_solver *solver)
{
    solver->analysed = solver->factored = solver->stale = false;
    nc_forest_clear(&solver->forest);
    nc_team_forget(solver->team, NC_ANALYSING);
    nc_ledger_trim(&solver->ledger);
    solver->ledger.peak = solver->ledger.held;
    solver->report = NC_BLANK_REPORT;
}

nestchol_status nestchol_analyse(nestchol_solver *solver, const nestchol_matrix *a)
{
    NC_TRY(nc_check_solver(solver));
    nc_forget_matrix(solver);
    int64_t entries;
    NC_TRY(nc_note(solver, nc_check_description(a, &entries)));
    solver->direct =
        nc_runs_directly(solver, a->n, a->storage ? 2 * entries - NC_MIN(entries, a->n) : entries);
    solver->room = entries < FEW_ENTRIES ? 0 : nc_free_memory();
    NC_TRY(nc_begin_call(solver, NC_ANALYSING));
    const int block_size = (int)nc_option_or(&solver->options, NC_OPTION_BLOCK_SIZE, 0);
    return nc_end_call(solver, nc_analyse(solver, a, block_size));
}

static nestchol_status update(nestchol_solver *solver, const nestchol_matrix *a,
                              nestchol_reuse reuse, nc_input *input)
{
    nc_survey survey;
    NC_TRY(accept(solver, a, input, &survey));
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
    solver->multiplier = multiplier_for(&survey);
    solver->amplification = 0;
    solver->analysed = solver->factored = false;
    NC_TRY(spread_values(solver, input, false));
    if (!keep)
        NC_TRY(build_coarse(solver, input));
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
        return nc_note(solver, NC_FAIL(NESTCHOL_BAD_INPUT,
                                       "there is no matrix to update; call nestchol_analyse"));
    if ((unsigned)reuse > NESTCHOL_REFACTOR_WHEN_SLOW)
        return nc_note(solver,
                       NC_FAIL(NESTCHOL_BAD_INPUT, "reuse is %d, which names no policy", reuse));
    nc_team_forget(solver->team, NC_ANALYSING);
    NC_TRY(nc_begin_call(solver, NC_ANALYSING));
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    const nestchol_status status = update(solver, a, reuse, &input);
    nc_arena_free(&input.arena);
    return nc_end_call(solver, status);
}
