#include "solve/cg.h"

#include <float.h>
#include <math.h>

#include "base/numbers.h"

/* The plain residual can be fooled by a few huge rows, so the residual of the system scaled by its
 * diagonal must pass too, within this factor. That bounds the error by cond(diag(A)^-1 A). */
static const double SCALED_SLACK = 4;

/* Where rows of very different size are coupled, diag(A)^-1 b can dwarf x. The scaled residual is
 * then held against |x|, but never against less than this share of the former. */
static const double LEAST_SHARE = 0.01;

/* Where the plain residual is this far under the scaled one, b is all in penalty rows, and x is a
 * smooth field whose error a residual understates. Then the scaled test gets a margin. */
static const double PENALISED = 1e-6, PENALTY_MARGIN = 40;

/* p^T A p under this much of p^T diag(A) p is rounding noise. */
static const double FLAT = 1e-13;

/* A recurrence that has fallen this far says no more about the true residual. */
static const double DEEPEST_FALL = 1e-15;

/* r^T z cannot rise by more than cond(M^-1 A), so this means that b is out of A's range. */
static const double HIGHEST_RISE = 1e16;

enum { FIRST_CHECK = 10, MOST_STALLS = 2 };

void nc_add_sums(const nc_sums *from, nc_sums *to)
{
    for (int c = 0; c < NC_LANES; c++) {
        to->rr[c] += from->rr[c];
        to->scaled[c] += from->scaled[c];
        to->rz[c] += from->rz[c];
        to->dx[c] += from->dx[c];
    }
}

void nc_add_curvature(const nc_curvature *from, nc_curvature *to)
{
    for (int c = 0; c < NC_LANES; c++) {
        to->pap[c] += from->pap[c];
        to->pdp[c] += from->pdp[c];
        to->xx[c] += from->xx[c];
    }
}

void nc_add_totals(const nc_totals *from, nc_totals *to)
{
    nc_add_curvature(&from->curvature, &to->curvature);
    nc_add_sums(&from->sums, &to->sums);
    nc_add_sums(&from->b_sums, &to->b_sums);
    to->cancelled |= from->cancelled;
}

static void halt(nc_lane *lane, nestchol_status status)
{
    lane->running = false;
    lane->status = status;
}

void nc_cg_step(nc_cg *cg)
{
    const nc_curvature *sums = &cg->totals.curvature;
    for (int c = 0; c < cg->width; c++) {
        nc_lane *lane = &cg->lane[c];
        cg->alpha[c] = 0;
        if (!lane->running)
            continue;
        if (sums->xx[c] > 0)
            lane->scaled_goal = fmin(lane->b_scaled_norm, fmax(2 * sqrt(sums->xx[c]),
                                                               LEAST_SHARE * lane->b_scaled_norm));
        if (sums->pap[c] > 0 && isfinite(lane->rz / sums->pap[c])) {
            cg->alpha[c] = lane->rz / sums->pap[c];
            const double energy = cg->alpha[c] * lane->rz;
            lane->energy[lane->iterations++ % NC_ENERGY_DELAY] = energy;
            lane->total_energy += energy;
        } else if (sums->pap[c] < -FLAT * sums->pdp[c]) {
            halt(lane, NESTCHOL_NOT_POSITIVE_DEFINITE);
        } else {
            lane->broken = true;
            halt(lane, NESTCHOL_ACCURACY_LIMIT);
        }
    }
}

/* At most 1 if the residual passes. */
static double distance_of(const nc_lane *lane, const nc_sums *sums, int c)
{
    const double plain = sqrt(sums->rr[c]) / lane->b_norm;
    const double scaled = sqrt(sums->scaled[c]) / (SCALED_SLACK * lane->scaled_goal);
    if (plain < PENALISED * scaled)
        return PENALTY_MARGIN * scaled / lane->tol;
    return (scaled > plain ? scaled : plain) / lane->tol;
}

