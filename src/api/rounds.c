#include "api/rounds.h"

#include <string.h>

#include "api/soft_modes.h"
#include "base/numbers.h"

/* A refining round finds its correction to this accuracy, so that its size can stand for the error,
 * and leaves this share of the tolerance, so that the next one can confirm it. */
static const double ONE_DIGIT = 0.1;

/* No goal is set under this: rounding x to doubles leaves several times as much. */
static const double UNDER_ROUNDING = DBL_EPSILON / 32;

/* A component is held to no tolerance of its own, but its load may not be off by more than this. */
static const double UNBALANCED = 1e-3;

static size_t vector_bytes(const nc_batch *batch)
{
    return (size_t)batch->solver->forest.tree.n * sizeof(double);
}

/* The ratio of two norms, from their squares. */
static double ratio(double above, double below)
{
    return above == 0 ? 0 : sqrt(above) / sqrt(fabs(below));
}

/* ---- Residuals. Their units bring the largest b_i / a_ii, and so x, near 1. ---- */

static int x_exponent(const nc_batch *batch, const nc_system *s)
{
    return -s->magnitude.row - ilogb(batch->solver->multiplier);
}

static double unit_of(const nc_system *s)
{
    return ldexp(1, s->magnitude.row - s->magnitude.plain);
}

/* Whether the null vectors are those of a matrix that A was rounded from, and A itself is regular.
 * Rounding that only made it asymmetric leaves it singular to PCG. */
static bool is_rounded(const nestchol_solver *solver)
{
    const nc_survey *survey = &solver->survey;
    return solver->null_space.rounding >
           fmax(nc_sum_rounding(survey->longest_row + 1), 4 * survey->skew);
}

/* The backward error that rounding in A's entries explains. It was measured against the diagonal,
 * and |A| is a few times that. A b that was made as A x also carries what rounding made of x's null
 * part, which is allowed to be a thousand times the rest. */
static double explained_error(const nestchol_solver *solver)
{
    const double rounding = fmax(solver->null_space.rounding, solver->survey.skew);
    return fmax(4 * rounding, is_rounded(solver) ? 1000 * nc_moved_by(solver, rounding / 4) : 0);
}

/* No x can reduce r's null part, so it is set aside. */
static nestchol_status split_residual(const nc_batch *batch, nc_system *s)
{
    const nc_null_space *space = &batch->solver->null_space;
    nc_evidence *e = &s->evidence;
    e->data_rounding = explained_error(batch->solver);
    e->singular = space->singular;
    e->more_null_vectors = space->vast;
    e->unbalanced_component = false;
    e->outside = e->outside_error = 0;
    e->inside = e->residual;
    if (space->count == 0 || !s->r || !isfinite(e->residual) || s->as_given)
        return NESTCHOL_OK;
    const double unit = unit_of(s) / sqrt(s->norms.b);
    NC_TRY(nc_null_norm(space, NC_ORTHOGONALLY, s->r, unit, &e->outside));
    NC_TRY(
        nc_null_norm(space, NC_AS_RESIDUAL, s->r, 1 / sqrt(s->norms.scaled_s), &e->outside_error));
    const double allowed = NC_ERROR_SLACK * batch->demand.tol;
    const nc_balance balance = {s->b,
                                s->x,
                                s->r,
                                nc_power_of_two(-s->magnitude.row),
                                nc_power_of_two(x_exponent(batch, s)),
                                4 * fmax(e->data_rounding, NC_ROUNDING_LEVEL),
                                fmax(allowed, UNBALANCED),
                                allowed * sqrt(s->norms.x)};
    if (space->components.count > 1)
        NC_TRY(nc_find_unbalanced(space, &balance, batch->arena, &e->unbalanced_component));
    const bool large = e->outside_error > NC_ROUNDING_LEVEL || e->unbalanced_component;
    for (int pass = 0; large && pass < 2; pass++) /* the second takes what rounding left */
        NC_TRY(nc_remove_null_part(space, NC_ORTHOGONALLY, s->r));
    NC_TRY(nc_remove_null_part(space, NC_AS_RESIDUAL, s->r));
    return nc_whole_norm(space, s->r, unit, &e->inside);
}

