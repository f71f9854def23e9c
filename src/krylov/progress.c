#include "krylov/progress.h"

#include <math.h>

/* r^T z cannot rise by more than cond(M^-1 A), so this means that r is out of A's range. */
static const double HIGHEST_RISE = 1 / DBL_EPSILON;

enum { FIRST_CHECK = 10 };

static void halt(nc_rhs_progress *rhs, nc_ending ending)
{
    rhs->running = false;
    rhs->outcome.ending = ending;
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
static void estimate_amplification(nc_rhs_progress *rhs, double pap)
{
    const double own = rhs->pmp / pap, across = rhs->ritz_overlap / sqrt(pap);
    const double angle = atan2(2 * across, rhs->ritz - own) / 2;
    rhs->ritz = (rhs->ritz + own) / 2 + hypot((rhs->ritz - own) / 2, across);
    rhs->ritz_overlap = cos(angle) * rhs->ritz_overlap + sin(angle) * rhs->pmp / sqrt(pap);
    rhs->outcome.amplification = fmax(rhs->ritz, rhs->goal.amplification);
}

/* The estimated error, relative to the larger of d and `share` times x. */
static double relative_error(const nc_rhs_progress *rhs, double share)
{
    const nc_goal *goal = &rhs->goal;
    const double energy = sqrt(rhs->outcome.amplification * rhs->rz * (rhs->rz / rhs->pmp)) /
                          fmax(share * goal->x_energy, sqrt(rhs->total_energy));
    const double norm = rhs->error_norm / fmax(share * goal->x_norm, rhs->d_norm);
    /* A norm whose square has left the range of a double says nothing. */
    return goal->by_energy || !(norm > energy) ? energy : norm;
}

/* The last steps' energies sum to a lower bound on the squared A-norm of the error before them. */
static double recent_energy(const nc_rhs_progress *rhs)
{
    double recent = 0;
    for (int k = 0; k < NC_ENERGY_DELAY; k++)
        recent += rhs->energy[k];
    if (rhs->steps <= NC_ENERGY_DELAY)
        return INFINITY;
    return sqrt(recent) / fmax(rhs->goal.x_energy, sqrt(rhs->total_energy));
}

/* At most 1 once the goal is reached. */
static double distance_to_goal(nc_rhs_progress *rhs)
{
    const nc_goal *goal = &rhs->goal;
    const double error = rhs->outcome.error = relative_error(rhs, 1);
    double distance = 0;
    if (goal->residual > 0)
        distance = fmax(distance, sqrt(rhs->rr / rhs->first_rr) / goal->residual);
    if (goal->preconditioned > 0)
        distance = fmax(distance, sqrt(rhs->rz / rhs->first_rz) / goal->preconditioned);
    if (goal->after_one_step > 0 && rhs->steps > 0)
        distance = fmax(distance, sqrt(rhs->rz / rhs->second_rz) / goal->after_one_step);
    if (goal->error > 0)
        distance = fmax(distance, error / goal->error);
    if (goal->own_error > 0)
        distance = fmax(distance, relative_error(rhs, 0) / goal->own_error);
    if (goal->energy > 0 && error > NC_ROUNDING_LEVEL)
        distance = fmax(distance, fmin(recent_energy(rhs), 1) / goal->energy);
    return distance;
}

/* At growing intervals, project the iterations still to go from the rate since the last look. */
static bool is_too_slow(nc_rhs_progress *rhs, double distance, double patience)
{
    nc_outcome *outcome = &rhs->outcome;
    rhs->least_distance = fmin(rhs->least_distance, distance);
    if (rhs->steps == 1)
        rhs->checked_distance = distance;
    const int64_t span = rhs->steps - rhs->checked_at;
    if (patience <= 0 || span < NC_MAX(FIRST_CHECK, rhs->checked_at / 2))
        return false;
    const double rate = log(rhs->checked_distance / rhs->least_distance) / (double)span;
    /* A residual that grows while p flattens is on its way to a null vector, under any M. */
    const bool flattening =
        rhs->rz > 100 * rhs->least_rz && 100 * outcome->flatness < rhs->checked_flatness;
    rhs->checked_at = rhs->steps;
    rhs->checked_distance = rhs->least_distance;
    rhs->checked_flatness = outcome->flatness;
    /* A plateau can end at any time, so a share of the patience is spent before judging. */
    const double to_go = log(fmax(rhs->least_distance, 1)) / fmax(rate, 1e-9);
    if (8 * (double)outcome->iterations >= patience && to_go > patience && !flattening)
        outcome->to_go = to_go;
    return outcome->to_go > 0;
}

/* ---- Following the recurrence ---- */

void nc_begin_run(nc_progress *progress, const nc_scalars rr, const nc_scalars rz)
{
    for (int c = 0; c < progress->count; c++) {
        nc_rhs_progress *rhs = &progress->rhs[c];
        rhs->running = rz[c] != 0;
        rhs->first_rr = rhs->rr = rr[c];
        rhs->first_rz = rhs->least_rz = rhs->rz = rhs->pmp = rz[c];
        rhs->least_distance = rhs->checked_flatness = INFINITY;
        rhs->outcome =
            (nc_outcome){NC_REACHED, rhs->outcome.iterations, .error = rhs->running ? INFINITY : 0,
                         .amplification = rhs->goal.amplification, .flatness = INFINITY};
        progress->iterations = NC_MAX(progress->iterations, rhs->outcome.iterations);
    }
}

static void interrupt(nc_progress *progress)
{
    for (int c = 0; c < progress->count; c++)
        if (progress->rhs[c].outcome.ending != NC_INDEFINITE)
            halt(&progress->rhs[c], NC_INTERRUPTED);
}

bool nc_next_iteration(nc_progress *progress, nc_operator *op)
{
    bool running = false;
    if (op->stopped)
        interrupt(progress);
    for (int c = 0; c < progress->count; c++)
        running |= progress->rhs[c].running;
    /* A run that keeps no history, such as a probe, is not among the solve's iterations. */
    if (running && progress->watch.history)
        op->iteration = (int32_t)progress->iterations + 1;
    return running;
}

/* Rounded entries can make a singular matrix slightly indefinite, and the recurrence holds there
 * too. */
bool nc_may_step(nc_progress *progress, int c, const nc_forms *forms, double dd)
{
    nc_rhs_progress *rhs = &progress->rhs[c];
    nc_outcome *outcome = &rhs->outcome;
    if (!rhs->running)
        return false;
    const double pap = forms->pap[c], length = fabs(rhs->rz / pap);
    const double quotient = isfinite(length) ? pap / forms->pdp[c] : 0;
    outcome->flatness = fmin(outcome->flatness, fabs(quotient));
    outcome->most_negative = fmin(outcome->most_negative, quotient);
    if (quotient < -NC_DATA_ROUNDING || !(fabs(quotient) > rhs->goal.flat)) {
        halt(rhs, quotient < -NC_DATA_ROUNDING ? NC_INDEFINITE : NC_FLAT);
        return false;
    }
    estimate_amplification(rhs, fabs(pap));
    rhs->error_norm = outcome->amplification * sqrt(forms->pp[c]) * (rhs->rz / rhs->pmp);
    rhs->d_norm = sqrt(dd);
    const bool reached = distance_to_goal(rhs) <= 1;
    if (reached || outcome->iterations >= progress->limits.max_iterations) {
        halt(rhs, reached ? NC_REACHED : NC_OUT_OF_ITERATIONS);
        return false;
    }
    rhs->d_norm = fmax(rhs->d_norm, length * sqrt(forms->pp[c]));
    rhs->total_energy += rhs->energy[rhs->steps++ % NC_ENERGY_DELAY] = length * rhs->rz;
    outcome->energy = sqrt(rhs->total_energy);
    outcome->iterations++;
    return true;
}

bool nc_may_go_on(nc_progress *progress, int c, double rr, double rz)
{
    nc_rhs_progress *rhs = &progress->rhs[c];
    if (!rhs->running)
        return false;
    rhs->rr = rr;
    if (rz == 0) {
        rhs->outcome.error = 0;
        halt(rhs, NC_REACHED);
        return false;
    }
    const double beta = rz / rhs->rz;
    rhs->rz = rz;
    rhs->second_rz = rhs->steps == 1 ? rz : rhs->second_rz;
    rhs->least_rz = fmin(rhs->least_rz, rz);
    rhs->pmp = rz + beta * beta * rhs->pmp;
    rhs->ritz_overlap *= beta;
    const double distance = distance_to_goal(rhs);
    if (!(rz <= HIGHEST_RISE * rhs->least_rz))
        halt(rhs, NC_DIVERGED);
    else if (distance <= 1 || sqrt(rz / rhs->first_rz) < rhs->goal.deepest)
        halt(rhs, NC_REACHED);
    else if (rhs->outcome.iterations >= progress->limits.max_iterations)
        halt(rhs, NC_OUT_OF_ITERATIONS);
    else if (is_too_slow(rhs, distance, progress->limits.patience))
        halt(rhs, NC_TOO_SLOW);
    return rhs->running;
}

void nc_end_iteration(nc_progress *progress, nc_operator *op)
{
    const nc_watch *watch = &progress->watch;
    const int64_t before = progress->iterations;
    double residual = 0;
    for (const nc_rhs_progress *rhs = progress->rhs; rhs < progress->rhs + progress->count; rhs++) {
        progress->iterations = NC_MAX(progress->iterations, rhs->outcome.iterations);
        residual = fmax(residual, rhs->goal.start * sqrt(rhs->rr / rhs->first_rr));
    }
    if (watch->history && progress->iterations > 0 && progress->iterations <= NC_HISTORY)
        watch->history[progress->iterations - 1] = residual;
    if (watch->monitor && progress->iterations > before &&
        watch->monitor(watch->context, progress->iterations, residual) != 0)
        nc_ask_to_stop(op);
    if (op->stopped)
        interrupt(progress);
}