/* The last steps' energies sum to a lower bound on the squared A-norm of the error before them. */
static bool energy_passes(const nc_lane *lane)
{
    double recent = 0;
    for (int k = 0; k < NC_ENERGY_DELAY; k++)
        recent += lane->energy[k];
    return lane->iterations > NC_ENERGY_DELAY &&
           recent <= lane->tol * lane->tol * lane->total_energy;
}

/* At growing intervals, project the iterations still to go from the rate since the last look. */
static bool is_too_slow(nc_lane *lane, double patience)
{
    lane->least_distance = fmin(lane->least_distance, lane->distance);
    const int64_t span = lane->iterations - lane->checked_at;
    if (patience <= 0 || span < NC_MAX(FIRST_CHECK, lane->checked_at / 2))
        return false;
    const double rate = log(lane->checked_distance / lane->least_distance) / (double)span;
    lane->checked_at = lane->iterations;
    lane->checked_distance = lane->least_distance;
    /* A plateau can end at any time, so a share of the patience is spent before judging. */
    const double to_go = log(fmax(lane->least_distance, 1)) / fmax(rate, 1e-9);
    if (8 * (double)lane->iterations >= patience && to_go > patience)
        lane->to_go = to_go;
    return lane->to_go > 0;
}

static void judge_step(const nc_cg *cg, nc_lane *lane)
{
    const bool passes =
        cg->limits.stop == NC_STOP_ENERGY ? energy_passes(lane) : lane->distance <= 1;
    if (passes || lane->distance <= DEEPEST_FALL * lane->start_distance || lane->rz == 0) {
        halt(lane, NESTCHOL_OK);
    } else if (!(lane->rz <= HIGHEST_RISE * lane->least_rz)) {
        lane->broken = true;
        halt(lane, NESTCHOL_ACCURACY_LIMIT);
    } else if (lane->iterations >= cg->limits.max_iterations ||
               is_too_slow(lane, cg->limits.patience)) {

        halt(lane, NESTCHOL_MAX_ITERATIONS);
    }
}

static void after_step(nc_cg *cg, const nc_sums *sums)
{
    const bool hurried = nc_cg_hurries(cg);
    cg->residual = 0;
    cg->round = NC_VERIFY;
    for (int c = 0; c < cg->width; c++) {
        nc_lane *lane = &cg->lane[c];
        cg->beta[c] = 0;
        if (!lane->finished)
            cg->residual = fmax(cg->residual, sqrt(sums->rr[c]) / lane->b_norm);
        if (lane->running && hurried)
            halt(lane, NESTCHOL_OK);
        if (!lane->running)
            continue;
        const double beta = sums->rz[c] / lane->rz;
        lane->rz = sums->rz[c];
        lane->least_rz = fmin(lane->least_rz, lane->rz);
        lane->distance = distance_of(lane, sums, c);
        judge_step(cg, lane);
        if (lane->running) {
            cg->beta[c] = beta;
            cg->round = NC_ITERATE;
        }
    }
    if (cg->iterations < NC_HISTORY)
        cg->history[cg->iterations] = cg->residual;
    cg->iterations++;
}

static void note_residual(nc_lane *lane, const nc_sums *sums, int c)
{
    lane->residual = sqrt(sums->rr[c]) / lane->b_norm;
    lane->noise = DBL_EPSILON * sqrt(sums->dx[c]) / lane->b_norm;
}

/* Judge a true residual. If the recurrence passed and the truth does not, start again from the
 * truth, until that stops helping. */
