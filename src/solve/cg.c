#include "solve/cg.h"

#include <math.h>

/* r^T z cannot rise by more than cond(M^-1 A), so this means that r is out of A's range. */
static const double HIGHEST_RISE = 1 / DBL_EPSILON;

enum { FIRST_CHECK = 10 };

void nc_add_sums(const nc_sums *from, nc_sums *to)
{
    for (int c = 0; c < NC_LANES; c++) {
        to->rr[c] += from->rr[c];
        to->rz[c] += from->rz[c];
    }
}

void nc_add_curvature(const nc_curvature *from, nc_curvature *to)
{
    for (int c = 0; c < NC_LANES; c++) {
        to->pap[c] += from->pap[c];
        to->pdp[c] += from->pdp[c];
        to->pp[c] += from->pp[c];
        to->xx[c] += from->xx[c];
    }
}

void nc_add_totals(const nc_totals *from, nc_totals *to)
{
    nc_add_curvature(&from->curvature, &to->curvature);
    nc_add_sums(&from->sums, &to->sums);
    to->cancelled |= from->cancelled;
}

static void halt(nc_lane *lane, nc_ending ending)
{
    lane->running = false;
    lane->outcome.ending = ending;
}

/* ---- Estimates of the error ----
 *
 * With mu = lambda_min(M^-1 A), the error e of an iterate has
 *
 *     |e|_A^2 <= (r^T z)^2 / (mu p^T M p)   and   |e|_M <= |p|_M r^T z / (mu p^T M p),
 *
 * after Meurant and Tichy. The second serves as an estimate in the 2-norm too. */

/* 1 / mu is the largest v^T M v over v^T A v. Keep the best such v in the span of the last one and
 * of p, which are A-orthogonal: `ritz` is its quotient, and `ritz_overlap` is v^T M p. */
static void estimate_amplification(nc_lane *lane, double pap)
{
    const double own = lane->pmp / pap, across = lane->ritz_overlap / sqrt(pap);
    const double angle = atan2(2 * across, lane->ritz - own) / 2;
    lane->ritz = (lane->ritz + own) / 2 + hypot((lane->ritz - own) / 2, across);
    lane->ritz_overlap = cos(angle) * lane->ritz_overlap + sin(angle) * lane->pmp / sqrt(pap);
    lane->outcome.amplification = fmax(lane->ritz, lane->goal.amplification);
}

/* The estimated error, relative to the larger of d and `share` times x. */
static double relative_error(const nc_lane *lane, double share)
{
    const nc_goal *goal = &lane->goal;
    const double energy = sqrt(lane->outcome.amplification * lane->rz * (lane->rz / lane->pmp)) /
                          fmax(share * goal->x_energy, sqrt(lane->total_energy));
    const double norm = lane->error_norm / fmax(share * goal->x_norm, lane->d_norm);
    /* A norm whose square has left the range of a double says nothing. */
    return goal->by_energy || !(norm > energy) ? energy : norm;
}

/* The last steps' energies sum to a lower bound on the squared A-norm of the error before them. */
static double recent_energy(const nc_lane *lane)
{
    double recent = 0;
    for (int k = 0; k < NC_ENERGY_DELAY; k++)
        recent += lane->energy[k];
    if (lane->steps <= NC_ENERGY_DELAY)
        return INFINITY;
    return sqrt(recent) / fmax(lane->goal.x_energy, sqrt(lane->total_energy));
}

/* At most 1 once the goal is reached. */
static double distance_to_goal(nc_lane *lane)
{
    const nc_goal *goal = &lane->goal;
    const double error = lane->outcome.error = relative_error(lane, 1);
    double distance = 0;
    if (goal->residual > 0)
        distance = fmax(distance, sqrt(lane->rr / lane->first_rr) / goal->residual);
    if (goal->preconditioned > 0)
        distance = fmax(distance, sqrt(lane->rz / lane->first_rz) / goal->preconditioned);
    if (goal->error > 0)
        distance = fmax(distance, error / goal->error);
    if (goal->own_error > 0)
        distance = fmax(distance, relative_error(lane, 0) / goal->own_error);
    if (goal->energy > 0 && error > NC_ROUNDING_LEVEL)
        distance = fmax(distance, fmin(recent_energy(lane), 1) / goal->energy);
    return distance;
}

/* At growing intervals, project the iterations still to go from the rate since the last look. */
static bool is_too_slow(nc_lane *lane, double distance, double patience)
{
    nc_outcome *outcome = &lane->outcome;
    lane->least_distance = fmin(lane->least_distance, distance);
    if (lane->steps == 1)
        lane->checked_distance = distance;
    const int64_t span = lane->steps - lane->checked_at;
    if (patience <= 0 || span < NC_MAX(FIRST_CHECK, lane->checked_at / 2))
        return false;
    const double rate = log(lane->checked_distance / lane->least_distance) / (double)span;
    /* A residual that grows while p flattens is on its way to a null vector, under any M. */
    const bool flattening =
        lane->rz > 100 * lane->least_rz && 100 * outcome->flatness < lane->checked_flatness;
    lane->checked_at = lane->steps;
    lane->checked_distance = lane->least_distance;
    lane->checked_flatness = outcome->flatness;
    /* A plateau can end at any time, so a share of the patience is spent before judging. */
    const double to_go = log(fmax(lane->least_distance, 1)) / fmax(rate, 1e-9);
    if (8 * (double)outcome->iterations >= patience && to_go > patience && !flattening)
        outcome->to_go = to_go;
    return outcome->to_go > 0;
}

