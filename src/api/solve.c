/* Solving: batches of right-hand sides, singular systems, and second tries with a better factor. */
#include <math.h>
#include <stdio.h>

#include "api/solver.h"
#include "base/numbers.h"

/* Fewer right-hand sides than this are faster one by one. */
enum { LEAST_BATCH = 4 };

/* After null pivots or a flat direction, a residual that stays above this is outside A's range. */
static const double CLEARLY_INCONSISTENT = 1e-3;

/* A residual that stalls above this may be the fault of the factor, and not of rounding. */
static const double STUCK = 1e-6;

/* Up to NC_LANES right-hand sides. */
typedef struct batch {
    nestchol_solver *solver;
    nc_arena arena;
    int count;
    double tol;
    nc_lane lanes[NC_LANES];
    bool projected;
    bool was_stuck; /* a second factor that stalls too says that the fault is with A or b */
    double outside[NC_LANES]; /* the share of b that lay along known null vectors */
    double *means;
} batch;

static nestchol_status know_components(nestchol_solver *solver)
{
    if (solver->components.of)
        return NESTCHOL_OK;
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    nc_arena_free(&solver->components_arena);
    nestchol_status status = nc_recall_input(solver, &input);
    if (status == NESTCHOL_OK)
        status = nc_find_components(&input.a, &solver->components_arena, &solver->components);
    nc_arena_free(&input.arena);
    return status;
}

/* Solve for the part of b that is in A's range, closely enough that the whole passes if it can. */
static nestchol_status project(batch *job)
{
    const nc_components *components = &job->solver->components;
    if (job->solver->forest.peers) /* components are not traced across ranks */
        return NESTCHOL_OK;
    NC_TRY(know_components(job->solver));
    if (components->floating == 0)
        return NESTCHOL_OK;
    job->means = NC_NEW(&job->arena, double, components->count);
    for (int c = 0; c < job->count; c++) {
        double *b = NC_COPY(&job->arena, double, components->n, job->lanes[c].b, components->n);
        NC_CHECK(&job->arena);
        const double outside = job->outside[c] = nc_remove_means(components, job->means, b);
        const double inside = sqrt(fmax(1 - outside * outside, 0));
        nc_remove_means(components, job->means, b); /* what rounding left of a large mean */
        job->lanes[c].b = b;
        job->lanes[c].tol = outside < job->tol ? job->tol * sqrt(1 - pow(outside / job->tol, 2))
                                               : fmin(1, job->tol / inside);
    }
    job->projected = true;
    return NESTCHOL_OK;
}

static double patience_of(const nestchol_solver *solver)
{
    if (!solver->stale)
        return solver->plan.patience;
    if (solver->reuse == NESTCHOL_KEEP_FACTOR)
        return 0;
    return 2 * (nc_factor_price(solver) + (double)NC_MAX(solver->fresh_iterations, 10));
}

/* Only its owner has stored a separator's x, and a guess must have it on every rank. */
static nestchol_status share_solution(const nc_forest *forest, double *x)
{
    if (!forest->peers)
        return NESTCHOL_OK;
    for (int32_t i = forest->tree.outside.first; i < forest->tree.n; i++)
        x[i] = 0;
    return forest->peers->share(forest->peers, x + forest->tree.interior, 1);
}

