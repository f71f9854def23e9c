#include "solver/soft_modes.h"

#include "solver/factorization.h"
#include "solver/matrix.h"
#include "solver/operations.h"
#include "solver/quality.h"

/* The random v has a part of about 1 along any mode, in the norm of A's diagonal. So a mode is
 * overlooked with about the probability at which v counts as gone. */
static const double GONE_FOR_SEARCH = 1e-6, GONE_FOR_MEASURE = 1e-3;

/* Rounding v to doubles leaves A v at about the null threshold, so v counts as null a little
 * sooner. */
static const double NULL_MARGIN = 4;

enum { MOST_ROUNDS = 16, LEAST_ITERATIONS = 200 };

typedef struct relaxation {
    nestchol_solver *solver;
    nc_arena arena;
    double threshold, gone;
    double *v, *r, *diagonal;
    double size, energy; /* the norm of D^1/2 v, and v^T A v */
    double amplification;
} relaxation;

static nestchol_status trace_components(nestchol_solver *solver, nc_matrix *matrix)
{
    nc_null_space *space = &solver->null_space;
    double *diagonal;
    NC_TRY(nc_recall_diagonal(solver, &space->arena, &diagonal));
    space->diagonal = diagonal;
    space->reducer = nc_solver_reducer(solver);
    space->n = nc_owned(solver);
    if (!space->reducer)
        NC_TRY(nc_recall_matrix(solver, matrix));
    return nc_open_null_space(space->reducer ? NULL : &matrix->a, &matrix->arena, space);
}

nestchol_status nc_trace_components(nestchol_solver *solver)
{
    if (solver->null_space.components.of)
        return NESTCHOL_OK;
    nc_matrix matrix = {.arena = {.ledger = &solver->ledger}};
    const nestchol_status status =
        nc_agree(nc_solver_reducer(solver), trace_components(solver, &matrix));
    nc_arena_free(&matrix.arena);
    if (status != NESTCHOL_OK)
        nc_forget_null_space(&solver->null_space);
    return status;
}

static nestchol_status open_relaxation(relaxation *job)
{
    const int32_t n = job->solver->data.tree.n;
    job->v = NC_ZEROS(&job->arena, double, n);
    job->r = NC_NEW(&job->arena, double, n);
    return nc_recall_diagonal(job->solver, &job->arena, &job->diagonal);
}

static void draw(const relaxation *job, uint64_t seed)
{
    const nc_frame *frame = nc_solver_frame(job->solver);
    for (int32_t i = 0; i < nc_owned(job->solver); i++)
        job->v[i] = (4 * nc_uniform(seed, (uint64_t)(frame ? frame->global[i] : i)) - 2) /
                    sqrt(job->diagonal[i]);
}

/* v += A^-1 r, until r^T M^-1 r has fallen by the square of `fall`. */
static nestchol_status correct(relaxation *job, double fall, nc_outcome *outcome)
{
    nestchol_solver *solver = job->solver;
    /* A caller's low limit on iterations is meant for its own right-hand sides. */
    const int64_t most = (int64_t)nc_option_or(&solver->options, NC_OPTION_MAX_ITERATIONS, 0);
    const nc_run_settings run = {.limits = {2 * most + LEAST_ITERATIONS, nc_patience(solver)}};
    nc_magnitude magnitude;
    NC_TRY(nc_measure_vector(solver, job->r, "a residual", &magnitude));
    nc_rhs rhs = nc_make_rhs(job->r, magnitude, job->r, 0,
                             (nc_goal){.preconditioned = fall, .flat = job->threshold});
    rhs.outcome.iterations = outcome->iterations;
    NC_TRY(nc_run_krylov(solver, &rhs, 1, run));
    *outcome = rhs.outcome;
    for (int32_t i = 0; i < nc_owned(solver); i++)
        job->v[i] += job->r[i];
    if (outcome->flatness > job->threshold) /* or else it is that of a null vector */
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
    const double least_force = fmax(job->threshold, job->solver->survey.skew);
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
    const nc_tree_data *data = &job->solver->data;
    bool exact = !data->distribution && job->threshold <= nc_null_threshold(job->solver) &&
                 job->solver->survey.skew == 0;
    for (int32_t t = 0; t < data->tree.count; t++)
        exact &= data->facts[t].in_floats;
    for (int32_t i = 0; exact && i < data->tree.n; i++) /* its reciprocal was stored */
        exact =
            fabs((float)job->diagonal[i] - job->diagonal[i]) <= 2 * DBL_EPSILON * job->diagonal[i];
    return exact ? job->threshold / 100 : job->threshold;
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
            space->rounding = fmax(space->rounding, job->threshold);
        }
    }
    return NESTCHOL_OK;
}

nestchol_status nc_search_null_space(nestchol_solver *solver, double threshold)
{
    NC_TRY(nc_trace_components(solver));
    relaxation job = {solver, {.ledger = &solver->ledger}, threshold, .gone = GONE_FOR_SEARCH};
    const nestchol_status status = search(&job);
    nc_arena_free(&job.arena);
    if (status == NESTCHOL_OK)
        solver->null_space.searched = threshold;
    return status;
}

nestchol_status nc_measure_amplification(nestchol_solver *solver)
{
    if (solver->amplification > 0)
        return NESTCHOL_OK;
    const double threshold =
        fmax(NC_NEARLY_NULL * nc_null_threshold(solver), solver->null_space.searched);
    relaxation job = {solver, {.ledger = &solver->ledger}, threshold, .gone = GONE_FOR_MEASURE};
    nestchol_status status = open_relaxation(&job);
    if (status == NESTCHOL_OK) {
        draw(&job, 0);
        status = relax(&job);
    }
    nc_arena_free(&job.arena);
    NC_TRY(status);
    const bool gone = job.size <= job.gone,
               null = fabs(job.energy) <= threshold * nc_square(job.size);
    solver->null_space.singular |=
        !gone && fabs(job.energy) <= nc_null_threshold(solver) * nc_square(job.size);
    /* A v that neither went nor became null holds a mode that is softer than any that PCG saw. */
    solver->amplification = fmax(job.amplification, gone || null ? 1 : 1 / threshold);
    return NESTCHOL_OK;
}
