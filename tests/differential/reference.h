/* The true solution by CHOLMOD and refinement, and how closely double precision can come to it. */
#ifndef DIFFERENTIAL_REFERENCE_H
#define DIFFERENTIAL_REFERENCE_H

#include "problem.h"

/* By what share of itself each entry of A is uncertain. */
double uncertainty_of(const problem *p);

/* A factorization of A, or of a singular A with springs on its pins. */
typedef struct reference reference;

reference *factor_reference(const problem *p);
void free_reference(reference *ref);

/* Whether A is definite beyond doubt, outside its known null space. If it is not, the rounding of
 * its entries decides the solution, and no solver can be held to one. */
bool is_well_posed(const reference *ref);

typedef struct distance {
    double error;       /* in the 2-norm, relative to the solution's */
    long double energy; /* in the A-norm, absolute */
} distance;

/* Residuals are relative to |b|. */
typedef struct solution {
    bool known; /* the matrix is well posed and refinement converged; else only x is set */
    bool may_be_singular;  /* a singular matrix could have been cast to these very entries */
    double *x;             /* of least squares, if A is singular; the caller frees it */
    double residual;       /* of x */
    double outside;        /* the part of b outside the range of A */
    double scaled_outside; /* that part over |A| |x| + |b|, once A has a unit diagonal */
    double imbalance;      /* the largest such part on one component, of b on that component */
    double noise;          /* the residual that the uncertainty of A's entries can cause at x */
    double plain;          /* CHOLMOD's error without refinement */
    distance stable;       /* what a backward stable solve typically gives */
    double bound;          /* and its error at worst, to first order */
} solution;

solution solve_reference(reference *ref, const double *b);

/* The distance of x from the solution, apart from null vectors. A NULL x is zero. */
distance distance_from(const problem *p, const solution *truth, const double *x);

#endif
