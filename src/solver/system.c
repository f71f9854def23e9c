#include "solver/system.h"

#include <string.h>

#include "solver/soft_modes.h"

/* A component is held to no tolerance of its own, but its load may not be off by more than this. */
static const double UNBALANCED = 1e-3;

void nc_set_x(const nc_batch *batch, const nc_system *s, const double *from)
{
    if (from)
        memmove(s->x, from, nc_vector_bytes(batch));
    else
        memset(s->x, 0, nc_vector_bytes(batch));
}

int nc_x_exponent(const nc_batch *batch, const nc_system *s)
{
    return -s->magnitude.row - ilogb(batch->solver->multiplier);
}

static double unit_of(const nc_system *s)
{
    return ldexp(1, s->magnitude.row - s->magnitude.plain);
}

bool nc_is_rounded(const nestchol_solver *solver)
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
    return fmax(4 * rounding, nc_is_rounded(solver) ? 1000 * nc_moved_by(solver, rounding / 4) : 0);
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
                                nc_power_of_two(nc_x_exponent(batch, s)),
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

nestchol_status nc_weigh_residuals(const nc_batch *batch)
{
    nc_iterates iterates = {.count = batch->count};
    nc_norms norms[NC_BATCH];
    for (int c = 0; c < batch->count; c++) {
        const nc_system *s = batch->open[c];
        iterates.at[c] = (nc_iterate){s->b,
                                      s->x,
                                      s->rounds > 0 ? s->previous : NULL,
                                      s->r,
                                      nc_power_of_two(-s->magnitude.row),
                                      nc_power_of_two(nc_x_exponent(batch, s)),
                                      unit_of(s)};
    }
    NC_TRY(nc_find_residuals(batch->solver, &iterates, norms));
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        s->norms = norms[c];
        s->evidence.residual = nc_ratio(norms[c].r, norms[c].b);
        s->evidence.backward_error = nc_ratio(norms[c].r, norms[c].s);
        s->evidence.row_backward_error = nc_ratio(norms[c].row_r, norms[c].row_s);
        NC_TRY(split_residual(batch, s));
    }
    return NESTCHOL_OK;
}

nestchol_status nc_keep_residuals(const nc_batch *batch)
{
    for (int c = 0; c < batch->count; c++) {
        nc_system *s = batch->open[c];
        if (s->r)
            continue;
        s->r = NC_NEW(batch->arena, double, batch->solver->data.tree.n);
        s->previous = NC_ZEROS(batch->arena, double, batch->solver->data.tree.n);
        NC_CHECK(batch->arena);
    }
    return nc_weigh_residuals(batch);
}

double nc_error_in_soft_rows(const nc_batch *batch, const nc_system *s)
{
    const double softest = batch->solver->survey.least_coupled * batch->solver->multiplier;
    const double r = s->evidence.inside * sqrt(s->norms.b) / unit_of(s);
    return batch->demand.stop == NC_STOP_ENERGY ? r / sqrt(softest) / s->energy
                                                : r / softest / sqrt(s->norms.x);
}