static nestchol_status find_residuals(const nc_batch *batch)
{
    nc_iterates iterates = {.count = batch->count};
    nc_norms norms[NC_LANES];
    for (int c = 0; c < batch->count; c++) {
        const nc_system *s = batch->open[c];
        iterates.at[c] = (nc_iterate){s->b,
                                      s->x,
                                      s->rounds > 0 ? s->previous : NULL,
                                      s->r,
                                      nc_power_of_two(-s->magnitude.row),
                                      nc_power_of_two(x_exponent(batch, s)),
                                      unit_of(s)};
    }
    NC_TRY(nc_find_residuals(batch->solver, &iterates, norms));
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        s->norms = norms[c];
        s->evidence.residual = ratio(norms[c].r, norms[c].b);
        s->evidence.backward_error = ratio(norms[c].r, norms[c].s);
        s->evidence.row_backward_error = ratio(norms[c].row_r, norms[c].row_s);
        NC_TRY(split_residual(batch, s));
    }
    return NESTCHOL_OK;
}

/* Find the residuals, and keep them for a round that corrects x. */
static nestchol_status keep_residuals(const nc_batch *batch)
{
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        if (s->r)
            continue;
        s->r = NC_NEW(batch->arena, double, batch->solver->forest.tree.n);
        s->previous = NC_ZEROS(batch->arena, double, batch->solver->forest.tree.n);
        NC_CHECK(batch->arena);
    }
    return find_residuals(batch);
}

double nc_error_in_soft_rows(const nc_batch *batch, const nc_system *s)
{
    const double softest = batch->solver->survey.least_coupled * batch->solver->multiplier;
    const double r = s->evidence.inside * sqrt(s->norms.b) / unit_of(s);
    return batch->demand.stop == NC_STOP_ENERGY ? r / sqrt(softest) / s->energy
                                                : r / softest / sqrt(s->norms.x);
}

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

static void set_x(const nc_batch *batch, const nc_system *s, const double *from)
{
    if (from)
        memmove(s->x, from, vector_bytes(batch));
    else
        memset(s->x, 0, vector_bytes(batch));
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
        set_x(batch, s, s->previous);
        if (!keeps_null_part(s))
            NC_TRY(nc_remove_null_part(&batch->solver->null_space, NC_AS_SOLUTION, s->x));
        reset(s);
    }
    return keep_residuals(batch);
}

nestchol_status nc_start_rounds(const nc_batch *batch)
{
    for (int c = 0; c < batch->count; c++)
        reset(batch->open[c]);
    if (batch->solver->null_space.count == 0 && !batch->open[0]->guess)
        return NESTCHOL_OK;
    for (int c = 0; c < batch->count; c++)
        set_x(batch, batch->open[c], batch->open[c]->guess);
    NC_TRY(keep_residuals(batch));
    /* Past the first bound nothing of b is left in r. A guess can be huge along a null vector too.
     */
    const double useless = batch->solver->null_space.count == 0 ? 1 / DBL_EPSILON : 1;
    bool dropped = false;
    for (int c = 0; c < batch->count; c++)
        if (!(batch->open[c]->evidence.residual <= useless)) {
            set_x(batch, batch->open[c], NULL);
            dropped = true;
        }
    return dropped ? find_residuals(batch) : NESTCHOL_OK;
}

/* ---- A round ---- */

/* A flat direction ends a round, unless A is known to have no null vector. */
static double flat_limit(const nestchol_solver *solver)
{
    const nc_null_space *space = &solver->null_space;
    return nc_null_level(solver) *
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
        .pinned = s->as_given ? NULL : batch->solver->null_space.pinned,
        .start = s->evidence.inside};
    /* Deeper than this, PCG would begin to invert what rounding made of the zero eigenvalues. */
    if (is_rounded(batch->solver) && !s->as_given && !goal.pinned)
        goal.deepest = sqrt(batch->solver->null_space.rounding);
    if (!goal.by_energy) {
        const double room = outside < tol ? tol * sqrt(1 - nc_square(outside / tol)) : tol;
        const double floor = UNDER_ROUNDING * fmax(ratio(s->norms.s, s->norms.b), 1);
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

static nestchol_status correct(const nc_batch *batch)
{
    nestchol_solver *solver = batch->solver;
    const int64_t most = (int64_t)nc_option_or(&solver->options, NC_OPTION_MAX_ITERATIONS, 0);
    nc_run run = {
        {most, nc_patience(solver)}, nc_factor_is_exact(solver), solver->watch, solver->history};
    nc_lane lanes[NC_LANES];
    for (int c = 0; c < batch->count; c++) {
        const nc_system *s = batch->open[c];
        nc_magnitude magnitude = s->magnitude;
        if (s->r)
            NC_TRY(nc_measure_vector(solver, s->r, "a residual", &magnitude));
        lanes[c] =
            s->r
                ? nc_make_lane(s->r, magnitude, s->r, -x_exponent(batch, s), goal_of(batch, s))
                : nc_make_lane(s->b, magnitude, s->x, ilogb(solver->multiplier), goal_of(batch, s));
        lanes[c].outcome.iterations = s->outcome.iterations;
        run.one_step &= s->rounds == 0;
        if (s->as_given)
            run.limits.patience = NC_MOST_PATIENCE;
    }
    NC_TRY(nc_run_lanes(solver, lanes, batch->count, run));
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];

        s->outcome = lanes[c].outcome;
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
    const double least = s->evidence.inside / s->evidence.residual *
                         ratio(norms->scaled_r, scale * (double)batch->solver->survey.longest_row);
    return outcome->error + (outcome->energy > 0 ? noise * outcome->energy / s->energy : 0) +
           fmax(least, DBL_EPSILON * ratio(norms->scaled_x, scale));
}

