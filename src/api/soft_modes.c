#include "api/soft_modes.h"

#include "api/lanes.h"
#include "base/numbers.h"

/* The random v has a part of about 1 along any mode, in the norm of A's diagonal. So a mode is
 * overlooked with about the probability at which v counts as gone. */
static const double GONE_FOR_SEARCH = 1e-6, GONE_FOR_MEASURE = 1e-3;

/* Rounding v to doubles leaves A v at about the null level, so v counts as null a little sooner. */
static const double NULL_MARGIN = 4;

enum { MOST_ROUNDS = 16, LEAST_ITERATIONS = 200 };

typedef struct relaxation {
    nestchol_solver *solver;
    nc_arena arena;
    double level, gone;
    double *v, *r;
    const double *diagonal;
    double size, energy; /* the norm of D^1/2 v, and v^T A v */
    double amplification;
} relaxation;

/* The summands' diagonal, with 1 for an empty row. */
static const double *copy_diagonal(const nc_forest *forest, nc_arena *arena)
{
    double *diagonal = NC_NEW(arena, double, forest->tree.n);
    for (int32_t t = 0; diagonal && t < forest->tree.count; t++) {
        const nc_summand *s = &forest->summands[t];
        for (int32_t k = 0; k < s->own; k++)
            diagonal[s->original[k]] = 1 / s->inverse_diagonal[k];
    }
    return diagonal;
}

static nestchol_status trace_components(nestchol_solver *solver, nc_input *input)
{
    nc_null_space *space = &solver->null_space;
    space->peers = solver->forest.peers;
    space->n = nc_owned(solver);
    space->diagonal = copy_diagonal(&solver->forest, &space->arena);
    NC_CHECK(&space->arena);
    if (!space->peers)
        NC_TRY(nc_recall_input(solver, input));
    return nc_open_null_space(space->peers ? NULL : &input->a, &input->arena, space);
}

nestchol_status nc_trace_components(nestchol_solver *solver)
{
    if (solver->null_space.components.of)
        return NESTCHOL_OK;
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    const nestchol_status status = nc_agree(solver->forest.peers, trace_components(solver, &input));
    nc_arena_free(&input.arena);
    if (status != NESTCHOL_OK)
        nc_forget_null_space(&solver->null_space);
    return status;
}

static nestchol_status open_relaxation(relaxation *job)
{
    const nc_forest *forest = &job->solver->forest;
    job->v = NC_ZEROS(&job->arena, double, forest->tree.n);
    job->r = NC_NEW(&job->arena, double, forest->tree.n);
    job->diagonal = copy_diagonal(forest, &job->arena);
    NC_CHECK(&job->arena);
    return NESTCHOL_OK;
}

static void draw(const relaxation *job, uint64_t seed)
{
    const nc_peers *peers = job->solver->forest.peers;
    for (int32_t i = 0; i < nc_owned(job->solver); i++)
        job->v[i] = (4 * nc_uniform(seed, (uint64_t)(peers ? peers->frame.global[i] : i)) - 2) /
                    sqrt(job->diagonal[i]);
}

/* v += A^-1 r, until r^T M^-1 r has fallen by the square of `fall`. */
static nestchol_status correct(relaxation *job, double fall, nc_outcome *outcome)
{
    nestchol_solver *solver = job->solver;
    /* A caller's low limit on iterations is meant for its own right-hand sides. */
    const int64_t most = (int64_t)nc_option_or(&solver->options, NC_OPTION_MAX_ITERATIONS, 0);
    const nc_run run = {.limits = {2 * most + LEAST_ITERATIONS, nc_patience(solver)}};
    nc_magnitude magnitude;
    NC_TRY(nc_measure_vector(solver, job->r, "a residual", &magnitude));
    nc_lane lane = nc_make_lane(job->r, magnitude, job->r, 0,
                                (nc_goal){.preconditioned = fall, .flat = job->level});
    lane.outcome.iterations = outcome->iterations;
    NC_TRY(nc_run_lanes(solver, &lane, 1, run));
    *outcome = lane.outcome;
    for (int32_t i = 0; i < nc_owned(solver); i++)
        job->v[i] += job->r[i];
    if (outcome->flatness > job->level) /* or else it is that of a null vector */
        job->amplification = fmax(job->amplification, outcome->amplification);
    if (outcome->ending == NC_INTERRUPTED)
        return NC_FAIL(NESTCHOL_CANCELLED, "cancelled");
    if (outcome->ending != NC_TOO_SLOW)
        return NESTCHOL_OK;
    job->amplification = 0;
    return nc_strengthen(solver, outcome->to_go);
}