/* ---- The recurrence ---- */

/* The step along p, or 0 if the lane halts instead. Rounded entries can make a singular matrix
 * slightly indefinite, and the recurrence holds there too. */
static double step_length(const nc_cg *cg, nc_lane *lane, int c)
{
    const nc_curvature *sums = &cg->totals.curvature;
    const double pap = sums->pap[c], alpha = cg->one_step ? 1 : lane->rz / pap;
    const double curvature = isfinite(lane->rz / pap) ? pap / sums->pdp[c] : 0;
    nc_outcome *outcome = &lane->outcome;
    outcome->flatness = fmin(outcome->flatness, fabs(curvature));
    outcome->most_negative = fmin(outcome->most_negative, curvature);
    if (curvature < -NC_DATA_ROUNDING || !(fabs(curvature) > lane->goal.flat)) {
        halt(lane, curvature < -NC_DATA_ROUNDING ? NC_INDEFINITE : NC_FLAT);
        return 0;
    }
    estimate_amplification(lane, fabs(pap));
    lane->error_norm = outcome->amplification * sqrt(sums->pp[c]) * (lane->rz / lane->pmp);
    lane->d_norm = sqrt(sums->xx[c]);
    const bool reached = distance_to_goal(lane) <= 1;
    if (reached || outcome->iterations >= cg->limits.max_iterations) {
        halt(lane, reached ? NC_REACHED : NC_OUT_OF_ITERATIONS);
        return 0;
    }
    lane->d_norm = fmax(lane->d_norm, fabs(alpha) * sqrt(sums->pp[c]));
    lane->total_energy += lane->energy[lane->steps++ % NC_ENERGY_DELAY] = fabs(alpha) * lane->rz;
    outcome->energy = sqrt(lane->total_energy);
    outcome->iterations++;
    return alpha;
}

void nc_cg_step(nc_cg *cg)
{
    for (int c = 0; c < cg->width; c++)
        cg->alpha[c] = cg->lane[c].running ? step_length(cg, &cg->lane[c], c) : 0;
}

/* Take the sums of the new residual, and give beta. */
static double after_step(const nc_cg *cg, nc_lane *lane, double rr, double rz)
{
    lane->rr = rr;
    if (cg->one_step || rz == 0) {
        lane->outcome.error = 0;
        halt(lane, NC_REACHED);
        return 0;
    }
    const double beta = rz / lane->rz;
    lane->rz = rz;
    lane->least_rz = fmin(lane->least_rz, rz);
    lane->pmp = rz + beta * beta * lane->pmp;
    lane->ritz_overlap *= beta;
    const double distance = distance_to_goal(lane);
    if (!(rz <= HIGHEST_RISE * lane->least_rz))
        halt(lane, NC_DIVERGED);
    else if (distance <= 1 || sqrt(rz / lane->first_rz) < lane->goal.deepest)
        halt(lane, NC_REACHED);
    else if (lane->outcome.iterations >= cg->limits.max_iterations)
        halt(lane, NC_OUT_OF_ITERATIONS);
    else if (is_too_slow(lane, distance, cg->limits.patience))
        halt(lane, NC_TOO_SLOW);
    return lane->running ? beta : 0;
}

static void start(nc_lane *lane, double rr, double rz)
{
    lane->running = rz != 0;
    lane->first_rr = lane->rr = rr;
    lane->first_rz = lane->least_rz = lane->rz = lane->pmp = rz;
    lane->least_distance = lane->checked_flatness = INFINITY;
    lane->outcome =
        (nc_outcome){NC_REACHED, lane->outcome.iterations, .error = lane->running ? INFINITY : 0,
                     .amplification = lane->goal.amplification, .flatness = INFINITY};
}

void nc_cg_decide(nc_cg *cg)
{
    const nc_stage stage = cg->stage;
    const nc_sums *sums = &cg->totals.sums;
    cg->stage = stage == NC_FINISH ? NC_DONE : NC_FINISH;
    cg->residual = 0;
    for (int c = 0; c < cg->width && stage != NC_FINISH; c++) {
        nc_lane *lane = &cg->lane[c];
        const double rz = sums->rz[c] + cg->coarse_rz[c];
        if (stage == NC_START)
            start(lane, sums->rr[c], rz);
        else
            cg->beta[c] = lane->running ? after_step(cg, lane, sums->rr[c], rz) : 0;
        if (lane->running)
            cg->stage = NC_ITERATE;
        cg->iterations = NC_MAX(cg->iterations, lane->outcome.iterations);
        cg->residual = fmax(cg->residual, lane->goal.start * sqrt(lane->rr / lane->first_rr));
    }
    if (cg->history && stage == NC_ITERATE && cg->iterations > 0 && cg->iterations <= NC_HISTORY)
        cg->history[cg->iterations - 1] = cg->residual;
    if (cg->totals.cancelled)
        nc_cg_cancel(cg);
}

void nc_cg_cancel(nc_cg *cg)
{
    for (int c = 0; c < cg->width; c++)
        if (cg->lane[c].outcome.ending != NC_INDEFINITE)
            halt(&cg->lane[c], NC_INTERRUPTED);
    if (cg->stage == NC_ITERATE)
        cg->stage = NC_FINISH;
}
