#include "krylov/verdict.h"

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

bool nc_broke_down(nc_ending ending)
{
    return ending == NC_FLAT || ending == NC_DIVERGED;
}

bool nc_is_backward_stable(const nc_evidence *e)
{
    return fmax(e->backward_error, row_error(e)) <= NC_ROUNDING_LEVEL;
}

/* ---- What the evidence shows ---- */

/* The residual test, with the rows as given and as scaled by their diagonal. */
static bool residual_passes(const nc_demand *demand, const nc_evidence *e)
{
    return demand->stop == NC_STOP_RESIDUAL && e->residual <= demand->tol &&
           row_error(e) <= NC_ERROR_SLACK * demand->tol;
}

static bool estimate_passes(const nc_demand *demand, const nc_evidence *e)
{
    return e->estimate <= NC_ERROR_SLACK * demand->tol;
}

static bool correction_passes(const nc_demand *demand, const nc_evidence *e)
{
    return e->correction <= demand->tol;
}

/* x solves the system for the part of b that is in A's range. */
static bool solves_least_squares(const nc_demand *demand, const nc_evidence *e)
{
    return correction_passes(demand, e) ||
           (estimate_passes(demand, e) &&
            (e->inside <= demand->tol || demand->stop == NC_STOP_ENERGY));
}

static bool rounding_explains_outside(const nc_evidence *e)
{
    return e->outside_error <= fmax(e->data_rounding, NC_ROUNDING_LEVEL);
}

/* A null part that is small beside b can still outweigh the soft rows that it falls on. Then the
 * least error in the null vectors decides x. */
static bool outside_swamps_rows(const nc_demand *demand, const nc_evidence *e)
{
    return e->outside_error > demand->tol && !rounding_explains_outside(e);
}

static bool is_outside_range(const nc_demand *demand, const nc_evidence *e)
{
    return e->unbalanced_component || (e->outside > demand->tol && !rounding_explains_outside(e));
}

/* No further round with this factor can help. */
static bool has_stalled(const nc_demand *demand, const nc_evidence *e)
{
    if (e->stalls >= MOST_STALLS || e->rounds >= MOST_ROUNDS)
        return true;
    if (nc_is_backward_stable(e))
        return e->correction <= (e->outside > demand->tol ? demand->tol : DBL_EPSILON);
    return e->outside > demand->tol && solves_least_squares(demand, e);
}

/* ---- The reasons for a success ---- */

/* Those that hold at any time. */
static nc_criterion find_reason(const nc_demand *demand, const nc_evidence *e)
{
    const bool by_energy = demand->stop == NC_STOP_ENERGY;
    if (e->residual == 0 && e->row_backward_error == 0)
        return by_energy ? NC_BY_ENERGY : NC_BY_RESIDUAL;
    /* PCG's estimate fails on a singular system once it meets a null vector, and any x will do. */
    if (residual_passes(demand, e) && (estimate_passes(demand, e) || correction_passes(demand, e) ||
                                       (e->singular && nc_broke_down(e->ending))))
        return NC_BY_RESIDUAL;
    if (by_energy && estimate_passes(demand, e) && e->ending == NC_REACHED &&
        (e->outside <= demand->tol || e->outside_error <= NC_ROUNDING_LEVEL))
        return NC_BY_ENERGY;
    if (!demand->strict && correction_passes(demand, e) && nc_is_backward_stable(e) &&
        e->outside <= demand->tol && !outside_swamps_rows(demand, e))
        return NC_BY_ERROR;
    return NC_BY_NOTHING;
}

/* Those that hold once x is as good as it will get. */
static nc_criterion find_last_reason(const nc_demand *demand, const nc_evidence *e)
{
    if (residual_passes(demand, e) && nc_is_backward_stable(e))
        return NC_BY_RESIDUAL;
    if (demand->strict || outside_swamps_rows(demand, e))
        return NC_BY_NOTHING;
    if (nc_is_backward_stable(e) && e->correction <= SHRUNK)
        return NC_BY_BACKWARD_ERROR;
    if (e->outside > 0 && rounding_explains_outside(e) &&
        (e->inside <= demand->tol || solves_least_squares(demand, e)))
        return NC_BY_BACKWARD_ERROR;
    return NC_BY_NOTHING;
}

nc_verdict nc_judge(const nc_demand *demand, const nc_evidence *e)
{
    if (e->ending == NC_INDEFINITE)
        return failure(NESTCHOL_NOT_POSITIVE_DEFINITE);
    if (!isfinite(e->residual))
        return failure(NESTCHOL_BAD_INPUT);

    const bool outside = is_outside_range(demand, e);
    if (outside && solves_least_squares(demand, e))
        return failure(NESTCHOL_INCONSISTENT);
    if (!outside && find_reason(demand, e))
        return success(find_reason(demand, e));

    if (e->ending == NC_INTERRUPTED)
        return failure(NESTCHOL_CANCELLED);
    if (e->ending == NC_OUT_OF_ITERATIONS)
        return failure(NESTCHOL_MAX_ITERATIONS);
    if (e->ending == NC_TOO_SLOW || !has_stalled(demand, e))
        return (nc_verdict){.final = false};

    if (!outside && find_last_reason(demand, e))
        return success(find_last_reason(demand, e));
    const bool unseen_outside =
        e->more_null_vectors && !nc_is_backward_stable(e) && e->residual > demand->tol;
    return failure(outside || unseen_outside ? NESTCHOL_INCONSISTENT : NESTCHOL_ACCURACY_LIMIT);
}

const char *nc_criterion_name(nc_criterion by)
{
    static const char *const names[] = {"", "residual", "energy", "error", "backward_error"};
    return names[by];
}
