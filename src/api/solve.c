/* The calls that solve: their checks, their batches of right-hand sides, and their report. */
#include <stdio.h>
#include <string.h>

#include "api/refine.h"
#include "base/numbers.h"

/* Fewer right-hand sides than this are faster one by one. */
enum { LEAST_BATCH = 4 };

typedef struct call {
    nestchol_solver *solver;
    nc_arena arena;
    nc_demand demand;
    nc_system worst; /* the first with the gravest status */
    nc_criterion weakest;
} call;

static nestchol_status explain_accuracy_limit(const call *job)
{
    const nc_evidence *e = &job->worst.evidence;
    const char *advice = "the matrix is singular to working precision, so look for a missing "
                         "boundary condition or too large a penalty";
    if (nc_is_backward_stable(e) && job->demand.strict)
        advice = "x is as good as rounding allows, so raise the tolerance or leave it unset";
    else if (!nc_is_backward_stable(e) && job->solver->stale)
        advice = "the factor that was kept is too far from this matrix, so factor again";
    else if (!nc_is_backward_stable(e) && job->solver->plan.recipe.rule != NC_EXACT)
        advice = "try the method exact";
    return NC_FAIL(NESTCHOL_ACCURACY_LIMIT,
                   "rounding puts the tolerance %.3g out of reach: the relative residual stops at "
                   "%.3g, and the backward error at %.3g; %s",
                   job->demand.tol, e->residual, e->backward_error, advice);
}

/* Say how the worst right-hand side fell short, and what the user can do next. */
static nestchol_status explain(const call *job)
{
    const nestchol_status status = job->worst.verdict.status;
    const nc_evidence *e = &job->worst.evidence;
    const long long iterations = job->worst.outcome.iterations;
    switch (status) {
    case NESTCHOL_MAX_ITERATIONS:
        return NC_FAIL(status,
                       "no convergence in %lld iterations: the relative residual is %.3g%s; allow "
                       "more iterations and go on from this x%s",
                       iterations, e->residual,
                       e->residual <= job->demand.tol ? ", but the error may be far larger" : "",
                       job->solver->automatic ? "" : ", or leave the method to auto");
    case NESTCHOL_ACCURACY_LIMIT:
        return explain_accuracy_limit(job);
    case NESTCHOL_INCONSISTENT:
        return NC_FAIL(status,
                       "the matrix is singular to the precision of its entries, and the right-hand "
                       "side is not in its range: the relative residual stops at %.3g%s; balance "
                       "the right-hand side, or add the boundary condition that is missing",
                       e->residual,
                       e->more_null_vectors ? "" : ", where x is the least-squares solution");
    case NESTCHOL_CANCELLED:
        return NC_FAIL(status, "cancelled after %lld iterations", iterations);
    case NESTCHOL_NOT_POSITIVE_DEFINITE:
        return NC_FAIL(status,
                       "the matrix is not positive definite: iteration %lld found a "
                       "direction p with p'Ap < 0",
                       iterations + 1);
    case NESTCHOL_BAD_INPUT:
        return NC_FAIL(status,
                       "overflow: x is beyond the range of a double; divide b by a constant");
    default:
        return status;
    }
}

static void report_system(call *job, const nc_system *s)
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
static nestchol_status check_underflow(const call *job, const nc_system *s)
{
    const int exponent = s->magnitude.row + ilogb(job->solver->multiplier);
    if (s->verdict.status != NESTCHOL_ACCURACY_LIMIT || exponent >= DBL_MIN_EXP)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT,
                   "underflow: x is below the range of a double; multiply b by a constant");
}

static nestchol_status refine_systems(call *job, nc_system *systems, int count)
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
            memset(s->x, 0, (size_t)solver->forest.tree.n * sizeof *s->x);
        else
            batch.open[batch.count++] = s;
    }
    return nc_refine(&batch);
}

static nestchol_status solve_batch(call *job, nc_system *systems, int count)
{
    const nc_mark mark = nc_arena_mark(&job->arena);
    nestchol_status status = NESTCHOL_OK;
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
    NC_TRY(status == NESTCHOL_CANCELLED ? NESTCHOL_OK : status);
    for (int c = 0; c < count; c++)
        NC_TRY(check_underflow(job, &systems[c]));
    return NESTCHOL_OK;
}

