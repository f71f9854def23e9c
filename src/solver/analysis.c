#include "solver/analysis.h"

#include "solver/factorization.h"
#include "solver/planning.h"
#include "solver/spread.h"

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

static nestchol_status accept(nestchol_solver *solver, const nestchol_matrix *a, nc_matrix *matrix,
                              nc_survey *survey)
{
    NC_TRY(nc_take_matrix(solver, a, matrix, survey));
    return nc_check_near_null_space(solver, a->n);
}

/* Make the survey and the sizes those of the whole matrix. */
static nestchol_status take_stock(nestchol_solver *solver, const nc_csr *a)
{
    const nc_frame *frame = nc_solver_frame(solver);
    nc_survey *survey = &solver->survey;
    int32_t owned = frame ? frame->interior : a->n;
    for (int k = 0; frame && k < frame->link_count; k++)
        owned += frame->links[k].separator;
    double sums[] = {owned, (double)(a->start[a->n] - (a->n - owned)), (double)survey->lower};
    NC_TRY(nc_share_survey(nc_solver_reducer(solver), survey));
    NC_TRY(nc_reduce(nc_solver_reducer(solver), NC_SUM, sums, 3));
    solver->report.n = (int64_t)sums[0];
    solver->report.nnz = (int64_t)sums[1];
    survey->lower = (int64_t)sums[2];
    return NESTCHOL_OK;
}

static nestchol_status analyse(nestchol_solver *solver, const nestchol_matrix *a, nc_matrix *matrix)
{
    NC_TRY(accept(solver, a, matrix, &solver->survey));
    NC_TRY(take_stock(solver, &matrix->a));
    solver->multiplier = multiplier_for(&solver->survey);
    solver->report.block_size = matrix->features.model.fields.count;
    return nc_choose_plan(solver, matrix);
}

nestchol_status nc_analyse(nestchol_solver *solver, const nestchol_matrix *a, int block_size)
{
    nc_matrix matrix = {.arena.ledger = &solver->ledger};
    solver->block_size = block_size;
    solver->condition = 0;
    nc_forget_null_space(&solver->null_space);
    const nestchol_status status =
        nc_conclude(nc_solver_reducer(solver), analyse(solver, a, &matrix));
    nc_arena_free(&matrix.arena);
    solver->stage = status == NESTCHOL_OK ? NC_ANALYSED : NC_NO_MATRIX;
    return status;
}

static bool keeps_factor(const nestchol_solver *solver, nestchol_reuse reuse)
{
    const bool worn = solver->extra_iterations >= solver->plan.recipe.rule->price;
    return nc_has_factor(solver) &&
           (reuse == NESTCHOL_KEEP_FACTOR || (reuse == NESTCHOL_REFACTOR_WHEN_SLOW && !worn));
}

static nestchol_status update(nestchol_solver *solver, const nestchol_matrix *a,
                              nestchol_reuse reuse, nc_matrix *matrix)
{
    nc_survey survey;
    NC_TRY(accept(solver, a, matrix, &survey));
    if (a->n != solver->report.n || survey.pattern != solver->survey.pattern)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "the new matrix (n = %lld, %lld entries) does not have the pattern that was "
                       "analysed (n = %lld, %lld entries); analyse it afresh",
                       (long long)a->n, (long long)matrix->a.start[a->n],
                       (long long)solver->report.n, (long long)solver->report.nnz);
    const bool keep = keeps_factor(solver, reuse);
    nc_forget_null_space(&solver->null_space);
    solver->survey = survey;
    solver->multiplier = multiplier_for(&survey);
    solver->amplification = 0;
    solver->reuse = reuse;
    solver->stage = NC_NO_MATRIX;
    NC_TRY(nc_refill_tree(solver, matrix));
    if (!keep)
        NC_TRY(nc_renew_coarse_space(solver, matrix));
    solver->stage = keep ? NC_STALE : NC_ANALYSED;
    return NESTCHOL_OK;
}

nestchol_status nc_update_values(nestchol_solver *solver, const nestchol_matrix *a,
                                 nestchol_reuse reuse)
{
    nc_matrix matrix = {.arena.ledger = &solver->ledger};
    const nestchol_status status = update(solver, a, reuse, &matrix);
    nc_arena_free(&matrix.arena);
    NC_TRY(status);
    nc_executor_enter(solver->executor, NC_FACTORING);
    return nc_is_stale(solver) ? NESTCHOL_OK : nc_factor_by_plan(solver);
}