/* Act on a run that left some lane short of its goal, and say whether to run again. */
static nestchol_status try_remedy(batch *job, bool *again)
{
    nestchol_solver *solver = job->solver;
    bool any_stuck = false;
    double to_go = 0; /* iterations */
    for (const nc_lane *lane = job->lanes; lane < job->lanes + job->count; lane++) {
        if (lane->status == NESTCHOL_CANCELLED || lane->status == NESTCHOL_NOT_POSITIVE_DEFINITE)
            return NESTCHOL_OK;
        const bool stuck =
            lane->status == NESTCHOL_ACCURACY_LIMIT && (lane->broken || lane->residual > STUCK);
        any_stuck |= stuck;
        to_go = fmax(to_go, lane->to_go);
    }
    if (to_go == 0 && (!any_stuck || job->was_stuck))
        return NESTCHOL_OK;
    if (!job->projected) {
        NC_TRY(project(job));
        *again = job->projected;
        for (int c = 0; *again && c < job->count; c++)
            job->lanes[c].guess = NULL; /* x has run off along the null space */
    }
    if (*again || patience_of(solver) == 0)
        return NESTCHOL_OK;
    job->was_stuck |= any_stuck;
    nc_team_enter(solver->team, NC_FACTORING);
    if (!solver->stale)
        NC_TRY(nc_escalate(solver, to_go));
    NC_TRY(nc_factor_by_plan(solver));
    nc_team_enter(solver->team, NC_SOLVING);
    for (int c = 0; c < job->count; c++) {
        NC_TRY(share_solution(&solver->forest, job->lanes[c].x));
        job->lanes[c].guess = job->lanes[c].residual < 1 ? job->lanes[c].x : NULL;
    }
    *again = true;
    return NESTCHOL_OK;
}

static double precise_residual(const nc_csr *a, const double *b, const double *x)
{
    long double rr = 0, bb = 0;
    for (int32_t i = 0; i < a->n; i++) {
        long double r = b[i];
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++)
            r -= (long double)a->value[p] * x[a->index[p]];
        rr += r * r;
        bb += (long double)b[i] * b[i];
    }
    return (double)sqrtl(rr / bb);
}

/* A residual that passed, but by less than the rounding in A x, is computed again in long double.
 * Across ranks it is not, and the doubt counts against it. */
static nestchol_status settle_doubts(batch *job, nc_input *input)
{
    for (nc_lane *lane = job->lanes; lane < job->lanes + job->count; lane++) {
        const double worst = hypot(lane->residual, lane->noise);
        if (lane->status != NESTCHOL_OK || worst <= lane->tol || 8 * lane->noise <= lane->tol)
            continue;
        if (!job->solver->forest.peers && !input->a.start)
            NC_TRY(nc_recall_input(job->solver, input));
        lane->residual = input->a.start ? precise_residual(&input->a, lane->b, lane->x) : worst;
        if (!(lane->residual <= lane->tol))
            lane->status = NESTCHOL_ACCURACY_LIMIT;
    }
    return NESTCHOL_OK;
}

static nestchol_status solve_batch(batch *job)
{
    nestchol_solver *solver = job->solver;
    const nc_options *options = &solver->options;
    if (solver->components.of || (solver->report.null_pivots > 0 && !solver->stale))
        NC_TRY(project(job));
    for (bool again = true; again;) {
        const nc_cg_limits limits = {(nc_stop)nc_option_or(options, NC_OPTION_STOP, 0),
                                     (int64_t)nc_option_or(options, NC_OPTION_MAX_ITERATIONS, 0),
                                     patience_of(solver)};
        NC_TRY(nc_run_lanes(solver, job->lanes, job->count, limits, solver->watch));
        again = false;
        NC_TRY(try_remedy(job, &again));
    }
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    const bool by_residual = nc_option_or(options, NC_OPTION_STOP, 0) == NC_STOP_RESIDUAL;
    const nestchol_status settled = by_residual ? settle_doubts(job, &input) : NESTCHOL_OK;
    nc_arena_free(&input.arena);
    NC_TRY(settled);
    for (int c = 0; c < job->count; c++) {
        nc_lane *lane = &job->lanes[c];
        const double outside = job->outside[c];
        const bool ended = lane->status == NESTCHOL_OK || lane->status == NESTCHOL_ACCURACY_LIMIT;
        lane->residual = hypot(lane->residual * sqrt(fmax(1 - outside * outside, 0)), outside);
        if (ended && outside > job->tol)
            lane->status = outside > 1e-14 ? NESTCHOL_INCONSISTENT : NESTCHOL_ACCURACY_LIMIT;
        if (lane->status == NESTCHOL_ACCURACY_LIMIT && lane->residual > CLEARLY_INCONSISTENT &&
            (solver->report.null_pivots > 0 || lane->broken))
            lane->status = NESTCHOL_INCONSISTENT;
    }
    return NESTCHOL_OK;
}