static int batch_size(int64_t left)
{
    return left < LEAST_BATCH ? 1 : (int)NC_MIN(left, NC_LANES);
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
    const int64_t n = solver->forest.tree.n;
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

static nestchol_status solve_all(call *job, int64_t count, const double *b, const double *guess,
                                 double *x)
{
    nestchol_solver *solver = job->solver;
    nestchol_report *report = &solver->report;
    const int64_t n = solver->forest.tree.n, length = count * n;
    NC_TRY(check_finite(solver, count, b, guess));
    if (overlap(b, x, length))
        b = NC_COPY(&job->arena, double, length, b, length);
    if (guess && guess != x && overlap(guess, x, length))
        guess = NC_COPY(&job->arena, double, length, guess, length);
    NC_CHECK(&job->arena);
    for (int64_t k = 0; k < count && job->worst.verdict.status < NESTCHOL_CANCELLED;) {
        nc_system systems[NC_LANES];
        const int size = batch_size(count - k);
        for (int c = 0; c < size; c++, k++)
            systems[c] = (nc_system){b + k * n, guess ? guess + k * n : NULL, .x = x + k * n};
        NC_TRY(solve_batch(job, systems, size));
    }
    if (solver->fresh_iterations < 0 && !solver->stale)
        solver->fresh_iterations = report->iterations;
    else if (solver->stale)
        solver->extra_iterations +=
            (double)(count * NC_MAX(0, report->iterations - NC_MAX(solver->fresh_iterations, 0)));
    if (job->worst.verdict.status == NESTCHOL_OK)
        report->converged_by = nc_criterion_name(job->weakest);
    return explain(job);
}

nestchol_status nc_check_vectors(const nestchol_solver *solver, double tol, int64_t count,
                                 int64_t n, const double *in, const double *out)
{
    if (!(tol >= 0 && tol <= 1))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "tol must be from 0 to 1, not %g", tol);
    if (!solver->factored)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "there is no factor; call nestchol_analyse and "
                                           "nestchol_factor first");
    if (count < 0 || count > INT32_MAX)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the count of vectors is %lld, outside 0 to %d",
                       (long long)count, INT32_MAX);
    if (count > 0 && n > 0 && (!in || !out))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the %s vector is NULL", in ? "output" : "input");
    return NESTCHOL_OK;
}

nestchol_status nestchol_solve(nestchol_solver *solver, int64_t count, const double *b,
                               const double *guess, double tol, double *x)
{
    NC_TRY(nc_check_solver(solver));
    NC_TRY(nc_note(solver, nc_check_vectors(solver, tol, count, solver->forest.tree.n, b, x)));
    nc_team_forget(solver->team, NC_SOLVING);
    NC_TRY(nc_begin_call(solver, NC_SOLVING));
    solver->solved = true;
    solver->report.iterations = 0;
    solver->report.relative_residual = solver->report.backward_error = 0;
    solver->report.converged_by = "";
    const nc_options *options = &solver->options;
    const nc_demand demand = {(nc_stop)nc_option_or(options, NC_OPTION_STOP, 0),
                              tol > 0 ? tol : nc_option_or(options, NC_OPTION_TOL, 0),
                              tol > 0 || options->given[NC_OPTION_TOL]};
    call job = {solver,
                {.ledger = &solver->ledger},
                demand,
                .weakest = demand.stop == NC_STOP_ENERGY ? NC_BY_ENERGY : NC_BY_RESIDUAL};
    const nestchol_status status = solve_all(&job, solver->report.n ? count : 0, b, guess, x);
    nc_arena_free(&job.arena);
    return nc_end_call(solver, status);
}

static nestchol_status apply_all(nestchol_solver *solver, int64_t count, const double *r, double *z)
{
    const int64_t n = solver->forest.tree.n;
    for (int64_t k = 0; solver->report.n > 0 && k < count; k += batch_size(count - k))
        NC_TRY(nc_apply_lanes(solver, r + k * n, z + k * n, batch_size(count - k)));
    return NESTCHOL_OK;
}

nestchol_status nestchol_apply(nestchol_solver *solver, int64_t count, const double *r, double *z)
{
    NC_TRY(nc_check_solver(solver));
    NC_TRY(nc_note(solver, nc_check_vectors(solver, 0, count, solver->forest.tree.n, r, z)));
    nc_team_forget(solver->team, NC_SOLVING);
    NC_TRY(nc_begin_call(solver, NC_SOLVING));
    return nc_end_call(solver, apply_all(solver, count, r, z));
}
