/* One run of PCG, or of the preconditioner alone, on up to NC_LANES of the caller's vectors. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/solver.h"
#include "base/numbers.h"

typedef struct measuring {
    const double *vector;
    const char *name;
    int32_t n;
    int bands;
    double most[NC_MOST_BANDS];
} measuring;

static nestchol_status measure_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    measuring *job = context;
    const nc_range rows = nc_band(job->n, band, job->bands);
    int64_t most = 0; /* as bits, which put NaN above infinity */
    for (int32_t i = rows.first; i < rows.end; i++) {
        int64_t bits;
        memcpy(&bits, &job->vector[i], sizeof bits);
        most = NC_MAX(most, bits & INT64_MAX);
    }
    memcpy(&job->most[band], &most, sizeof most);
    for (int32_t i = rows.first; !isfinite(job->most[band]); i++)
        if (!isfinite(job->vector[i]))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "entry %d of %s, counted from 0, is %g", i,
                           job->name, job->vector[i]);
    return NESTCHOL_OK;
}

nestchol_status nc_measure_vector(nestchol_solver *solver, const double *vector, const char *name,
                                  double *most)
{
    const int32_t n = solver->forest.tree.n;
    measuring job = {vector, name, n, .bands = nc_band_count(n)};
    NC_TRY(nc_each(nc_team_parallel(solver->team), "measure", job.bands, measure_band, &job));
    *most = 0;
    for (int band = 0; band < job.bands; band++)
        *most = fmax(*most, job.most[band]);
    return nc_reduce(solver->forest.peers, NC_MOST, most, 1);
}

/* Scale b to the middle of the diagonal's range, where no sum of squares can leave double's. */
static nestchol_status scale_lane(nestchol_solver *solver, nc_lane *lane)
{
    double most;
    NC_TRY(nc_measure_vector(solver, lane->b, "the right-hand side", &most));
    lane->multiplier = solver->multiplier;
    if (most == 0) {
        lane->guess = NULL;
        return NESTCHOL_OK;
    }
    const nc_survey *survey = &solver->survey;
    const int shift = ilogb(solver->multiplier);
    const int high = survey->most_diagonal > 0 ? ilogb(survey->most_diagonal) + shift : 0;
    const int low = survey->least_diagonal > 0 ? ilogb(survey->least_diagonal) + shift : 0;
    const int middle = NC_MAX(-330, NC_MIN((high + low) / 2, 330));
    const int exponent = NC_MAX(-1000, NC_MIN(middle - ilogb(most), 1000));
    if (abs(shift - exponent) > 1000)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "b is of size %g and A of size %g, so x is beyond the range of a double",
                       most, survey->most_diagonal);
    lane->multiplier = ldexp(1, exponent);
    return NESTCHOL_OK;
}

static nestchol_status set_up(nestchol_solver *solver, const nc_lane *lanes, int count, nc_cg *cg)
{
    memset(cg, 0, sizeof *cg);
    cg->round = NC_START;
    cg->width = count == 1 ? 1 : NC_LANES;
    cg->kernels = nc_kernels_for(solver->plan.recipe.isa);
    cg->coarse = solver->forest.coarse.modes ? &solver->forest.coarse : NULL;
    cg->exact = solver->plan.recipe.rule == NC_EXACT && !solver->stale;
    cg->matrix_multiplier = solver->multiplier;
    for (int c = 0; c < cg->width; c++)
        cg->lane[c].multiplier = 1;
    for (int c = 0; c < count; c++) {
        const nc_lane *from = &lanes[c];
        cg->lane[c] = (nc_lane){from->b,
                                from->guess,
                                from->x,
                                .tol = from->tol,
                                .iterations = from->iterations,
                                .checked_at = from->iterations};
        NC_TRY(scale_lane(solver, &cg->lane[c]));
        cg->guessed |= cg->lane[c].guess != NULL;
        cg->iterations = NC_MAX(cg->iterations, from->iterations);
    }
    return NESTCHOL_OK;
}

static nc_mapping mapping_of(const nestchol_solver *solver)
{
    return (nc_mapping){nc_option_or(&solver->options, NC_OPTION_MAPPING, 0) == 0,
                        nc_option_or(&solver->options, NC_OPTION_BACKWARD_ADJUST, 1) != 0};
}

nestchol_status nc_run_lanes(nestchol_solver *solver, nc_lane *lanes, int count,
                             nc_cg_limits limits, nc_watch watch)
{
    nc_cg *cg = nc_forest_cg(&solver->forest);
    NC_TRY(set_up(solver, lanes, count, cg));
    cg->limits = limits;
    cg->history = solver->history;
    NC_TRY(nc_forest_solve(solver->team, &solver->forest, mapping_of(solver), watch));
    const size_t bytes = (size_t)solver->forest.tree.n * sizeof(double);
    for (int c = 0; c < count; c++) {
        nc_lane *lane = &lanes[c];
        *lane = cg->lane[c];
        if (lane->stored || !lane->x) /* or else nothing was better than the start */
            continue;
        if (lane->guess)
            memmove(lane->x, lane->guess, bytes);
        else
            memset(lane->x, 0, bytes);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_apply_lanes(nestchol_solver *solver, const nc_lane *lanes, int count)
{
    nc_cg *cg = nc_forest_cg(&solver->forest);
    NC_TRY(set_up(solver, lanes, count, cg));
    for (int c = 0; c < count; c++)
        cg->lane[c].improved = true;
    return nc_forest_apply(solver->team, &solver->forest, mapping_of(solver));
}
