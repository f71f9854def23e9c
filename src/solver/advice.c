#include "solver/advice.h"

static nestchol_status explain_accuracy_limit(const nestchol_solver *solver,
                                              const nc_demand *demand, const nc_evidence *e)
{
    const char *advice = "the matrix is singular to working precision, so look for a missing "
                         "boundary condition or too large a penalty";
    if (nc_is_backward_stable(e) && demand->strict)
        advice = "x is as good as rounding allows, so raise the tolerance or leave it unset";
    else if (!nc_is_backward_stable(e) && nc_is_stale(solver))
        advice = "the factor that was kept is too far from this matrix, so factor again";
    else if (!nc_is_backward_stable(e) && !solver->plan.recipe.rule->exact)
        advice = "try the method exact";
    return NC_FAIL(NESTCHOL_ACCURACY_LIMIT,
                   "rounding puts the tolerance %.3g out of reach: the relative residual stops at "
                   "%.3g, and the backward error at %.3g; %s",
                   demand->tol, e->residual, e->backward_error, advice);
}

nestchol_status nc_explain_verdict(const nestchol_solver *solver, const nc_demand *demand,
                                   const nc_system *system)
{
    const nestchol_status status = system->verdict.status;
    const nc_evidence *e = &system->evidence;
    const long long iterations = system->outcome.iterations;
    switch (status) {
    case NESTCHOL_MAX_ITERATIONS:
        return NC_FAIL(status,
                       "no convergence in %lld iterations: the relative residual is %.3g%s; allow "
                       "more iterations and go on from this x%s",
                       iterations, e->residual,
                       e->residual <= demand->tol ? ", but the error may be far larger" : "",
                       solver->plan.automatic ? "" : ", or leave the method to auto");
    case NESTCHOL_ACCURACY_LIMIT:
        return explain_accuracy_limit(solver, demand, e);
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
