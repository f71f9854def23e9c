/* The calls that look at the factor. */
#include "solver/pattern.h"

#include "api/call.h"
#include "solver/state.h"

enum { MOST_SIDE = 32768 };

static nestchol_status check_request(const nestchol_solver *solver, const void *result)
{
    NC_TRY(nc_check_solver(solver));
    if (!nc_has_factor(solver))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "there is no factor to look at; call nestchol_factor");
    if (nc_solver_reducer(solver))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the pivots and the pattern are for one process only");
    return result ? NESTCHOL_OK : NC_FAIL(NESTCHOL_BAD_INPUT, "the place for the result is NULL");
}

nestchol_status nestchol_get_pivots(nestchol_solver *solver, nestchol_pivot *pivots)
{
    NC_TRY(check_request(solver, pivots));
    return nc_list_pivots(&solver->data, pivots);
}

nestchol_status nestchol_get_pattern(nestchol_solver *solver, int64_t side, int64_t *cells)
{
    NC_TRY(check_request(solver, cells));
    if (side < 1 || side > MOST_SIDE)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the pattern's side must be from 1 to %d, not %lld",
                       MOST_SIDE, (long long)side);
    return nc_count_pattern(&solver->data, side, cells);
}