static void judge_truth(const nc_cg *cg, nc_lane *lane, const nc_sums *sums, int c)
{
    const double distance = distance_of(lane, sums, c);
    const bool interrupted =
        lane->status == NESTCHOL_MAX_ITERATIONS || lane->status == NESTCHOL_CANCELLED;
    const bool energy = cg->limits.stop == NC_STOP_ENERGY && lane->iterations > 0;
    lane->stalls += !(distance < lane->best_distance / 2);
    lane->improved = distance < lane->best_distance || (isfinite(distance) && !lane->stored &&
                                                        !lane->broken && (interrupted || energy));
    if (lane->improved) {
        lane->best_distance = distance;
        note_residual(lane, sums, c);
    }
    lane->finished = true;
    if (lane->status == NESTCHOL_NOT_POSITIVE_DEFINITE || (energy && !lane->broken))
        return;
    if (lane->best_distance <= 1) {
        lane->status = NESTCHOL_OK;
    } else if (lane->broken || lane->stalls >= MOST_STALLS) {
        /* Where only the scaled test is out of reach, x is as good as rounding allows. */
        const bool passes = !lane->broken && lane->residual <= lane->tol;
        lane->status = passes ? NESTCHOL_OK : NESTCHOL_ACCURACY_LIMIT;
    } else if (!interrupted && lane->iterations >= cg->limits.max_iterations) {
        lane->status = NESTCHOL_MAX_ITERATIONS;
    } else if (!interrupted) {
        lane->finished = false;
        lane->distance = distance;
    }
}

static void open_lane(const nc_cg *cg, nc_lane *lane, const nc_sums *sums, const nc_sums *b_sums,
                      int c)
{
    lane->b_norm = sqrt(b_sums->rr[c]);
    lane->scaled_goal = lane->b_scaled_norm = sqrt(b_sums->scaled[c]);
    if (lane->b_norm == 0) {
        lane->finished = lane->improved = true;
        return;
    }
    note_residual(lane, sums, c);
    lane->distance = lane->best_distance = distance_of(lane, sums, c);
    lane->least_distance = lane->checked_distance = lane->distance;
    lane->finished = lane->improved = lane->distance <= 1;
    if (!lane->finished && lane->iterations >= cg->limits.max_iterations) {
        lane->finished = true;
        lane->status = NESTCHOL_MAX_ITERATIONS;
    }
}

static void start_recurrence(nc_cg *cg, const nc_sums *sums)
{
    cg->round = NC_FINISH;
    for (int c = 0; c < cg->width; c++) {
        nc_lane *lane = &cg->lane[c];
        cg->alpha[c] = cg->beta[c] = 0;
        lane->running = !lane->finished;
        lane->rz = lane->least_rz = sums->rz[c];
        lane->start_distance = lane->distance;
        if (lane->running)
            cg->round = NC_ITERATE;
    }
}

static void note_stored(nc_cg *cg)
{
    for (int c = 0; c < cg->width; c++) {
        cg->lane[c].stored |= cg->lane[c].improved;
        cg->lane[c].improved = false;
    }
}

void nc_cg_decide(nc_cg *cg)
{
    nc_sums all = cg->totals.sums;
    const nc_sums *sums = &all, *b_sums = &cg->totals.b_sums;
    for (int c = 0; c < cg->width; c++)
        all.rz[c] += cg->coarse_rz[c];
    switch (cg->round) {
    case NC_START:
        for (int c = 0; c < cg->width; c++)
            open_lane(cg, &cg->lane[c], sums, b_sums, c);
        start_recurrence(cg, sums);
        break;
    case NC_ITERATE:
        after_step(cg, sums);
        break;
    case NC_VERIFY:
        cg->round = NC_FINISH;
        for (int c = 0; c < cg->width; c++) {
            if (!cg->lane[c].finished)
                judge_truth(cg, &cg->lane[c], sums, c);
            if (!cg->lane[c].finished)
                cg->round = NC_RESUME;
        }
        break;
    case NC_RESUME:
        note_stored(cg);
        start_recurrence(cg, sums);
        break;
    default:
        note_stored(cg);
        cg->round = NC_DONE;
    }
    if (cg->totals.cancelled)
        nc_cg_cancel(cg);
}

void nc_cg_cancel(nc_cg *cg)
{
    if (cg->round != NC_ITERATE)
        return;
    for (int c = 0; c < cg->width; c++)
        if (cg->lane[c].running)
            halt(&cg->lane[c], NESTCHOL_CANCELLED);
    cg->round = NC_VERIFY;
}
