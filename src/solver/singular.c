#include "solver/singular.h"

#include <string.h>

#include "solver/rounds.h"

nestchol_status nc_is_in_range(const nc_batch *batch, const nc_system *s, bool *in_range)
{
    const nc_null_space *space = &batch->solver->null_space;
    double x_null, b_null;
    NC_TRY(nc_null_norm(space, NC_AS_SOLUTION, s->x, ldexp(1, nc_x_exponent(batch, s)), &x_null));
    NC_TRY(nc_null_norm(space, NC_AS_RESIDUAL, s->b, ldexp(1, -s->magnitude.row), &b_null));
    *in_range = b_null <= fmax(space->rounding, NC_ROUNDING_LEVEL) *
                              sqrt(s->norms.scaled_x - x_null * x_null);
    return NESTCHOL_OK;
}

nestchol_status nc_solve_as_given(const nc_batch *batch, nc_system *s)
{
    nestchol_solver *solver = batch->solver;
    if (!nc_is_rounded(solver) || s->evidence.outside == 0)
        return NESTCHOL_OK;
    const nc_batch one = {solver, batch->demand, batch->arena, 1, {s}};
    const double before = s->evidence.residual;
    s->as_given = true;
    NC_TRY(nc_weigh_residuals(&one));
    NC_TRY(nc_correct(&one));
    s->outcome.to_go = 0;
    NC_TRY(nc_weigh_residuals(&one));
    s->as_given = s->outcome.ending == NC_REACHED && s->evidence.residual < before;
    if (!s->as_given) {
        nc_set_x(batch, s, s->previous);
        return nc_weigh_residuals(&one);
    }
    solver->null_space.regular = true;
    s->evidence.stalls = 0;
    s->least_correction = s->least_residual = INFINITY;
    s->evidence.ending = NC_REACHED;
    nc_take_evidence(batch, s);
    return NESTCHOL_OK;
}

nestchol_status nc_shorten(const nc_batch *batch, nc_system *s)
{
    const nc_null_space *space = &batch->solver->null_space;
    const nc_batch one = {batch->solver, batch->demand, batch->arena, 1, {s}};
    if (space->vast && s->verdict.status == NESTCHOL_INCONSISTENT && s->evidence.residual > 1) {
        nc_set_x(batch, s, NULL);
        return nc_weigh_residuals(&one);
    }
    if (space->count == 0 || !s->r || s->as_given || (s->guess && s->verdict.status == NESTCHOL_OK))
        return NESTCHOL_OK;
    const nc_evidence before = s->evidence;
    memcpy(s->previous, s->x, nc_vector_bytes(batch));
    NC_TRY(nc_remove_null_part(space, NC_ORTHOGONALLY, s->x));
    NC_TRY(nc_weigh_residuals(&one));
    const double tol = batch->demand.tol;
    const bool passed = s->verdict.by == NC_BY_RESIDUAL;
    if (s->evidence.residual <= (passed ? tol : 1.01 * before.residual))
        return NESTCHOL_OK;
    nc_set_x(batch, s, s->previous);
    s->evidence = before;
    return NESTCHOL_OK;
}
