#include "solver/rounds.h"

#include "solver/quality.h"
#include "solver/soft_modes.h"

/* A refining round finds its correction to this accuracy, so that its size can stand for the error,
 * and leaves this share of the tolerance, so that the next one can confirm it. */
static const double ONE_DIGIT = 0.1;

/* No goal is set under this: rounding x to doubles leaves several times as much. */
static const double UNDER_ROUNDING = DBL_EPSILON / 32;

/* ---- The start ---- */

void nc_distrust_rounds(nc_system *s)
{
    s->evidence.estimate = s->evidence.correction = INFINITY;
    s->evidence.stalls = 0;
    s->least_correction = s->least_residual = INFINITY;
    s->outcome.amplification = 0;
}

static void reset(nc_system *s)
{
    *s = (nc_system){s->b,
                     s->guess,
                     s->x,
                     s->magnitude,
                     .r = s->r,
                     .previous = s->previous,
                     .evidence = {.residual = 1,
                                  .inside = 1,
                                  .backward_error = 1,
                                  .row_backward_error = 1,
                                  .rounds = s->evidence.rounds},
                     .outcome = {.iterations = s->outcome.iterations}};
    nc_distrust_rounds(s);
}

/* A guess sets the null part of x, unless one round is not enough with it. */
static bool keeps_null_part(const nc_system *s)
{
    return s->guess && s->rounds <= 1;
}

nestchol_status nc_restart_rounds(const nc_batch *batch)
{
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        nc_set_x(batch, s, s->previous);
        if (!keeps_null_part(s))
            NC_TRY(nc_remove_null_part(&batch->solver->null_space, NC_AS_SOLUTION, s->x));
        reset(s);
    }
    return nc_keep_residuals(batch);
}

nestchol_status nc_start_rounds(const nc_batch *batch)
{
    for (int c = 0; c < batch->count; c++)
        reset(batch->open[c]);
    if (batch->solver->null_space.count == 0 && !batch->open[0]->guess)
        return NESTCHOL_OK;
    for (int c = 0; c < batch->count; c++)
        nc_set_x(batch, batch->open[c], batch->open[c]->guess);
    NC_TRY(nc_keep_residuals(batch));
    /* Past the first bound nothing of b is left in r. A guess can be huge along a null vector too.
     */
    const double useless = batch->solver->null_space.count == 0 ? 1 / DBL_EPSILON : 1;
    bool dropped = false;
    for (int c = 0; c < batch->count; c++)
        if (!(batch->open[c]->evidence.residual <= useless)) {
            nc_set_x(batch, batch->open[c], NULL);
            dropped = true;
        }
    return dropped ? nc_weigh_residuals(batch) : NESTCHOL_OK;
}

/* ---- A round ---- */

/* A flat direction ends a round, unless A is known to have no null vector. */
static double flat_limit(const nestchol_solver *solver)
{
    const nc_null_space *space = &solver->null_space;
    return nc_null_threshold(solver) *
           (space->searched == 0 || space->vast ? NC_NEARLY_NULL : space->singular);
}

static nc_goal goal_of(const nc_batch *batch, const nc_system *s)
{
    const double tol = batch->demand.tol, outside = s->evidence.outside;

    nc_goal goal = {
        .error = fmax((s->refining ? ONE_DIGIT : NC_ERROR_SLACK / 2.0) * tol, UNDER_ROUNDING),
        .own_error = s->refining ? ONE_DIGIT : 0,
        .by_energy = batch->demand.stop == NC_STOP_ENERGY,
        .x_norm = sqrt(s->norms.x),
        .x_energy = sqrt(fabs(s->norms.energy)),
        .amplification = s->outcome.amplification,
        .flat = s->as_given ? 0 : flat_limit(batch->solver),
        .start = s->evidence.inside};
    /* One step with a factor in doubles would leave this much of what one in floats does. */
    if (batch->solver->plan.recipe.single && s->rounds == 0 && !batch->demand.strict)
        goal.after_one_step = 4 * DBL_EPSILON / FLT_EPSILON;
    /* Deeper than this, PCG would begin to invert what rounding made of the zero eigenvalues. */
    if (nc_is_rounded(batch->solver) && !s->as_given && !batch->solver->null_space.pinned)
        goal.deepest = sqrt(batch->solver->null_space.rounding);
    if (!goal.by_energy) {
        const double room = outside < tol ? tol * sqrt(1 - nc_square(outside / tol)) : tol;
        const double floor = UNDER_ROUNDING * fmax(nc_ratio(s->norms.s, s->norms.b), 1);
        goal.residual = fmax(s->refining ? room / 2 : room, floor) / s->evidence.inside;
    } else if (!nc_is_backward_stable(&s->evidence)) { /* or else the error cannot fall further */
        goal.x_energy = s->energy;
        goal.energy = s->refining ? 0 : tol;
    }
    return goal;
}

/* Move x by the correction in r, and keep |A| |x|, and so its rounding, small. */
static nestchol_status add_correction(const nc_batch *batch, nc_system *s)
{
    for (int32_t i = 0; i < nc_owned(batch->solver); i++) {
        s->previous[i] = s->x[i];
        s->x[i] += s->r[i];
    }
    if (s->as_given || keeps_null_part(s))
        return NESTCHOL_OK;
    return nc_remove_null_part(&batch->solver->null_space, NC_AS_SOLUTION, s->x);
}

