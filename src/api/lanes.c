#include "api/lanes.h"

#include <string.h>

#include "base/numbers.h"

/* Exponents are summed with their bias on, so that 0 can stand for none. */
enum { BIAS = DBL_MAX_EXP - 1, NOT_FINITE = 2 * BIAS + 1 };
enum { PLAIN, SCALED, ROW, MEASURES };

typedef struct measuring {
    const nc_forest *forest;
    const double *vector;
    int bands;
    int most[NC_MOST_BANDS][MEASURES];
} measuring;

static int biased_exponent(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits << 1 >> DBL_MANT_DIG);
}

static nestchol_status measure_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    measuring *job = context;
    const nc_range nodes = nc_band(job->forest->tree.count, band, job->bands);
    int most[MEASURES] = {0};
    for (int32_t t = nodes.first; t < nodes.end; t++) {
        const nc_summand *s = &job->forest->summands[t];
        for (int32_t k = 0; k < s->own; k++) {
            const double value = job->vector[s->original[k]];
            const int exponent = biased_exponent(value), nonzero = value != 0;
            const int inverse = biased_exponent(s->inverse_diagonal[k]);
            most[PLAIN] = NC_MAX(most[PLAIN], exponent);
            most[SCALED] = NC_MAX(most[SCALED], nonzero * (2 * exponent + inverse));
            most[ROW] = NC_MAX(most[ROW], nonzero * (exponent + inverse));
        }
    }
    memcpy(job->most[band], most, sizeof most);
    return NESTCHOL_OK;
}

nestchol_status nc_measure_vector(nestchol_solver *solver, const double *vector, const char *name,
                                  nc_magnitude *magnitude)
{
    const nc_forest *forest = &solver->forest;
    measuring job = {forest, vector,
                     .bands = NC_MIN(nc_band_count(forest->tree.n), forest->tree.count)};
    NC_TRY(nc_each(nc_team_parallel(solver->team), "measure", job.bands, measure_band, &job));
    double most[MEASURES] = {0};
    for (int band = 0; band < job.bands; band++)
        for (int k = 0; k < MEASURES; k++)
            most[k] = NC_MAX(most[k], job.most[band][k]);
    for (int32_t i = 0; most[PLAIN] == NOT_FINITE; i++)
        if (!isfinite(vector[i]))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "entry %d of %s, counted from 0, is %g", i, name,
                           vector[i]);
    NC_TRY(nc_reduce(forest->peers, NC_MOST, most, MEASURES));
    *magnitude = (nc_magnitude){most[ROW] == 0, (int)most[PLAIN] - BIAS,
                                ((int)most[SCALED] - 3 * BIAS) / 2, (int)most[ROW] - 2 * BIAS};
    return NESTCHOL_OK;
}

/* With r_i / sqrt(a_ii) up to about 1, the energies that PCG divides stay far from both ends of a
 * double's range, whatever the units of the rows. */
nc_lane nc_make_lane(const double *r, nc_magnitude magnitude, double *d, int exponent, nc_goal goal)
{
    const int shift = magnitude.zero ? 0 : -magnitude.scaled;
    goal.x_norm = ldexp(goal.x_norm, shift);
    goal.x_energy = ldexp(goal.x_energy, shift);
    return (nc_lane){r, d, nc_power_of_two(shift), nc_power_of_two(exponent - shift), .goal = goal};
}

static nc_cg *set_up(nestchol_solver *solver, const nc_lane *lanes, int count)
{
    nc_cg *cg = nc_forest_cg(&solver->forest);
    memset(cg, 0, sizeof *cg);
    cg->stage = NC_START;
    cg->width = count == 1 ? 1 : NC_LANES;
    cg->kernels = nc_kernels_for(solver->plan.recipe.isa);
    cg->coarse = solver->forest.coarse.modes ? &solver->forest.coarse : NULL;
    for (int c = 0; lanes && c < count; c++) {
        cg->lane[c] = lanes[c];
        cg->iterations = NC_MAX(cg->iterations, lanes[c].outcome.iterations);
    }
    return cg;
}

static nc_mapping mapping_of(const nestchol_solver *solver)
{
    return (nc_mapping){nc_option_or(&solver->options, NC_OPTION_MAPPING, 0) == 0,
                        nc_option_or(&solver->options, NC_OPTION_BACKWARD_ADJUST, 1) != 0};
}

nestchol_status nc_run_lanes(nestchol_solver *solver, nc_lane *lanes, int count, nc_run run)
{
    nc_cg *cg = set_up(solver, lanes, count);
    cg->limits = run.limits;
    cg->one_step = run.one_step;
    cg->history = run.history;
    NC_TRY(nc_forest_solve(solver->team, &solver->forest, mapping_of(solver), run.watch));
    for (int c = 0; c < count; c++) {
        lanes[c].outcome = cg->lane[c].outcome;
        if (lanes[c].outcome.ending == NC_TOO_SLOW && !nc_may_strengthen(solver)) {
            lanes[c].outcome.ending = NC_DIVERGED;
            lanes[c].outcome.to_go = 0;
        }
        lanes[c].outcome.energy /= nc_times(1, lanes[c].r_scale);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_apply_lanes(nestchol_solver *solver, const double *r, double *z, int count)
{
    const int64_t n = solver->forest.tree.n;
    nc_lane lanes[NC_LANES];
    for (int c = 0; c < count; c++) {
        nc_magnitude magnitude;
        NC_TRY(nc_measure_vector(solver, r + c * n, "the right-hand side", &magnitude));
        lanes[c] = nc_make_lane(r + c * n, magnitude, z + c * n, ilogb(solver->factor_multiplier),
                                (nc_goal){0});
    }
    set_up(solver, lanes, count);
    return nc_forest_apply(solver->team, &solver->forest, mapping_of(solver));
}

nestchol_status nc_find_residuals(nestchol_solver *solver, nc_iterates *iterates, nc_norms *norms)
{
    nc_forest *forest = &solver->forest;
    for (int c = 0; forest->peers && c < iterates->count; c++) {
        double *x = iterates->at[c].x;
        for (int32_t i = nc_owned(solver); i < forest->tree.n; i++)
            x[i] = 0;
        NC_TRY(forest->peers->share(forest->peers, x + forest->tree.interior, 1));
    }
    iterates->isa = solver->plan.recipe.isa;
    set_up(solver, NULL, iterates->count);
    return nc_forest_residual(solver->team, forest, mapping_of(solver), iterates, norms);
}