/* Drive A v to zero, with v orthogonal to the known null vectors. Leaves -A v in r. */
static nestchol_status relax(relaxation *job)
{
    const nc_power one = nc_power_of_two(0);
    nc_iterates iterate = {.count = 1, .at = {{NULL, job->v, NULL, job->r, one, one, 1}}};
    const double least_force = fmax(job->level, job->solver->survey.skew);
    nc_outcome outcome = {0};
    double last_size = INFINITY, last_force = INFINITY;
    for (int round = 0;; round++) {
        nc_norms norms;
        for (int pass = 0; pass < 2; pass++) /* the second takes what rounding left of the first */
            NC_TRY(nc_remove_null_part(&job->solver->null_space, NC_AS_SOLUTION, job->v));
        NC_TRY(nc_find_residuals(job->solver, &iterate, &norms));
        const double size = sqrt(norms.scaled_x), force = sqrt(norms.scaled_r);
        const bool gaining =
            force < last_force / 2 || size < last_size / 2 || outcome.ending == NC_TOO_SLOW;
        job->size = size;
        job->energy = norms.energy;
        if (size <= job->gone || force <= NULL_MARGIN * least_force * size || !gaining ||
            !isfinite(force) || round == MOST_ROUNDS || outcome.ending == NC_OUT_OF_ITERATIONS)
            return NESTCHOL_OK;
        last_size = size;
        last_force = force;
        /* An error is some tens of times the residual, where M is good. */
        const double fall = fmax(job->gone / size / 30, least_force * size / force);
        NC_TRY(correct(job, fmin(fall, 0.1), &outcome));
    }
}

/* Entries that are all floats carry no rounding of doubles, so a true null vector is far flatter.
 */
static double null_energy(const relaxation *job)
{
    const nc_forest *forest = &job->solver->forest;
    bool exact =
        !forest->peers && job->level <= nc_null_level(job->solver) && job->solver->survey.skew == 0;
    for (int32_t t = 0; t < forest->tree.count; t++)
        exact &= forest->summands[t].matrix.precision == NC_FLOAT;
    for (int32_t i = 0; exact && i < forest->tree.n; i++) /* its reciprocal was stored */
        exact =
            fabs((float)job->diagonal[i] - job->diagonal[i]) <= 2 * DBL_EPSILON * job->diagonal[i];
    return exact ? job->level / 100 : job->level;
}

/* Clear v on the components on which it is no null vector, and say whether any is left. */
static nestchol_status keep_null_components(relaxation *job, bool *any)
{
    const nc_null_space *space = &job->solver->null_space;
    const nc_components *components = &space->components;
    const nc_mark mark = nc_arena_mark(&job->arena);
    double *energy = NC_NEW(&job->arena, double, components->count), *size = space->sums;
    NC_CHECK(&job->arena);
    NC_TRY(nc_dot_by_component(space, job->v, NULL, job->r, energy));
    NC_TRY(nc_dot_by_component(space, job->v, job->diagonal, job->v, size));
    const double most = null_energy(job);
    *any = false;
    for (int32_t c = 0; c < components->count; c++) {
        if (!(size[c] > nc_square(job->gone) && fabs(energy[c]) <= most * size[c]))
            size[c] = 0;
        *any |= size[c] > 0;
    }
    for (int32_t i = 0; i < space->n; i++)
        job->v[i] = size[components->of[i]] > 0 ? job->v[i] : 0;
    nc_arena_rewind(&job->arena, mark);
    return NESTCHOL_OK;
}

static nestchol_status search(relaxation *job)
{
    nc_null_space *space = &job->solver->null_space;
    const nc_components *components = &space->components;
    bool open = false;
    for (int32_t c = 0; c < components->count; c++)
        open |= !components->support[c].settled;
    if (!open || space->vast)
        return NESTCHOL_OK;
    NC_TRY(open_relaxation(job));
    const int known = space->count;
    const double rounding = space->rounding;
    for (bool found = true; found;) {
        draw(job, (uint64_t)space->count + 1);
        for (int32_t i = 0; i < space->n; i++)
            job->v[i] *= !components->support[components->of[i]].settled;
        NC_TRY(relax(job));
        NC_TRY(keep_null_components(job, &found));
        if (found && space->count == NC_MOST_NULL_VECTORS) { /* a part of them is of no use */
            space->count = known;
            space->rounding = rounding;
            space->vast = true;
            return NESTCHOL_OK;
        }
        if (found) {
            NC_TRY(nc_add_null_vector(space, job->v));
            space->rounding = fmax(space->rounding, job->level);
        }
    }
    return NESTCHOL_OK;
}

nestchol_status nc_search_null_space(nestchol_solver *solver, double level)
{
    NC_TRY(nc_trace_components(solver));
    relaxation job = {solver, {.ledger = &solver->ledger}, level, .gone = GONE_FOR_SEARCH};
    const nestchol_status status = search(&job);
    nc_arena_free(&job.arena);
    if (status == NESTCHOL_OK)
        solver->null_space.searched = level;
    return status;
}

nestchol_status nc_measure_amplification(nestchol_solver *solver)
{
    if (solver->amplification > 0)
        return NESTCHOL_OK;
    const double level = fmax(NC_NEARLY_NULL * nc_null_level(solver), solver->null_space.searched);
    relaxation job = {solver, {.ledger = &solver->ledger}, level, .gone = GONE_FOR_MEASURE};
    nestchol_status status = open_relaxation(&job);
    if (status == NESTCHOL_OK) {
        draw(&job, 0);
        status = relax(&job);
    }
    nc_arena_free(&job.arena);
    NC_TRY(status);
    const bool gone = job.size <= job.gone, null = fabs(job.energy) <= level * nc_square(job.size);
    solver->null_space.singular |=
        !gone && fabs(job.energy) <= nc_null_level(solver) * nc_square(job.size);
    /* A v that neither went nor became null holds a mode that is softer than any that PCG saw. */
    solver->amplification = fmax(job.amplification, gone || null ? 1 : 1 / level);
    return NESTCHOL_OK;
}
