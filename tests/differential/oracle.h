/* The contract of a solve. docs/testing.md states it in words. */
#ifndef DIFFERENTIAL_ORACLE_H
#define DIFFERENTIAL_ORACLE_H

#include "reference.h"

#include <nestchol.h>

enum { MOST_COLUMNS = 9 };

/* The graver first. */
typedef enum fault {
    NO_FAULT,
    CRASH,
    HANG,
    NOT_FINITE,
    FALSE_RESIDUAL,
    FALSE_ERROR,
    FALSE_ENERGY,
    FALSE_CONSISTENT,
    FALSE_REASON,
    REFUSED,
    FALSE_INCONSISTENT,
    UNSOLVED,
    MISSED_INCONSISTENT,
    NOT_LEAST_SQUARES,
    WRONG_RESIDUAL,
    WRONG_BACKWARD_ERROR,
    WRONG_STATUS,
    BAD_APPLY,
    FAULTS
} fault;

const char *fault_name(fault kind);

/* The values of `converged_by`, the weaker later. */
typedef enum reason { BY_NOTHING, BY_RESIDUAL, BY_ENERGY, BY_ERROR, BY_BACKWARD, REASONS } reason;

const char *reason_name(reason by);
reason reason_named(const char *name);

/* What was asked of a solve. */
typedef struct request {
    double tol;
    bool user_tol;
    bool energy;    /* stop=energy */
    bool may_stall; /* the caller chose a preconditioner that need not suit the matrix */
} request;

typedef struct column {
    const double *b, *guess, *x; /* the guess may be NULL */
    bool in_range;               /* by construction */
    solution truth;
} column;

/* Judge the status of a call that gave no x. */
fault judge_refusal(const reference *ref, nestchol_status status);

/* Judge a solve that gave an x, and append the evidence to the story. */
fault judge_solve(const problem *p, const request *asked, int count, const column *columns,
                  nestchol_status status, const nestchol_report *report, text *story);

#endif