static void take_evidence(const nc_batch *batch, nc_system *s)
{
    nc_evidence *e = &s->evidence;
    const nc_norms *norms = &s->norms;
    const double change =
        s->r ? fmax(ratio(norms->d, norms->x), ratio(norms->scaled_d, norms->scaled_x)) : 1;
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
    double before[NC_LANES];
    bool unkept = false, undone = false;
    for (int c = 0; c < batch->count; c++)
        unkept |= batch->open[c]->rounds > 0 && !batch->open[c]->r;
    if (unkept)
        NC_TRY(keep_residuals(batch));
    for (int c = 0; c < batch->count; c++)
        before[c] = batch->open[c]->evidence.inside;
    NC_TRY(correct(batch));
    NC_TRY(find_residuals(batch));
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        s->evidence.ending = s->outcome.ending;
        if (!ran_off(batch, s, before[c])) {
            take_evidence(batch, s);
            continue;
        }
        set_x(batch, s, s->previous);
        s->evidence.stalls++;
        undone = true;
    }
    return undone ? find_residuals(batch) : NESTCHOL_OK;
}

/* ---- The last word on a singular system ---- */

nestchol_status nc_is_in_range(const nc_batch *batch, const nc_system *s, bool *in_range)
{
    const nc_null_space *space = &batch->solver->null_space;
    double x_null, b_null;
    NC_TRY(nc_null_norm(space, NC_AS_SOLUTION, s->x, ldexp(1, x_exponent(batch, s)), &x_null));
    NC_TRY(nc_null_norm(space, NC_AS_RESIDUAL, s->b, ldexp(1, -s->magnitude.row), &b_null));
    *in_range = b_null <= fmax(space->rounding, NC_ROUNDING_LEVEL) *
                              sqrt(s->norms.scaled_x - x_null * x_null);
    return NESTCHOL_OK;
}

nestchol_status nc_solve_as_given(const nc_batch *batch, nc_system *s)
{
    nestchol_solver *solver = batch->solver;
    if (!is_rounded(solver) || s->evidence.outside == 0)
        return NESTCHOL_OK;
    const nc_batch one = {solver, batch->demand, batch->arena, 1, {s}};
    const double before = s->evidence.residual;
    s->as_given = true;
    NC_TRY(find_residuals(&one));
    NC_TRY(correct(&one));
    s->outcome.to_go = 0;
    NC_TRY(find_residuals(&one));
    s->as_given = s->outcome.ending == NC_REACHED && s->evidence.residual < before;
    if (!s->as_given) {
        set_x(batch, s, s->previous);
        return find_residuals(&one);
    }
    solver->null_space.regular = true;
    s->evidence.stalls = 0;
    s->least_correction = s->least_residual = INFINITY;
    s->evidence.ending = NC_REACHED;
    take_evidence(batch, s);
    return NESTCHOL_OK;
}

nestchol_status nc_shorten(const nc_batch *batch, nc_system *s)
{
    const nc_null_space *space = &batch->solver->null_space;
    const nc_batch one = {batch->solver, batch->demand, batch->arena, 1, {s}};
    if (space->vast && s->verdict.status == NESTCHOL_INCONSISTENT && s->evidence.residual > 1) {
        set_x(batch, s, NULL);
        return find_residuals(&one);
    }
    if (space->count == 0 || !s->r || s->as_given || (s->guess && s->verdict.status == NESTCHOL_OK))
        return NESTCHOL_OK;
    const nc_evidence before = s->evidence;
    memcpy(s->previous, s->x, vector_bytes(batch));
    NC_TRY(nc_remove_null_part(space, NC_ORTHOGONALLY, s->x));
    NC_TRY(find_residuals(&one));
    const double tol = batch->demand.tol;
    const bool passed = s->verdict.by == NC_BY_RESIDUAL;
    if (s->evidence.residual <= (passed ? tol : 1.01 * before.residual))
        return NESTCHOL_OK;
    set_x(batch, s, s->previous);
    s->evidence = before;
    return NESTCHOL_OK;
}
