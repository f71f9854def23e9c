#include "solver/refine.h"

#include "solver/factorization.h"
#include "solver/quality.h"
#include "solver/rounds.h"
#include "solver/singular.h"
#include "solver/soft_modes.h"

/* The eigenvalues that rounded entries have moved off zero are taken to be at most so many times
 * what a negative one, or the row sums, suggest. */
static const double ROUNDED_SPREAD = 30;

/* Two runs of PCG with one factor estimate its amplification within this, unless one was blind. */
static const double SAME_AMPLIFICATION = 10;

/* The directions of two runs are as flat within this, unless one missed the softest modes. */
static const double FAR_SOFTER = 1000;

static bool vouches_for_x(nc_verdict verdict)
{
    return verdict.final &&
           (verdict.status == NESTCHOL_OK || verdict.status == NESTCHOL_INCONSISTENT);
}

/* x^T A x / x^T diag(A) x */
static double rayleigh_quotient(const nc_system *s)
{
    return s->norms.scaled_x > 0 ? s->norms.energy / s->norms.scaled_x : INFINITY;
}

/* The threshold at which the last round has shown A to be singular, or 0. A negative eigenvalue
 * shows that the entries were rounded, unless it is too large for that, and so do rows that nearly
 * sum to zero. */
static double singular_threshold(const nestchol_solver *solver, const nc_system *s)
{
    const double threshold = nc_null_threshold(solver), flatness = fabs(rayleigh_quotient(s));
    const double negative = -fmin(s->outcome.most_negative, rayleigh_quotient(s));
    double rounded =
        ROUNDED_SPREAD * nc_moved_by(solver, solver->null_space.components.rounding / 4);
    if (negative > threshold && negative <= nc_moved_by(solver, NC_DATA_ROUNDING / 4))
        rounded = fmax(rounded, ROUNDED_SPREAD * negative);
    if (rounded > threshold && (flatness <= rounded || s->outcome.ending == NC_DIVERGED))
        return rounded;
    return nc_broke_down(s->outcome.ending) || flatness <= NC_NEARLY_NULL * threshold ? threshold
                                                                                      : 0;
}

/* A round that broke down after its residual passed needs no null vector, only the fact of one. */
static nestchol_status check_if_singular(const nc_batch *batch, nc_system *s, bool *solved)
{
    nestchol_solver *solver = batch->solver;
    nc_evidence if_singular = s->evidence;
    if_singular.singular = true;
    *solved = nc_broke_down(s->outcome.ending) &&
              nc_judge(&batch->demand, &if_singular).by == NC_BY_RESIDUAL;
    if (*solved && !solver->null_space.singular)
        NC_TRY(nc_measure_amplification(solver));
    s->evidence.singular = solver->null_space.singular;
    *solved &= s->evidence.singular;
    return NESTCHOL_OK;
}

/* Null vectors are costly to search for, so it takes a sign of them. Row sums are cheap to look at.
 */
static nestchol_status look_for_null_vectors(const nc_batch *batch, bool *found, bool *flat)
{
    nestchol_solver *solver = batch->solver;
    const nc_null_space *space = &solver->null_space;
    const int known = space->count;
    const bool was_vast = space->vast;
    double threshold = 0;
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        bool solved;
        NC_TRY(check_if_singular(batch, s, &solved));
        if (solved || s->outcome.ending == NC_INTERRUPTED || s->outcome.ending == NC_INDEFINITE)
            continue;
        if (s->outcome.ending == NC_TOO_SLOW || singular_threshold(solver, s) > 0 ||
            rayleigh_quotient(s) <= nc_moved_by(solver, solver->survey.deficit))
            NC_TRY(nc_trace_components(solver));
        threshold = fmax(threshold, singular_threshold(solver, s));
    }
    if (threshold > 2 * space->searched)
        NC_TRY(nc_search_null_space(solver, threshold));
    *found = space->count > known || space->vast != was_vast;
    *flat = space->count > 0 && (threshold > 0 || space->rounding > 0);
    return NESTCHOL_OK;
}

/* Whether an error could lie in a mode that b did not excite, and that PCG so did not see. */
static bool may_hide_an_error(const nc_batch *batch, const nc_system *s)
{
    const nestchol_solver *solver = batch->solver;
    const double allowed = NC_ERROR_SLACK * batch->demand.tol;
    const bool seen_softer =
        solver->condition > fmax(1 / allowed, FAR_SOFTER / s->outcome.flatness);
    if (nc_is_backward_stable(&s->evidence))
        return false;
    /* A soft mode holds little energy, so that there it takes a factor that sees no mode at all. */
    const bool matters = batch->demand.stop == NC_STOP_RESIDUAL || nc_factor_is_local(solver);
    return nc_error_in_soft_rows(batch, s) > allowed || seen_softer ||
           (matters && nc_factor_is_blind(solver));
}