static nestchol_status explain(const nestchol_report *report, nestchol_status status, double tol)
{
    const long long iterations = report->iterations;
    const double residual = report->relative_residual;
    switch (status) {
    case NESTCHOL_MAX_ITERATIONS:
        return NC_FAIL(status, "no convergence in %lld iterations: the relative residual is %.3g",
                       iterations, residual);
    case NESTCHOL_ACCURACY_LIMIT:
        return NC_FAIL(status,
                       "rounding puts the tolerance %.3g out of reach: the relative "
                       "residual stops at %.3g",
                       tol, residual);
    case NESTCHOL_INCONSISTENT:
        return NC_FAIL(
            status,
            "the matrix is singular to working precision, and the right-hand side is not in its "
            "range: the relative residual stops at %.3g",
            residual);
    case NESTCHOL_CANCELLED:
        return NC_FAIL(status, "cancelled after %lld iterations", iterations);
    case NESTCHOL_NOT_POSITIVE_DEFINITE:
        return NC_FAIL(status,
                       "the matrix is not positive definite: iteration %lld found a "
                       "direction p with p'Ap < 0",
                       iterations + 1);
    default:
        return status;
    }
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

static nestchol_status solve_all(batch *job, int64_t count, const double *b, const double *guess,
                                 double *x)
{
    nestchol_solver *solver = job->solver;
    nestchol_report *report = &solver->report;
    const int64_t n = solver->forest.tree.n;
    double most;
    for (int64_t k = 0; k < count; k++) { /* refuse before any x is written */
        char name[48];
        snprintf(name, sizeof name, "right-hand side %lld", (long long)k);
        if (count > 1)
            NC_TRY(nc_measure_vector(solver, b + k * n, name, &most));
        if (guess)
            NC_TRY(nc_measure_vector(solver, guess + k * n, "the initial guess", &most));
    }
    if (overlap(b, x, count * n))
        b = NC_COPY(&job->arena, double, count *n, b, count *n);
    NC_CHECK(&job->arena);
    const nc_mark mark = nc_arena_mark(&job->arena);
    nestchol_status worst = NESTCHOL_OK;
    for (int64_t k = 0; k < count && worst <= NESTCHOL_CANCELLED; k += job->count) {
        *job = (batch){solver, job->arena, batch_size(count - k), .tol = job->tol};
        for (int64_t c = 0, at = k * n; c < job->count; c++, at += n)
            job->lanes[c] = (nc_lane){b + at, guess ? guess + at : NULL, x + at, .tol = job->tol};
        NC_TRY(solve_batch(job));
        for (const nc_lane *lane = job->lanes; lane < job->lanes + job->count; lane++) {
            worst = NC_MAX(worst, lane->status);
            report->iterations = NC_MAX(report->iterations, lane->iterations);
            report->relative_residual = fmax(report->relative_residual, lane->residual);
        }
        nc_arena_rewind(&job->arena, mark);
        if (worst == NESTCHOL_CANCELLED)
            break;
    }
    if (solver->fresh_iterations < 0 && !solver->stale)
        solver->fresh_iterations = report->iterations;
    else if (solver->stale)
        solver->extra_iterations +=
            (double)(count * NC_MAX(0, report->iterations - NC_MAX(solver->fresh_iterations, 0)));
    return explain(report, worst, job->tol);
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
    solver->report.relative_residual = 0;
    batch job = {solver,
                 {.ledger = &solver->ledger},
                 .tol = tol > 0 ? tol : nc_option_or(&solver->options, NC_OPTION_TOL, 0)};
    const nestchol_status status = solve_all(&job, solver->report.n ? count : 0, b, guess, x);
    nc_arena_free(&job.arena);
    return nc_end_call(solver, status);
}

static nestchol_status apply_all(nestchol_solver *solver, int64_t count, const double *r, double *z)
{
    const int64_t n = solver->forest.tree.n;
    for (int64_t k = 0; solver->report.n > 0 && k < count;) {
        nc_lane lanes[NC_LANES];
        const int size = batch_size(count - k);
        for (int c = 0; c < size; c++, k++)
            lanes[c] = (nc_lane){.b = r + k * n, .x = z + k * n};
        NC_TRY(nc_apply_lanes(solver, lanes, size));
    }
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
