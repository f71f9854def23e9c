/* Whether an x is right. Every status of a solve comes from here; the rest only gathers evidence.
 *
 * A solve goes in rounds: PCG finds a correction to x, and the residual of the new x is computed in
 * extended precision. After each round nc_judge weighs what is known. It has no state. */
#ifndef NC_KRYLOV_VERDICT_H
#define NC_KRYLOV_VERDICT_H

#include <float.h>
#include <stdbool.h>

#include "nestchol.h"

/* Beside a residual that passes, an estimate of the error may be this many times the tolerance. The
 * estimate is an upper one, and is there for errors that the residual hides altogether. */
#define NC_ERROR_SLACK 20

/* A backward error up to this is what rounding x to doubles leaves. */
#define NC_ROUNDING_LEVEL (4 * DBL_EPSILON)

typedef enum nc_stop { NC_STOP_RESIDUAL, NC_STOP_ENERGY } nc_stop;

typedef struct nc_demand {
    nc_stop stop;
    double tol;
    bool strict; /* the user set the tolerance, so nothing may stand in for it */
} nc_demand;

/* How a run of PCG ended. */
typedef enum nc_ending {
    NC_REACHED, /* its goal */
    NC_OUT_OF_ITERATIONS,
    NC_TOO_SLOW,
    NC_FLAT,       /* on a direction p with A p = 0, as far as rounding tells */
    NC_DIVERGED,   /* as it does where b is outside the range of A */
    NC_INDEFINITE, /* on a direction with p^T A p < 0, beyond what rounded entries explain */
    NC_INTERRUPTED
} nc_ending;

/* All sizes are relative, and r = b - A x. What is not known yet is infinite. */
typedef struct nc_evidence {
    double residual;           /* |r| / |b| */
    double inside;             /* the part of it in A's range, as far as that is known */
    double outside;            /* and the part along null vectors */
    double backward_error;     /* |r| over the norm of |A| |x| + |b| */
    double row_backward_error; /* the same, with each row divided by its diagonal entry */
    double outside_error;      /* the backward error of the null part alone */
    double estimate;           /* of the error, by PCG: from M^-1 r, which no huge row can hide */
    double correction;         /* |d| / |x| of the last round, if that refined x accurately */
    int rounds;
    int stalls;                /* rounds that halved neither the correction nor the residual */
    nc_ending ending;          /* of the last round */
    double data_rounding;      /* the backward error that the rounding of A's entries explains */
    bool unbalanced_component; /* b is outside the range on one that the others dwarf */
    bool singular;             /* A is known to be */
    bool more_null_vectors;    /* than can be kept */
} nc_evidence;

/* Why a solve succeeded, from the strongest reason to the weakest. */
typedef enum nc_criterion {
    NC_BY_NOTHING,
    NC_BY_RESIDUAL,
    NC_BY_ENERGY,
    NC_BY_ERROR,
    NC_BY_BACKWARD_ERROR
} nc_criterion;

typedef struct nc_verdict {
    bool final; /* or else another round should follow */
    nestchol_status status;
    nc_criterion by;
} nc_verdict;

/* An x that is not finite gives NESTCHOL_BAD_INPUT. */
nc_verdict nc_judge(const nc_demand *demand, const nc_evidence *evidence);

/* The larger of the plain and the row-wise backward error, for the part of r that a correction can
 * reduce. */
double nc_backward_error_in_range(const nc_evidence *evidence);

/* Whether x solves a system that differs from the caller's by rounding alone. */
bool nc_is_backward_stable(const nc_evidence *evidence);

/* As the report names it. */
const char *nc_criterion_name(nc_criterion by);

/* Whether PCG met a direction that it could not follow. */
bool nc_broke_down(nc_ending ending);

#endif