/* Where M may be too stiff on such a mode, PCG's estimate is checked on a known solution. */
static nestchol_status check_estimate(const nc_batch *batch, nc_system *s, int64_t factorization)
{
    nestchol_solver *solver = batch->solver;
    if (!vouches_for_x(nc_judge(&batch->demand, &s->evidence)) || !may_hide_an_error(batch, s))
        return NESTCHOL_OK;
    if (!nc_factor_is_faithful(solver))
        NC_TRY(nc_measure_amplification(solver));
    if (solver->report.factorizations != factorization) {
        nc_distrust_rounds(s);
    } else if (solver->amplification > SAME_AMPLIFICATION * s->outcome.amplification) {
        const double estimate =
            s->evidence.estimate * solver->amplification / s->outcome.amplification;
        nc_distrust_rounds(s);
        s->evidence.estimate = estimate;
        s->outcome.amplification = solver->amplification;
    }
    return NESTCHOL_OK;
}

/* Close the systems whose verdict is final, and give the others a stronger factor if they need it.
 * A second factor that gets stuck too says that the fault is with A or b. */
static nestchol_status judge(nc_batch *batch, bool *was_stuck)
{
    nestchol_solver *solver = batch->solver;
    const bool may_be_stuck = !*was_stuck && nc_may_strengthen(solver);
    double to_go = 0; /* iterations */
    bool stuck = false;
    int open = 0;
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        s->verdict = nc_judge(&batch->demand, &s->evidence);
        if (s->verdict.by == NC_BY_BACKWARD_ERROR || s->verdict.status == NESTCHOL_ACCURACY_LIMIT ||
            (s->verdict.by != NC_BY_NOTHING && solver->null_space.regular)) {
            NC_TRY(nc_solve_as_given(batch, s));
            s->verdict = nc_judge(&batch->demand, &s->evidence);
        }
        if (s->verdict.status == NESTCHOL_ACCURACY_LIMIT && may_be_stuck &&
            !nc_is_backward_stable(&s->evidence) && s->evidence.outside <= batch->demand.tol) {
            s->verdict = (nc_verdict){.final = false};
            stuck = true;
        }
        if (vouches_for_x(s->verdict))
            NC_TRY(nc_shorten(batch, s));
        if (s->verdict.final)
            continue;
        batch->open[open++] = s;
        to_go = fmax(to_go, s->outcome.to_go);
    }
    batch->count = open;
    *was_stuck |= stuck;
    return stuck || to_go > 0 ? nc_strengthen(solver, to_go) : NESTCHOL_OK;
}

/* With new null vectors, only an x that passed and did not run off along them stands. */
static nestchol_status close_consistent(nc_batch *batch)
{
    int open = 0;
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        const nc_verdict verdict = nc_judge(&batch->demand, &s->evidence);
        bool in_range = false;
        if (verdict.by == NC_BY_RESIDUAL)
            NC_TRY(nc_is_in_range(batch, s, &in_range));
        if (in_range)
            s->verdict = verdict;
        else
            batch->open[open++] = s;
    }
    batch->count = open;
    return open > 0 ? nc_restart_rounds(batch) : NESTCHOL_OK;
}

nestchol_status nc_refine(nc_batch *batch)
{
    nestchol_solver *solver = batch->solver;
    if (batch->count == 0)
        return NESTCHOL_OK;
    if ((solver->report.null_pivots > 0 && !nc_is_stale(solver)) ||
        solver->survey.least_diagonal == 0)
        NC_TRY(nc_trace_components(solver));
    NC_TRY(nc_start_rounds(batch));
    for (bool was_stuck = false; batch->count > 0;) {
        const int64_t factorization = solver->report.factorizations;
        bool found, flat;
        NC_TRY(nc_run_round(batch));
        NC_TRY(look_for_null_vectors(batch, &found, &flat));
        if (found)
            NC_TRY(close_consistent(batch));
        if (flat && batch->count > 0)
            NC_TRY(nc_pin_factor(solver));
        if (found)
            continue;
        for (int c = 0; c < batch->count; c++)
            NC_TRY(check_estimate(batch, batch->open[c], factorization));
        for (int c = 0; solver->report.factorizations != factorization && c < batch->count; c++)
            batch->open[c]->outcome.to_go = 0; /* they have their stronger factor */
        NC_TRY(judge(batch, &was_stuck));
        for (int c = 0; solver->report.factorizations != factorization && c < batch->count; c++)
            nc_distrust_rounds(batch->open[c]);
    }
    return NESTCHOL_OK;
}
