#include "solve/verdict.h"

#include <math.h>

/* One round may fail to gain because it found a part of the error that the others had missed. */
enum { MOST_STALLS = 2 };

/* Enough to halve an error from 1 to rounding level with each of a few factors. */
enum { MOST_ROUNDS = 4 * DBL_MANT_DIG };

/* Corrections that have shrunk to this share of x show that the data determine it. Where A is
 * singular and b outside its range, the backward error is tiny too, but they stay as large as x. */
static const double SHRUNK = 0.1;

static nc_verdict success(nc_criterion by)
{
    return (nc_verdict){true, NESTCHOL_OK, by};
}

static nc_verdict failure(nestchol_status status)
{
    return (nc_verdict){true, status, NC_BY_NOTHING};
}

/* r's null part has no regard for the rows' sizes, and can dwarf the small ones. */
static double row_error(const nc_evidence *e)
{
    return e->outside > 0 ? 0 : e->row_backward_error;
}

double nc_backward_error_in_range(const nc_evidence *e)
{
    return fmax(e->inside == 0 ? 0 : e->inside / e->residual * e->backward_error, row_error(e));
}

bool nc_is_backward_stable(const nc_evidence *e)
{
    return fmax(e->backward_error, row_error(e)) <= NC_ROUNDING_LEVEL;
}

nc_verdict nc_judge(const nc_demand *demand, const nc_evidence *e)
{
    const double tol = demand->tol;
    const bool by_residual = demand->stop == NC_STOP_RESIDUAL;
    const bool passes = by_residual && e->residual <= tol;
    const bool estimated = e->estimate <= NC_ERROR_SLACK * tol;
    const bool settled = e->correction <= tol;
    const bool stable = nc_is_backward_stable(e);
    const bool explained = e->outside_error <= fmax(e->data_rounding, NC_ROUNDING_LEVEL);
    const bool least_squares = settled || (estimated && (e->inside <= tol || !by_residual));
    const bool stalled = e->stalls >= MOST_STALLS || e->rounds >= MOST_ROUNDS ||
                         (e->correction <= DBL_EPSILON && stable) ||
                         (e->outside > tol && (settled || (least_squares && !stable)));

    if (e->ending == NC_INDEFINITE)
        return failure(NESTCHOL_NOT_POSITIVE_DEFINITE);
    if (!isfinite(e->residual))
        return failure(NESTCHOL_BAD_INPUT);

    if (e->outside > tol && !explained && (least_squares || stalled))
        return failure(NESTCHOL_INCONSISTENT);
    if (e->residual == 0 && e->row_backward_error == 0)
        return success(by_residual ? NC_BY_RESIDUAL : NC_BY_ENERGY);
    if (passes && (settled || estimated) && row_error(e) <= NC_ERROR_SLACK * tol)
        return success(NC_BY_RESIDUAL);
    if (!by_residual && estimated && e->ending == NC_REACHED &&
        (e->outside <= tol || e->outside_error <= NC_ROUNDING_LEVEL))
        return success(NC_BY_ENERGY);
    if (!demand->strict && settled && stable && e->outside <= tol)
        return success(NC_BY_ERROR);

    if (e->ending == NC_INTERRUPTED)
        return failure(NESTCHOL_CANCELLED);
    if (e->ending == NC_OUT_OF_ITERATIONS)
        return failure(NESTCHOL_MAX_ITERATIONS);
    if (!stalled || e->ending == NC_TOO_SLOW)
        return (nc_verdict){.final = false};

    /* No further round can help. A singular system has no one x whose error could be small. */
    if (passes && (stable || e->ending != NC_REACHED))
        return success(NC_BY_RESIDUAL);
    if (!demand->strict && stable && e->correction <= SHRUNK)
        return success(NC_BY_BACKWARD_ERROR);
    if (!demand->strict && e->outside > 0 && explained && (e->inside <= tol || least_squares))
        return success(NC_BY_BACKWARD_ERROR);
    if (e->more_null_vectors && !stable && e->residual > tol)
        return failure(NESTCHOL_INCONSISTENT);
    return failure(NESTCHOL_ACCURACY_LIMIT);
}

const char *nc_criterion_name(nc_criterion by)
{
    static const char *const names[] = {"", "residual", "energy", "error", "backward_error"};
    return names[by];
}