nestchol_status nc_correct(const nc_batch *batch)
{
    nestchol_solver *solver = batch->solver;
    const int64_t most = (int64_t)nc_option_or(&solver->options, NC_OPTION_MAX_ITERATIONS, 0);
    nc_run_settings run = {{most, nc_patience(solver)},
                           nc_factor_is_exact(solver),
                           {solver->monitor, solver->monitor_context, solver->history}};
    nc_rhs rhs[NC_BATCH];
    for (int c = 0; c < batch->count; c++) {
        const nc_system *s = batch->open[c];
        nc_magnitude magnitude = s->magnitude;
        if (s->r)
            NC_TRY(nc_measure_vector(solver, s->r, "a residual", &magnitude));
        rhs[c] =
            s->r ? nc_make_rhs(s->r, magnitude, s->r, -nc_x_exponent(batch, s), goal_of(batch, s))
                 : nc_make_rhs(s->b, magnitude, s->x, ilogb(solver->multiplier), goal_of(batch, s));
        rhs[c].outcome.iterations = s->outcome.iterations;
        rhs[c].pinned = s->as_given ? NULL : solver->null_space.pinned;
        run.one_step &= s->rounds == 0;
        if (s->as_given)
            run.limits.patience = NC_MOST_PATIENCE;
    }
    NC_TRY(nc_run_krylov(solver, rhs, batch->count, run));
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];

        s->outcome = rhs[c].outcome;
        solver->condition = fmax(solver->condition, 1 / s->outcome.flatness);
        s->rounds++;
        s->evidence.rounds++;
        if (s->r)
            NC_TRY(add_correction(batch, s));
    }
    return NESTCHOL_OK;
}

/* PCG's estimate, with the error that rounding in its products leaves in a correction. It does not
 * hold for a correction that cancels most of x. A single step with an exact factor has none, and is
 * trusted like any direct solve: if its backward error is at rounding level, and no penalty has
 * made that rounding large. */
static double estimate_error(const nc_batch *batch, const nc_system *s, double change)
{
    const nc_outcome *outcome = &s->outcome;
    const double noise = fmin(1, DBL_EPSILON / outcome->flatness);
    if (outcome->error == 0 &&
        (nc_backward_error_in_range(&s->evidence) > nc_sum_rounding(batch->solver->report.n) ||
         (!s->refining && nc_error_in_soft_rows(batch, s) > NC_ERROR_SLACK * batch->demand.tol)))
        return INFINITY;
    if (batch->demand.stop == NC_STOP_RESIDUAL)
        return change > 2 ? INFINITY : outcome->error + noise * change;
    /* No residual test backs this one up. But |r|^2 / |A| is a lower bound on the error's energy.
     */
    const nc_norms *norms = &s->norms;
    const double scale = fmax(nc_square(s->energy), fabs(norms->energy));
    const double least =
        s->evidence.inside / s->evidence.residual *
        nc_ratio(norms->scaled_r, scale * (double)batch->solver->survey.longest_row);
    return outcome->error + (outcome->energy > 0 ? noise * outcome->energy / s->energy : 0) +
           fmax(least, DBL_EPSILON * nc_ratio(norms->scaled_x, scale));
}

void nc_take_evidence(const nc_batch *batch, nc_system *s)
{
    nc_evidence *e = &s->evidence;
    const nc_norms *norms = &s->norms;
    const double change =
        s->r ? fmax(nc_ratio(norms->d, norms->x), nc_ratio(norms->scaled_d, norms->scaled_x)) : 1;
    if (!s->r)
        s->outcome.energy = sqrt(fabs(norms->energy));
    s->energy = fmax(s->energy, s->outcome.energy);
    e->estimate = estimate_error(batch, s, change);
    /* Beside known null vectors, a flat direction is what is left when all else is solved. */
    const bool complete =
        e->ending == NC_REACHED ||
        (e->ending == NC_FLAT && batch->solver->null_space.count > 0 && s->outcome.energy > 0);
    e->correction = s->refining && complete ? change : INFINITY;
    e->stalls += !(e->correction < s->least_correction / 2 || e->inside < s->least_residual / 2);
    s->least_correction = fmin(s->least_correction, e->correction);
    s->least_residual = fmin(s->least_residual, e->inside);
    s->refining |= complete;
}

/* PCG's last iterate is its best in the A-norm, unless it has run off along a null vector. */
static bool ran_off(const nc_batch *batch, const nc_system *s, double residual_before)
{
    const nc_ending ending = s->outcome.ending;
    if (!isfinite(s->evidence.inside))
        return nc_broke_down(ending);
    return s->evidence.inside > residual_before &&
           (ending == NC_DIVERGED || (ending == NC_FLAT && batch->solver->null_space.singular));
}

nestchol_status nc_run_round(const nc_batch *batch)
{
    double before[NC_BATCH];
    bool unkept = false, undone = false;
    for (int c = 0; c < batch->count; c++)
        unkept |= batch->open[c]->rounds > 0 && !batch->open[c]->r;
    if (unkept)
        NC_TRY(nc_keep_residuals(batch));
    for (int c = 0; c < batch->count; c++)
        before[c] = batch->open[c]->evidence.inside;
    NC_TRY(nc_correct(batch));
    NC_TRY(nc_weigh_residuals(batch));
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        s->evidence.ending = s->outcome.ending;
        if (!ran_off(batch, s, before[c])) {
            nc_take_evidence(batch, s);
            continue;
        }
        nc_set_x(batch, s, s->previous);
        s->evidence.stalls++;
        undone = true;
    }
    return undone ? nc_weigh_residuals(batch) : NESTCHOL_OK;
}
