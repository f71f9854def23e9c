#include "solver/solve.h"

#include <stdio.h>
#include <string.h>

#include "solver/advice.h"
#include "solver/factorization.h"
#include "solver/planning.h"
#include "solver/quality.h"
#include "solver/refine.h"

/* Fewer right-hand sides than this are faster one by one. */
enum { LEAST_BATCH = 4 };

typedef struct solving {
    nestchol_solver *solver;
    nc_arena arena;
    nc_demand demand;
    nc_system worst; /* the first with the gravest status */
    nc_criterion weakest;
} solving;

static void report_system(solving *job, const nc_system *s)
{
    nestchol_report *report = &job->solver->report;
    if (s->verdict.status > job->worst.verdict.status)
        job->worst = *s;
    job->weakest = NC_MAX(job->weakest, s->verdict.by);
    report->iterations = NC_MAX(report->iterations, s->outcome.iterations);
    const bool finite = isfinite(s->evidence.residual);
    report->relative_residual =
        fmax(report->relative_residual, finite ? s->evidence.residual : INFINITY);
    report->backward_error =
        fmax(report->backward_error, finite ? s->evidence.backward_error : INFINITY);
}

/* Each b_i is a sum of a_ij x_j, so x is not far under the largest b_i / a_ii. */
static nestchol_status check_underflow(const solving *job, const nc_system *s)
{
    const int exponent = s->magnitude.row + ilogb(job->solver->multiplier);
    if (s->verdict.status != NESTCHOL_ACCURACY_LIMIT || exponent >= DBL_MIN_EXP)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT,
                   "underflow: x is below the range of a double; multiply b by a constant");
}

static nestchol_status refine_systems(solving *job, nc_system *systems, int count)
{
    nestchol_solver *solver = job->solver;
    nc_batch batch = {solver, job->demand, &job->arena, .count = 0};
    for (nc_system *s = systems; s < systems + count; s++) {
        if (s->verdict.final)
            continue;
        *s = (nc_system){s->b, s->guess, s->x, .outcome = s->outcome};
        NC_TRY(nc_measure_vector(solver, s->b, "the right-hand side", &s->magnitude));
        s->verdict.final = s->magnitude.zero;
        if (s->magnitude.zero)
            memset(s->x, 0, (size_t)solver->data.tree.n * sizeof *s->x);
        else
            batch.open[batch.count++] = s;
    }
    return nc_refine(&batch);
}

/* Once the iterations with a factor in floats have cost as much as one in doubles, the solves to
 * come are likely to repay that. */
static nestchol_status outgrow_floats(nestchol_solver *solver)
{
    const bool outgrown = nc_may_go_to_doubles(solver) && solver->plan.floats_chosen &&
                          solver->float_iterations >= solver->plan.double_price;
    return outgrown ? nc_factor_in_doubles(solver, "there were many solves") : NESTCHOL_OK;
}

static nestchol_status solve_batch(solving *job, nc_system *systems, int count)
{
    const nc_mark mark = nc_arena_mark(&job->arena);
    nestchol_status status = outgrow_floats(job->solver);
    for (bool again = true; again && status == NESTCHOL_OK;) {
        status = refine_systems(job, systems, count);
        nc_arena_rewind(&job->arena, mark);
        status = nc_retreat_if_refused(job->solver, status, &again);
        if (again && status == NESTCHOL_OK)
            status = nc_factor_by_plan(job->solver);
    }
    for (nc_system *s = systems; s < systems + count; s++) {
        if (!s->verdict.final)
            s->verdict.status = status;
        report_system(job, s);
    }
    job->solver->float_iterations += (double)systems->outcome.iterations;
    NC_TRY(status == NESTCHOL_CANCELLED ? NESTCHOL_OK : status);
    for (int c = 0; c < count; c++)
        NC_TRY(check_underflow(job, &systems[c]));
    return NESTCHOL_OK;
}

static int batch_size(int64_t left)
{
    return left < LEAST_BATCH ? 1 : (int)NC_MIN(left, NC_BATCH);
}

static bool overlap(const double *a, const double *b, int64_t length)
{
    const uintptr_t bytes = (uintptr_t)length * sizeof *a;
    return (uintptr_t)a < (uintptr_t)b + bytes && (uintptr_t)b < (uintptr_t)a + bytes;
}

/* Refuse a bad vector before any x is written. A lone b is checked where it is first used. */
static nestchol_status check_finite(nestchol_solver *solver, int64_t count, const double *b,
                                    const double *guess)
{
    const int64_t n = solver->data.tree.n;
    nc_magnitude magnitude;
    for (int64_t k = 0; k < count; k++) {
        if (count > 1) {
            char name[48];
            snprintf(name, sizeof name, "right-hand side %lld", (long long)k);
            NC_TRY(nc_measure_vector(solver, b + k * n, name, &magnitude));
        }
        if (guess)
            NC_TRY(nc_measure_vector(solver, guess + k * n, "the initial guess", &magnitude));
    }
    return NESTCHOL_OK;
}

static nestchol_status solve_all(solving *job, int64_t count, const double *b, const double *guess,
                                 double *x)
{
    nestchol_solver *solver = job->solver;
    nestchol_report *report = &solver->report;
    const int64_t n = solver->data.tree.n, length = count * n;
    NC_TRY(check_finite(solver, count, b, guess));
    if (overlap(b, x, length))
        b = NC_COPY(&job->arena, double, length, b, length);
    if (guess && guess != x && overlap(guess, x, length))
        guess = NC_COPY(&job->arena, double, length, guess, length);
    NC_CHECK(&job->arena);
    for (int64_t k = 0; k < count && job->worst.verdict.status < NESTCHOL_CANCELLED;) {
        nc_system systems[NC_BATCH];
        const int size = batch_size(count - k);
        for (int c = 0; c < size; c++, k++)
            systems[c] = (nc_system){b + k * n, guess ? guess + k * n : NULL, .x = x + k * n};
        NC_TRY(solve_batch(job, systems, size));
    }
    if (solver->fresh_iterations < 0 && !nc_is_stale(solver))
        solver->fresh_iterations = report->iterations;
    else if (nc_is_stale(solver))
        solver->extra_iterations +=
            (double)(count * NC_MAX(0, report->iterations - NC_MAX(solver->fresh_iterations, 0)));
    if (job->worst.verdict.status == NESTCHOL_OK)
        report->converged_by = nc_criterion_name(job->weakest);
    return nc_explain_verdict(solver, &job->demand, &job->worst);
}

nestchol_status nc_solve(nestchol_solver *solver, nc_demand demand, int64_t count, const double *b,
                         const double *guess, double *x)
{
    nestchol_report *report = &solver->report;
    report->iterations = 0;
    report->relative_residual = report->backward_error = 0;
    report->converged_by = "";
    solving job = {solver,
                   {.ledger = &solver->ledger},
                   demand,
                   .weakest = demand.stop == NC_STOP_ENERGY ? NC_BY_ENERGY : NC_BY_RESIDUAL};
    const nestchol_status status = solve_all(&job, report->n ? count : 0, b, guess, x);
    nc_arena_free(&job.arena);
    return status;
}

/* No iteration of ours follows to make up for floats. Under `auto` M need not be exact, so there
 * they stay if doubles do not fit. */
static nestchol_status make_exact(nestchol_solver *solver)
{
    const nc_plan *plan = &solver->plan;
    if (!plan->recipe.single || !plan->floats_chosen || nc_is_stale(solver) ||
        (plan->automatic && plan->doubles_refused))
        return NESTCHOL_OK;
    NC_TRY(nc_factor_in_doubles(solver, "it was applied"));
    if (!plan->recipe.single || plan->automatic)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_OUT_OF_MEMORY,
                   "there is no memory for the exact factor in doubles; with the precision single, "
                   "the factor in floats is applied");
}

nestchol_status nc_apply(nestchol_solver *solver, int64_t count, const double *r, double *z)
{
    const int64_t n = solver->data.tree.n;
    NC_TRY(make_exact(solver));
    for (int64_t k = 0; solver->report.n > 0 && k < count; k += batch_size(count - k))
        NC_TRY(nc_apply_factor(solver, r + k * n, z + k * n, batch_size(count - k)));
    return NESTCHOL_OK;
}
